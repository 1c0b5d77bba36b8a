"""Groups in the terminal."""

from collections.abc import Iterator

from click import style

from review_lsp.cli.code_output import MARGIN, changed_row, marks_by_line
from review_lsp.cli.terminal import one_line
from review_lsp.core.language import _, listed
from review_lsp.review.views.groups import GroupPlaceView, GroupView

KEPT_SHOWN = 5


def group_title(group: GroupView) -> str:
    return f"{style(f'@@ {group.id}', fg='cyan')}  {style(one_line(group.title), bold=True)}"


def group_lines(group: GroupView, *, all_kept: bool = False) -> Iterator[str]:
    yield group_title(group)
    for place in group.shown:
        if group.places > 1 or place.moved != place.source.path:  # the title names a single file that moved
            yield from _place_lines(place)
    if group.kept:
        kept = [f"{place.path}:{place.line}" for place in (group.kept if all_kept else group.kept[:KEPT_SHOWN])]
        if len(kept) < len(group.kept):
            kept.append("…")
        yield MARGIN + style(one_line(_("Still the old form: {places}").format(places=listed(kept))), fg="yellow")


def _place_lines(place: GroupPlaceView) -> Iterator[str]:
    where = f"{place.path}:{place.line}"
    if place.moved == place.source.path:
        where = f"{place.moved} → {place.path}"
    elif place.moved is not None:
        where = f"{place.source.path}:{place.source.line} → {where}  {place.moved}"
    yield MARGIN + style(one_line(where), dim=True)
    for hunk in place.hunks:
        marks = marks_by_line(hunk)
        for side, start, lines in (("old", hunk.old_start, hunk.removed), ("new", hunk.new_start, hunk.added)):
            yield from (
                changed_row(side, number, line, marks[side, number]) for number, line in enumerate(lines, start)
            )
