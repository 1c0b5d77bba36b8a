"""Accept and approve: moving hunks into the baseline. Neither touches a file or git's index."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct, structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange, Hunk, plan_accept
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, in_each_language, spoken
from review_lsp.core.paths import some_paths
from review_lsp.core.result import Result
from review_lsp.core.text import is_utf8, split_lines
from review_lsp.review.journal.entries import commit, exclusively
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.order import remember_order
from review_lsp.review.listing.seen import unseen_hunks
from review_lsp.review.remarks.comments import Target, add_comment, require_text
from review_lsp.review.remarks.findings import findings_in
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.advancing import approve_commits, store_accepted
from review_lsp.review.verdicts.selection import (
    Picked,
    Selection,
    coverage,
    describe,
    nothing_seen,
    pick,
    unseen_note,
)
from review_lsp.review.verdicts.withdrawing import withdraw_accepted
from review_lsp.store.journal import Position

Decided = list[tuple[FileChange, list[Hunk]]]


def accept(review: Review, actor: Actor, selection: Selection) -> Result:
    actor.require_person()
    with exclusively(review):
        picked, notes = pick(review, selection, "accept")
        for one in picked:
            if any(hunk.kind in ("folder", "conflict") for hunk in (one.change.hunks if one.covered else one.named)):
                raise undecidable(one.change)
        decided, unseen = _as_seen(picked)
        if not decided:
            raise nothing_seen(unseen)
        summary = in_each_language(lambda: _("Accepted {what}.").format(what=describe(decided)))
        entry = _accept(review, actor, "accept", summary, decided)
        if review.sides.base.held:  # others are building on our commits: someone who never approves would lag for ever
            approve_commits(review, actor, entry)
    return Result(spoken(summary), (*notes, *unseen_note(unseen)))


class ApprovalPlan(Struct, frozen=True):
    """The ids of the hunks that `approve` would take, and of those that it would leave."""

    seen: list[str]
    unseen: list[str]


def plan_approval(review: Review, changes: Sequence[FileChange]) -> ApprovalPlan:
    changes = [change for change in changes if _is_decidable(change)]
    unseen = {hunk.id: None for hunks in unseen_hunks(review, changes).values() for hunk in hunks}
    seen = [hunk.id for change in changes for hunk in change.hunks if hunk.id not in unseen]
    return ApprovalPlan(seen, list(unseen))


def approve(
    review: Review, actor: Actor, note: str = "", *, unseen: bool = False, confirmed: Collection[str] | None = None
) -> Result:
    """Accept all that the person has seen, so that the review holds only what came after."""
    actor.require_person()
    note = note.strip() and require_text(note)
    with exclusively(review):
        changes = list_changes(review)
        blocked = [change for change in changes if not _is_decidable(change)]
        changes = [change for change in changes if _is_decidable(change)]
        covered = coverage(review, Selection(unseen=unseen, confirmed=confirmed), changes)
        decided, left = _as_seen([Picked(change, [], covered[change.path]) for change in changes])
        summary = in_each_language(
            lambda: _("Approved {what}.").format(what=describe(decided)) if decided else _("Nothing new to approve.")
        )
        unsettled = _unsettled(review, decided)
        if note:
            add_comment(review, actor, Target(), note)
        entry = _accept(review, actor, "approve", summary, decided) if decided else None
        if review.scope.kind == "auto":
            approve_commits(review, actor, entry)
        if any(change.untracked for change in blocked):  # a rule that was accepted just now may ignore the folder
            blocked = [change for change in list_changes(review) if not _is_decidable(change)]
        if not left:
            remember_order(review, [])
    notes = (*unseen_note(left), *unsettled, *(str(undecidable(change)) for change in blocked))
    return Result(spoken(summary), (*notes, _("Your note is queued for the agent.")) if note else notes)


def _unsettled(review: Review, decided: Decided) -> list[str]:
    """A rule's finding goes with its hunk, so this is the last word of a grave one."""
    changes = [structs.replace(change, hunks=tuple(sorted(hunks, key=lambda h: h.new))) for change, hunks in decided]
    found = findings_in(review, changes, [change.path for change in changes]) if changes else []
    paths = sorted({finding.path for finding in found if finding.claim.severity in ("critical", "high")})
    if not paths:
        return []
    message = _("That includes code with high findings, in {paths}. `review-lsp undo` takes it back.")
    return [message.format(paths=some_paths(paths))]


def first_position(decided: Decided) -> Position:
    change, hunks = decided[0]
    return Position(change.path, min(hunk.new.start for hunk in hunks))


def undecidable(change: FileChange) -> ReviewError:
    if change.untracked:
        return ReviewError(
            _("{path} holds {count} untracked files, too many to review.").format(
                path=change.path, count=change.untracked
            ),
            hint=_("Ignore it and accept that rule, or name a smaller folder inside it."),
        )
    return ReviewError(
        _("{path} has an unresolved conflict.").format(path=change.path), hint=_("Resolve it and `git add` it first.")
    )


def _is_decidable(change: FileChange) -> bool:
    return change.hunks[0].kind not in ("folder", "conflict")


def _as_seen(picked: Sequence[Picked]) -> tuple[Decided, int]:
    """The hunks to accept, and how many stay unreviewed because the person has not seen them."""
    decided, unseen = [], 0
    for change, hunks, covered in picked:
        if covered:
            unchanged = covered.unchanged(change)
            unseen += len(set(change.hunks).difference(unchanged, hunks))
            if hunks:
                hunks = list({*unchanged, *hunks})
            else:
                change, hunks = covered.as_seen(change)
        if hunks:
            decided.append((change, hunks))
    return decided, unseen


def _accept(review: Review, actor: Actor, verb: str, summary: Mapping[str, str], decided: Decided) -> int:
    versions: dict[str, Version | None] = {}
    for change, hunks in decided:
        _require_known_bytes(review, change, hunks)
        version = versions[change.old_path] = plan_accept(change, hunks)
        if version and change.old and any(hunk.kind == "rename" for hunk in hunks):
            versions |= {change.old_path: None, change.path: version}
    sources = {change.old_path: change.path for change, _hunks in decided}
    bases = review.sides.old(versions)

    def record(entry: int) -> None:
        store_accepted(review, entry, bases, versions, sources)
        withdraw_accepted(review, entry, versions)

    return commit(review, actor, verb, summary, record=record, position=first_position(decided))


def _require_known_bytes(review: Review, change: FileChange, hunks: Sequence[Hunk]) -> None:
    """Editors send UTF-8, and do not say in which encoding they will save it."""
    if not (review.editor and change.path in review.editor.unsaved() and not is_utf8(text_of(change.old))):
        return
    if any(not line.isascii() and is_utf8(line) for hunk in hunks for line in split_lines(hunk.added)):
        raise ReviewError(
            _("{path} is not UTF-8, so the bytes of what you typed are not known yet.").format(path=change.path),
            hint=_("Save it, then try again."),
        )
