"""The text of a file with some places applied."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from review_lsp.core.groups.model import Move, Place
from review_lsp.core.groups.texts import File, Replacement, Text, replaced

_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)+")


class Sides:
    """Rejecting is accepting with the two sides swapped, so all here speaks of accepting."""

    def __init__(self, files: Mapping[str, File], *, forward: bool) -> None:
        self.files, self.forward = files, forward

    def old(self, path: str) -> Text:
        return self.files[path].old if self.forward else self.files[path].new

    def new(self, path: str) -> Text:
        return self.files[path].new if self.forward else self.files[path].old

    def facing(self, place: Place) -> Place:
        if self.forward:
            return place
        pieces = tuple(piece.flipped() for piece in place.pieces)
        return Place(place.path, place.new, place.source, place.old, pieces, place.move and place.move.flipped())

    def render(self, path: str, places: Iterable[Place]) -> str:
        edits: dict[str, list[Replacement]] = defaultdict(list)
        facing = list(map(self.facing, places))
        for place in facing:
            edits[place.source] += map(self.new(place.path).replacing, place.pieces)
        own = edits[path]
        moves: set[Replacement] = set()  # definitions can share a frame
        for place in facing:
            if not place.move:
                continue
            start, end = place.move.extent[:2]
            if place.source == path:
                own = [edit for edit in own if not _lies_in(edit, start, end)]
                moves.add(_departure(self.old(path).text, start, end))
            if place.path == path:
                inside = [edit for edit in edits[place.source] if _lies_in(edit, start, end)]
                text = _moved(self.old(place.source), self.new(path), place.move, inside)
                moves.update(_arrival(self.old(path), self.new(path), place.move, text))
        return replaced(self.old(path).text, [*own, *moves])


def _lies_in(edit: Replacement, start: int, end: int) -> bool:
    return start <= edit.start < end and edit.end <= end


def _moved(old: Text, new: Text, move: Move, edits: list[Replacement]) -> str:
    """A definition's old text, at its new indentation. Lines inside strings and edits stay as they are."""
    start, end = move.extent[:2]
    before, after = old.indentation(start), new.indentation(move.extent.new_start)
    shifts = []
    if before != after:
        statements = [statement for statement in old.code or () if start <= statement.start < end]
        fixed = {s.ends[at] for s in statements for at in range(len(s.tokens)) if s.is_in_string(at)}
        for line in re.compile(f"^{before}(?=.*\\S)", re.M).finditer(old.text, start, end):
            if line.start() not in fixed and not any(edit.start <= line.start() < edit.end for edit in edits):
                shifts.append(Replacement(*line.span(), end, after))
    return replaced(old.text, edits + shifts, start, end)


def _blank_above(text: str, start: int) -> str:
    return text[len(text[:start].rstrip()) : start].partition("\n")[2]


def _departure(text: str, start: int, end: int) -> Replacement:
    """A definition takes the blank lines above it along, or else those below."""
    if blank := _blank_above(text, start):
        return Replacement(start - len(blank), end, 0, "")
    below = _BLANK_LINES.match(text, end)
    return Replacement(start, below.end() if below else end, 0, "")


def _arrival(old: Text, new: Text, move: Move, text: str) -> Iterator[Replacement]:
    """A definition and its frame, each below the blank lines that it has in its new place."""
    slot, line_end = move.old_slot, "\r\n" if text.endswith("\r\n") else "\n"
    if not old.starts_line(slot):
        yield Replacement(slot, slot, -1, line_end)
    parts = [(move.extent.new_start, text), *((start, new.text[start:end]) for start, end in move.new_frame)]
    for start, lines in parts:
        if lines:
            blank = _blank_above(new.text, start)
            yield Replacement(slot, slot, start, blank + (lines if lines.endswith("\n") else lines + line_end))
