"""Accept and approve: moving hunks into the baseline. Neither touches a file or git's index."""

from collections.abc import Mapping, Sequence

from review_lsp.core.changes.hunks import FileChange, Hunk, plan_accept
from review_lsp.core.changes.shown import Shown
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, in_each_language, spoken
from review_lsp.core.remarks.comments import PERSON
from review_lsp.core.text import is_utf8, split_lines
from review_lsp.git import history
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.shipping import unaccepted
from review_lsp.review.remarks.comments import require_text
from review_lsp.review.state.context import Review
from review_lsp.review.verdicts.choices import Choice, Picked, changed_since_shown, describe, pick, unseen_note
from review_lsp.review.verdicts.journal import Outcome, commit, exclusively
from review_lsp.review.verdicts.writes import keep
from review_lsp.store import baselines, comments, rejections

Decided = list[tuple[FileChange, list[Hunk]]]


def accept(review: Review, choice: Choice) -> Outcome:
    review.require_person()
    with exclusively(review):
        picked = pick(review, choice)
        for one in picked:
            if any(hunk.kind in ("folder", "conflict") for hunk in (one.change.hunks if one.whole else one.named)):
                raise undecidable(one.change)
        decided, unseen = _as_seen(review, picked, choice.shown or Shown())
        if not decided:
            raise changed_since_shown()
        summary = in_each_language(lambda: _("Accepted {what}.").format(what=describe(decided)))
        entry = _accept(review, "accept", summary, decided)
        if review.sides.base.held:  # others are building on our commits: someone who never approves would lag for ever
            _move_base(review, entry)
    return Outcome(spoken(summary), unseen_note(unseen))


def approve(review: Review, shown: Shown, note: str = "") -> Outcome:
    """Accept all that was shown: the next review holds only what came after."""
    review.require_person()
    note = note.strip() and require_text(note)
    with exclusively(review):
        changes = list_changes(review, shown.last)
        blocked = [change for change in changes if change.hunks[0].kind in ("folder", "conflict")]
        picked = [
            Picked(change, [], whole=True) for change in changes if change.hunks[0].kind not in ("folder", "conflict")
        ]
        decided, unseen = _as_seen(review, picked, shown)
        summary = in_each_language(
            lambda: _("Approved {what}.").format(what=describe(decided)) if decided else _("Nothing new to approve.")
        )
        if note:
            comments.add(review.store, review.id, None, PERSON, note)
        entry = _accept(review, "approve", summary, decided) if decided else None
        if review.scope.kind == "auto":
            _move_base(review, entry)
    notes = (*unseen_note(unseen), *(str(undecidable(change)) for change in blocked))
    return Outcome(spoken(summary), (*notes, _("Your note is queued for the agent.")) if note else notes)


def undecidable(change: FileChange) -> ReviewError:
    if change.untracked:
        return ReviewError(
            _("{path} holds {count} untracked files, too many to review.").format(
                path=change.path, count=change.untracked
            ),
            hint=_("Add it to .gitignore, or name a smaller folder inside it."),
        )
    return ReviewError(
        _("{path} has an unresolved conflict.").format(path=change.path), hint=_("Resolve it and `git add` it first.")
    )


def _as_seen(review: Review, picked: Sequence[Picked], shown: Shown) -> tuple[Decided, int]:
    """The hunks to accept, and how many stay unreviewed because they came later."""
    rejected = rejections.hunk_ids(review.store, review.id) if any(one.whole for one in picked) else set()
    decided, unseen = [], 0
    for change, named, whole in picked:
        hunks = named
        if whole:
            unseen += len({*change.hunks} - {*shown.hunks(change), *named})
            if named:
                hunks = list({*shown.hunks(change), *named})
            else:
                change, hunks = shown.as_seen(change, rejected)
        if hunks:
            decided.append((change, hunks))
    return decided, unseen


def _accept(review: Review, verb: str, summary: Mapping[str, str], decided: Decided) -> int:
    versions: dict[str, Version | None] = {}
    moved = {}
    for change, hunks in decided:
        _require_known_bytes(review, change, hunks)
        version = versions[change.old_path] = plan_accept(change, hunks)
        if version and change.old and any(hunk.kind == "rename" for hunk in hunks):
            versions |= {change.old_path: None, change.path: version}
            # The file's other hunks keep their ids.
            numbering = review.baselines.numberings({change.old_path: change.old})[change.old_path]
            moved[change.path] = (
                Version(version.mode, version.data, large=version.large),
                numbering.carried(change.old.data, version.data, version.digest),
            )
    sources = {change.old_path: change.path for change, _hunks in decided}
    bases = review.sides.old(versions)

    moves_base = verb == "approve" or review.sides.base.held

    def record(entry: int) -> None:
        _store(review, entry, bases, versions, sources)
        review.baselines.set_numberings(moved)

    return commit(review, verb, summary, record=record, pin=review.record.pin if moves_base else None)


def _require_known_bytes(review: Review, change: FileChange, hunks: Sequence[Hunk]) -> None:
    """Editors send UTF-8, and do not say in which encoding they will save it."""
    if not (review.editor and change.path in review.editor.unsaved() and not is_utf8(text_of(change.old))):
        return
    if any(not line.isascii() and is_utf8(line) for hunk in hunks for line in split_lines(hunk.added)):
        raise ReviewError(
            _("{path} is not UTF-8, so the bytes of what you typed are not known yet.").format(path=change.path),
            hint=_("Save it, then try again."),
        )


def _store(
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


def _move_base(review: Review, entry: int | None) -> None:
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
        entry = commit(review, "approve", in_each_language(lambda: _("Approved the commits so far.")), pin=pin)
    baselines.approve_commits(review.store, entry, commits)
    # Carrying text to the new base may conflict, where a commit holds only part of a hunk. Here we know better.
    moved = review.reopened()
    after = moved.baselines.pairs(before)
    lost = {path: pair.baseline for path, pair in before.items() if pair.baseline != after[path].baseline}
    with review.store.transaction():
        _store(moved, entry, moved.sides.old(lost), lost, {})
