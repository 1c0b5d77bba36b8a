"""Storing accepted text, and letting the base pass commits that hold nothing else."""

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
    """Make `versions` the baselines of their files. `sources` gives each renamed file's old path its new one."""
    old = {path: pair.baseline for path, pair in review.baselines.pairs(versions).items()}
    renamed_from = {new: path for path, new in sources.items() if path in versions and versions[path] is None}
    # As they will be read back from the store, without git's id.
    stored = {path: Version(v.mode, v.data, large=v.large).read_as(v.declared) for path, v in versions.items() if v}
    review.baselines.renumber(old, {path: (renamed_from.get(path, path), v) for path, v in stored.items()})
    rows = [
        (path, keep(review, path, bases[path]), keep(review, sources.get(path, path), version))
        for path, version in versions.items()
    ]
    baselines.add(review.store, entry, review.id, str(review.scope), rows)


def approve_commits(review: Review, actor: Actor, entry: int | None) -> None:
    """Record the commits up to HEAD as approved, if they add up to nothing but accepted text, and move the base."""
    pin, head = review.record.pin, review.head
    if not (pin and head.commit) or head.busy or pin.commits[:1] == (head.commit,):
        return
    commits = set(history.commits_between(review.repository, pin.commits[:1], head.commit))
    if commits <= baselines.approved_commits(review.store, commits) or unaccepted(review, head.commit):
        return
    before = review.baselines.pairs(review.baselines.accepted_paths())
    if entry is None:
        entry = commit(review, actor, "approve", in_each_language(lambda: _("Approved the commits so far.")))
    baselines.approve_commits(review.store, entry, commits)
    # Where a commit holds only part of an accepted hunk, carrying the hunk to the new base conflicts. Store it again.
    moved = review.reopened()
    after = moved.baselines.pairs(before)
    lost = {path: pair.baseline for path, pair in before.items() if pair.baseline != after[path].baseline}
    with review.store.transaction():
        store_accepted(moved, entry, moved.sides.old(lost), lost, {})
