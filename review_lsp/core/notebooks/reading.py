"""Where a notebook's cells and their parts lie in its JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from review_lsp.core.nesting import shallow
from review_lsp.core.paths import is_notebook
from review_lsp.core.text import BOM, Span

_GAP = re.compile(r"[\s,:]*")
_value_at = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    """A key and its value. Offsets count characters."""

    key: str
    value: Any
    start: int
    value_start: int
    end: int


class Cell(NamedTuple):
    members: dict[str, Member]
    closing: int  # the offset of its last brace

    def get(self, key: str) -> Any:
        return self.members[key].value if key in self.members else None

    @property
    def source(self) -> str:
        return "".join(self.get("source"))  # a string, or a list of them


class Notebook:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(end.end() for end in re.finditer("\n", text))]
        self.members, _closing = self._members(text.index("{"))
        self.cells = list(self._cells(self.members["cells"].value_start))

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def starts_line(self, offset: int) -> bool:
        return not self.text[self._line_starts[self.line_of(offset)] : offset].strip()

    def lines_of(self, member: Member) -> Span:
        return Span(self.line_of(member.start), self.line_of(member.end) + 1)

    def source_lines(self, cell: Cell) -> Span | None:
        """The file's lines that hold the cell's source, if each holds one line of it and nothing else."""
        source = cell.members["source"]
        first, last = self.line_of(source.value_start), self.line_of(source.end)
        starts = self._line_starts[first + 1 : last + 1]
        lines = [self.text[start:end].strip() for start, end in pairwise(starts)]
        if not isinstance(source.value, list) or len(lines) != len(source.value) or not lines:
            return None
        for number, (line, value) in enumerate(zip(lines, source.value, strict=True), 1):
            is_last = number == len(lines)
            if not line.startswith('"') or "\n" in value[:-1] or not (is_last or value.endswith("\n")):
                return None
            found, end = _value_at(line)
            if found != value or line[end:] != ("" if is_last else ","):
                return None
        return Span(first + 1, last)

    def _after_gap(self, offset: int) -> int:
        gap = _GAP.match(self.text, offset)
        return gap.end() if gap else offset

    def _members(self, opening: int) -> tuple[dict[str, Member], int]:
        members, start = {}, self._after_gap(opening + 1)
        while self.text[start] != "}":
            key, end = _value_at(self.text, start)
            value_start = self._after_gap(end)
            value, end = _value_at(self.text, value_start)
            if key in members:
                raise ValueError(key)  # the first of the two could hide a change
            members[key], start = Member(key, value, start, value_start, end), self._after_gap(end)
        return members, start

    def _cells(self, opening: int) -> Iterator[Cell]:
        start = self._after_gap(opening + 1)
        while self.text[start] != "]":
            cell = Cell(*self._members(start))
            yield cell
            start = self._after_gap(cell.closing + 1)


def read_notebook(path: str, data: bytes) -> Notebook | None:
    """None for any other file, and for a broken notebook, which is then reviewed as plain text."""
    return _read(data) if is_notebook(path) else None


@lru_cache(maxsize=4)  # a file's hunks share its two sides
def _read(data: bytes) -> Notebook | None:
    text = data.removeprefix(BOM).decode(errors="surrogateescape")
    try:
        whole = shallow(json.loads, text)
        cells = whole.get("cells") if isinstance(whole, dict) else None
        return Notebook(text) if isinstance(cells, list) and all(map(_is_cell, cells)) else None
    except ValueError:
        return None


def _is_cell(cell: Any) -> bool:
    source = cell.get("source") if isinstance(cell, dict) else None
    return isinstance(source, str | list) and all(isinstance(line, str) for line in source)
