"""From a choice of "since" to the changes that it means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.handover.batches import Batch
from review_lsp.core.language import _
from review_lsp.core.paths import within
from review_lsp.review.batches import evidence, trees
from review_lsp.review.listing.changes import require_known
from review_lsp.review.listing.looks import since_last_look
from review_lsp.review.listing.order import in_reading_order
from review_lsp.review.listing.seen import unseen_hunks
from review_lsp.review.remarks.comments import find_comment
from review_lsp.review.state.review import Review
from review_lsp.store import batches, tours


class Chapter(NamedTuple):
    """Only a tour has more than one, and only its chapters have words."""

    changes: list[FileChange]
    title: str = ""
    note: str = ""


class Choice(Struct, frozen=True):
    since: str
    title: str


def choices(review: Review) -> list[Choice]:
    """Those to offer. Any two rounds, and any comment, may be named too."""
    rounds = range(len(_rounds(review)), 0, -1)
    names = ["baseline", "look", *(f"turn:{number}" for number in rounds), *(f"round:{number}" for number in rounds)]
    if tours.load(review.store, review.id):
        names.append("tour")
    return [Choice(name, title_of(name)) for name in names]


def title_of(since: str) -> str:
    kind, first, second = _parse(since)
    match kind:
        case "baseline":
            return _("All that is unreviewed")
        case "look":
            return _("Since you last looked")
        case "tour":
            return _("Guided tour")
        case "turn" if first and not first.isdigit():
            return _("The agent's turn on batch {id}").format(id=first)
        case "turn":
            return _("The agent's turn after round {number}").format(number=first) if first else _("The last turn")
        case "round" if second:
            return _("From round {first} to round {second}").format(first=first, second=second)
        case "round":
            return _("Since round {number}").format(number=first)
    return _("The fix for comment {id}").format(id=first)


def chapters(review: Review, since: str, unreviewed: Sequence[FileChange], paths: Sequence[str]) -> list[Chapter]:
    """`unreviewed` are the review's own changes under `paths`, in reading order."""
    kind, first, second = _parse(since)
    if kind in ("baseline", "look", "tour") and not unreviewed:
        require_known(review, paths)
    match kind:
        case "baseline":
            return [Chapter(list(unreviewed))]
        case "look":
            return [Chapter(_new_to_person(review, unreviewed))]
        case "tour":
            return _tour(review, unreviewed)
        case "turn":
            changes = evidence.turn_changes(review, _round(review, first))
        case "round" if second:
            changes = evidence.file_changes(trees.between(review, _round(review, first), _round(review, second)))
        case "round":
            changes = evidence.file_changes(trees.read_changed(review, _round(review, first)))
        case _:
            changes = evidence.for_comment(review, find_comment(review, first).id)
    changes = [change for change in changes if any(within(name, paths) for name in change.names)]
    return [Chapter(in_reading_order(review, changes, [change.path for change in changes]) if changes else [])]


def _parse(since: str) -> tuple[str, str, str]:
    found = re.fullmatch(
        r"(baseline|look|tour|turn)|(turn|comment):(\w+)|(round):(\d+)(?:\.\.(\d+))?", since.strip().lower(), re.ASCII
    )
    if not found:
        raise BadInput(
            _("“{since}” names nothing to compare with.").format(since=since),
            hint=_("Use baseline, look, turn, turn:ROUND, round:A, round:A..B, comment:ID or tour."),
        )
    kind, first, second, *_unused = (*filter(None, found.groups()), "", "")
    return kind, first, second


def _rounds(review: Review) -> list[Batch]:
    """A round ends with each batch that was sent. Oldest first."""
    return [
        batch
        for batch in reversed(batches.latest(review.store, review.repository.name))
        if batch.review == review.id and batch.had_turn
    ]


def _round(review: Review, name: str) -> Batch:
    """By its number or its batch's id. With no name, the last."""
    rounds = _rounds(review)
    if not rounds:
        raise ReviewError(_("No batch has been sent from this review."), hint=_("`review-lsp submit` sends one."))
    named = {batch.id: batch for batch in rounds} | {str(number): batch for number, batch in enumerate(rounds, 1)}
    if name and name not in named:
        raise BadInput(
            _("There is no round {name}.").format(name=name),
            hint=_("The rounds are 1 to {count}.").format(count=len(rounds)),
        )
    return named.get(name, rounds[-1])


def _new_to_person(review: Review, unreviewed: Sequence[FileChange]) -> list[FileChange]:
    changed, unseen = since_last_look(review, unreviewed), unseen_hunks(review, unreviewed)
    changes = [changed.get(each.path) or structs.replace(each, hunks=tuple(unseen[each.path])) for each in unreviewed]
    return [change for change in changes if change.hunks]


def _tour(review: Review, unreviewed: Sequence[FileChange]) -> list[Chapter]:
    """A hunk that changed after the tour was written has another id, so it comes last with those left out."""
    tour = tours.load(review.store, review.id)
    if tour is None:
        raise ReviewError(_("This review has no tour."), hint=_("`review-lsp tour` has an agent write one."))
    by_hunk = {hunk.id: change for change in unreviewed for hunk in change.hunks}

    def only(ids: Sequence[str]) -> list[FileChange]:
        wanted = set(ids)
        changes = {by_hunk[key].path: by_hunk[key] for key in ids if key in by_hunk}.values()
        return [structs.replace(c, hunks=tuple(hunk for hunk in c.hunks if hunk.id in wanted)) for c in changes]

    toured = {key for step in tour.steps for key in step.hunks}
    steps = [Chapter(only(step.hunks), step.title, step.note) for step in tour.steps]
    steps.append(Chapter(only([key for key in by_hunk if key not in toured]), _("Not in the tour")))
    return [Chapter([], _("Purpose, in an agent's words"), tour.purpose), *(step for step in steps if step.changes)]
