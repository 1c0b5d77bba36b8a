"""The edits between two notebooks, cut so that any choice among them is a valid notebook.

Both files are cut at the same places in their structure: before a key, and before a cell's closing brace. Either
side's piece then fits between its neighbours.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.matching import common_ends, similar_lines
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.notebooks.reading import Cell, Member, Notebook, read_notebook
from review_lsp.core.text import Span, split_lines

# What running or saving a notebook writes. Cells got their ids with a new minor version, so those two go together.
_WRITTEN_BY_RUNNING = ("outputs", "execution_count", "id", "nbformat_minor")
_METADATA_OF_RUNNING = ("execution", "ExecuteTime", "executionInfo", "outputId", "collapsed", "scrolled")


class NotebookEdits(NamedTuple):
    written: list[Edit]  # source, cells and settings
    outputs: list[Edit]  # outputs, counters and the layout of the JSON


def notebook_edits(path: str, old: bytes, new: bytes) -> NotebookEdits | None:
    """None unless both are valid notebooks."""
    before, after = read_notebook(path, old), read_notebook(path, new)
    if not (before and after):
        return None
    sides = _Side(before, old), _Side(after, new)
    cuts = [(0, 0), *_cuts(before, after), (len(sides[0].lines), len(sides[1].lines))]
    edits = NotebookEdits([], [])
    for (old_start, new_start), (old_end, new_end) in pairwise(cuts):
        piece = Edit(Span(old_start, old_end), Span(new_start, new_end))
        if sides[0].text(piece.old) == sides[1].text(piece.new):
            continue
        if sides[0].meaning(piece.old) == sides[1].meaning(piece.new):
            edits.outputs.append(_trimmed(*sides, piece))
        else:
            edits.written.extend(_source_edits(*sides, piece) or [_trimmed(*sides, piece)])
    return edits


def require_valid(path: str, before: bytes, after: bytes) -> None:
    """For an edit that does not follow the notebook's hunks."""
    if read_notebook(path, before) and not read_notebook(path, after):
        raise ReviewError(
            _("That would leave {path} an invalid notebook.").format(path=path),
            hint=_("Decide the whole hunk, or make the change by hand."),
        )


class _Side:
    def __init__(self, notebook: Notebook, data: bytes) -> None:
        self.lines = split_lines(data)
        members = [member for cell in notebook.cells for member in cell.members.values()]
        members += [member for member in notebook.members.values() if member.key != "cells"]
        self._members = sorted(members, key=lambda member: member.start)
        self._first_lines = [notebook.line_of(member.start) for member in self._members]
        self._notebook = notebook

    def text(self, span: Span) -> bytes:
        return b"".join(self.lines[slice(*span)])

    def _within(self, span: Span) -> list[Member]:
        return self._members[bisect_left(self._first_lines, span.start) : bisect_left(self._first_lines, span.end)]

    def meaning(self, span: Span) -> str:
        """What these lines say, apart from what running the notebook wrote."""
        kept = [
            (member.key, _written(member)) for member in self._within(span) if member.key not in _WRITTEN_BY_RUNNING
        ]
        return json.dumps(kept, sort_keys=True)

    def source_lines(self, span: Span) -> Span | None:
        """If the span holds one cell's source and nothing else: the lines between its brackets."""
        members = self._within(span)
        if [member.key for member in members] != ["source"]:
            return None
        return self._notebook.source_lines(Cell({"source": members[0]}, 0))


def _written(member: Member) -> Any:
    if member.key == "source" and isinstance(member.value, list):
        return "".join(map(str, member.value))
    if member.key == "metadata" and isinstance(member.value, dict):
        return {key: value for key, value in member.value.items() if key not in _METADATA_OF_RUNNING}
    return member.value


def _cuts(old: Notebook, new: Notebook) -> list[tuple[int, int]]:
    """The lines at which both files are at the same place in their structure."""
    top = _shared_keys(old.members, new.members)
    offsets = [(old.members[key].start, new.members[key].start) for key in top]
    for before, after in _paired(old.cells, new.cells) if "cells" in top else ():
        offsets += [
            (before.members[key].start, after.members[key].start) for key in _shared_keys(before.members, after.members)
        ]
        offsets.append((before.closing, after.closing))
    return sorted((old.line_of(a), new.line_of(b)) for a, b in offsets if old.starts_line(a) and new.starts_line(b))


def _shared_keys(old: Mapping[str, Member], new: Mapping[str, Member]) -> list[str]:
    """None if their order differs: a mixture could then hold a key twice, or not at all."""
    shared = [key for key in old if key in new]
    return shared if shared == [key for key in new if key in old] else []


def _paired(old: Sequence[Cell], new: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    """The cells that are on both sides, in order: by their ids, or else by their source."""
    ids = {repr(cell.get("id")) for cell in old} & {repr(cell.get("id")) for cell in new} - {"None"}

    def has_twin(cell: Cell) -> bool:
        return repr(cell.get("id")) in ids

    def names(cells: Sequence[Cell]) -> bytes:
        return b"".join(
            json.dumps([cell.get("id")] if has_twin(cell) else cell.source).encode() + b"\n" for cell in cells
        )

    pairs: list[tuple[Cell, Cell]] = []
    done_old = done_new = 0
    for gone, came in diff(names(old), names(new)):
        pairs += zip(old[done_old : gone.start], new[done_new : came.start], strict=True)
        removed, added = (
            [cell for cell in side if not has_twin(cell)] for side in (old[slice(*gone)], new[slice(*came)])
        )
        if len(removed) == len(added):
            pairs += zip(removed, added, strict=True)
        else:
            alike = similar_lines([cell.source for cell in removed], [cell.source for cell in added])
            pairs += [(removed[at_old], added[at_new]) for at_old, at_new in alike]
        done_old, done_new = gone.end, came.end
    pairs += zip(old[done_old:], new[done_new:], strict=True)
    # Each type of cell has its own keys, so a change of type replaces the cell.
    return (pair for pair in pairs if pair[0].get("cell_type") == pair[1].get("cell_type"))


def _source_edits(old: _Side, new: _Side, piece: Edit) -> list[Edit]:
    """Only a last line lacks a comma, so it matches only the other last line, and no mixture loses or gains one."""
    before, after = old.source_lines(piece.old), new.source_lines(piece.new)
    if not (before and after):
        return []
    above = old.text(Span(piece.old.start, before.start)) == new.text(Span(piece.new.start, after.start))
    below = old.text(Span(before.end, piece.old.end)) == new.text(Span(after.end, piece.new.end))
    if not (above and below):
        return []
    return [
        Edit(Span(*(before.start + line for line in gone)), Span(*(after.start + line for line in came)))
        for gone, came in diff(old.text(before), new.text(after), join=1)
    ]


def _trimmed(old: _Side, new: _Side, piece: Edit) -> Edit:
    """One edit for the whole piece, without the lines that both sides start and end with."""
    head, tail = common_ends(old.lines[slice(*piece.old)], new.lines[slice(*piece.new)])
    return Edit(*(Span(span.start + head, span.end - tail) for span in piece))
