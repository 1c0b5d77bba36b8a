"""Verdicts that cut across hunks: on lines, and on groups."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.parts import Verdict, part_between, part_on_lines
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.groups import Place
from review_lsp.core.language import _, ngettext, sentences
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span
from review_lsp.review.listing.changes import file_change, list_changes, require_known
from review_lsp.review.listing.groups import list_groups
from review_lsp.review.listing.seen import has_changed_since_shown, unlisted_hunks
from review_lsp.review.remarks.anchoring import require_lines
from review_lsp.review.remarks.comments import list_comments
from review_lsp.review.state.review import Review


class Lines(NamedTuple):
    path: str
    span: Span
    side: Side = "new"
    text: bytes | None = None  # the side's text that `span` counts in; None: as the person was last shown it


def pick_lines(review: Review, selected: Sequence[Lines], verdict: Verdict) -> list[FileChange]:
    by_file = defaultdict(list)
    for lines in selected:
        by_file[lines.path, lines.side].append(lines)
    parts = []
    for (path, side), ranges in by_file.items():
        require_known(review, [path])
        change = file_change(review, path)
        version = change.new if side == "new" else change.old
        for lines in ranges:
            if has_changed_since_shown(review, change) if lines.text is None else lines.text != text_of(version):
                raise StaleHunk(
                    _("{path} has changed since you looked.").format(path=path), hint=_("Look at it again.")
                )
            require_lines(path, lines.span, side, text_of(version) if version else None)
        part = part_on_lines(change, verdict, side, [lines.span for lines in ranges])
        if not part.hunks:
            raise ReviewError(
                _("Those lines of {path} hold no unreviewed change.").format(path=path), hint=_("Look at it again.")
            )
        parts.append(part)
    return parts


def pick_groups(review: Review, ids: Collection[str], verdict: Verdict) -> tuple[list[FileChange], list[str]]:
    """The parts of files that these groups are, and notes on the places that are left out."""
    from review_lsp.core.groups.planning import plan_accept, plan_reject  # slow to import, and few verdicts need it

    changes = list_changes(review)
    grouping = list_groups(review, changes, ids)
    if missing := [key for key in ids if not grouping.find(key)]:
        message = _("No unreviewed hunk has the id {id}: it has changed or been decided since it was shown.")
        raise StaleHunk(message.format(id=min(missing)), hint=_("Look at the changes again."))
    groups = [group for key in ids if (group := grouping.find(key))]
    paths = {path for group in groups for path in group.paths}
    is_late = _in_hunks(unlisted_hunks(review, [change for change in changes if change.path in paths]))
    is_commented = _commented(review)
    plan = (plan_accept if verdict == "accept" else plan_reject)(
        changes, groups, lambda place: is_late(place) or is_commented(place)
    )
    notes = _left_out(plan.left_out, is_late, is_commented)
    parts = []
    for change in changes:
        if change.path in plan.versions or change.path in plan.renames:
            result = plan.versions.get(change.path, change.old if verdict == "accept" else change.new)
            parts.append(part_between(change, verdict, result, with_rename=change.path in plan.renames))
    parts = [part for part in parts if part.hunks]
    if not parts:
        raise ReviewError(
            sentences(_("Nothing of the group is left to decide."), *notes), hint=_("Decide its hunks one by one.")
        )
    return parts, notes


def _in_hunks(hunks: dict[str, list[Hunk]]) -> Callable[[Place], bool]:
    def is_in_them(place: Place) -> bool:
        if place.renamed_from:
            return any(hunk.kind == "rename" for hunk in hunks[place.path])
        in_old = any(hunk.kind == "text" and hunk.old.touches(place.old) for hunk in hunks[place.source])
        return in_old or any(hunk.kind == "text" and hunk.new.touches(place.new) for hunk in hunks[place.path])

    return is_in_them


def _commented(review: Review) -> Callable[[Place], bool]:
    spans = defaultdict(list)
    for thread in list_comments(review):
        if thread.span and thread.state != "outdated":
            spans[thread.path, thread.side].append(thread.span)

    def has_comment(place: Place) -> bool:
        in_old = any(span.touches(place.old) for span in spans[place.source, "old"])
        return not place.renamed_from and (in_old or any(span.touches(place.new) for span in spans[place.path, "new"]))

    return has_comment


def _left_out(
    places: Sequence[Place], is_late: Callable[[Place], bool], is_commented: Callable[[Place], bool]
) -> list[str]:
    late = sum(map(is_late, places))
    commented = sum(is_commented(place) and not is_late(place) for place in places)
    bound = len(places) - late - commented
    notes = {
        ngettext(
            "Left out {count} place that changed after you looked.",
            "Left out {count} places that changed after you looked.",
            late,
        ): late,
        ngettext(
            "Left out {count} place that has a comment.", "Left out {count} places that have comments.", commented
        ): commented,
        ngettext(
            "Left out {count} place that depends on another change.",
            "Left out {count} places that depend on other changes.",
            bound,
        ): bound,
    }
    return [words.format(count=count) for words, count in notes.items() if count]
