"""Letting the base pass commits that the person accepted."""

from collections.abc import Mapping

from review_lsp.core.actors import Actor
from review_lsp.core.changes.versions import Version
from review_lsp.core.language import _, in_each_language
from review_lsp.git import history
from review_lsp.review.journal.entries import commit
from review_lsp.review.journal.writes import keep
from review_lsp.review.listing.shipping import unaccepted
from review_lsp.review.state.review import Review
from review_lsp.store import baselines


def store_accepted(
    review: Review,
    entry: int,
    bases: Mapping[str, Version | None],
    versions: Mapping[str, Version | None],
    sources: Mapping[str, str],
) -> None:
    rows = [
        (path, keep(review, path, bases[path]), keep(review, sources.get(path, path), v))
        for path, v in versions.items()
    ]
    baselines.add(review.store, entry, review.id, str(review.scope), rows)


def move_base(review: Review, actor: Actor, entry: int | None) -> None:
    """Let the base pass the commits made here, if they hold nothing but accepted text."""
    pin, head = review.record.pin, review.head
    if not (pin and head.commit) or head.busy or pin.commits[:1] == (head.commit,):
        return
    commits = set(history.commits_between(review.repository, pin.commits, head.commit))
    commits -= baselines.approved_commits(review.store, commits)
    if not commits or unaccepted(review, head.commit):
        return
    before = review.baselines.pairs(review.baselines.accepted_paths())
    if entry is None:
        entry = commit(review, actor, "approve", in_each_language(lambda: _("Approved the commits so far.")), pin=pin)
    baselines.approve_commits(review.store, entry, commits)
    # Carrying text to the new base may conflict, where a commit holds only part of a hunk. Here we know better.
    moved = review.reopened()
    after = moved.baselines.pairs(before)
    lost = {path: pair.baseline for path, pair in before.items() if pair.baseline != after[path].baseline}
    with review.store.transaction():
        store_accepted(moved, entry, moved.sides.old(lost), lost, {})
