"""What a file's diff leaves to the groups: the hunks that they explain, and the code that moved."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.remarks.findings import Side
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.snapshots import ReviewSnapshot
from review_lsp.review.views.groups import GroupPlaceView, GroupView


class Folds(NamedTuple):
    groups: Mapping[str, GroupView] = {}  # by the id of a hunk that is folded
    moves: Mapping[tuple[Side, int], GroupPlaceView] = {}  # by side and line, from 1
    explained: Collection[str] = ()  # the ids of all hunks that hold nothing but groups, folded or not


def find_folds(grouped: ReviewSnapshot | None, change: FileChange, remarks: Sequence[Thread | Finding]) -> Folds:
    """`grouped` may be older than `change`. A hunk's id still names the same lines then, but a line number does not."""
    groups = [group for group in grouped.groups if change.path in group.paths] if grouped else []
    if not (grouped and groups):
        return Folds()
    moves = _moves(groups, change.path) if change in grouped.changes else {}
    kept = {(remark.side, line + 1) for remark in remarks if remark.span for line in range(*remark.span)}
    kept.update(moves)
    explaining = {key: group for group in reversed(groups) for key in group.hunks}
    folded = {
        hunk.id: explaining[hunk.id]
        for hunk in change.hunks
        if hunk.id in explaining
        and kept.isdisjoint(("old", line + 1) for line in range(*hunk.old))
        and kept.isdisjoint(("new", line + 1) for line in range(*hunk.new))
    }
    return Folds(folded, moves, set(explaining))


def _moves(groups: Sequence[GroupView], path: str) -> dict[tuple[Side, int], GroupPlaceView]:
    moves: dict[tuple[Side, int], GroupPlaceView] = {}
    for place in (place for group in groups for place in group.shown):
        if not place.moved or place.moved == place.source.path:  # a whole file has no lines to fold
            continue
        if place.source.path == path:
            moves |= {("old", line): place for line in range(place.source.line, place.source.end_line + 1)}
        if place.path == path:
            moves |= {("new", line): place for line in range(place.line, place.end_line + 1)}
    return moves
