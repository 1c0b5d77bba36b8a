"""The one place where LSP's positions and a file's lines are converted."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from lsprotocol.types import Position, Range, TextDocumentContentChangeEvent, TextDocumentContentChangePartial, TextEdit

from review_lsp.core.changes.diff import diff
from review_lsp.core.text import BOM, Span, split_lines

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LONE_CR = re.compile(r"\r(?!\n)")


def without_lone_cr(text: str) -> str:
    """The same lines and offsets, for an editor in which a lone CR ends a line, as LSP says it does."""
    return _LONE_CR.sub("\n", text) if "\r" in text else text


class LineIndex:
    """A text as the editor lays it out. Lines end at LF alone: pygls would also split at a form feed."""

    def __init__(self, text: str, encoding: str, breaks: Sequence[int] = ()) -> None:
        """`breaks` are the editor's lines that end where the file has a lone CR."""
        self.text = text
        self._codec, self._unit = UNITS[encoding]
        self._breaks = breaks

    @classmethod
    def of_file(cls, data: bytes, encoding: str) -> "LineIndex":
        return cls(data.removeprefix(BOM).decode(errors="replace"), encoding)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _last(self) -> int:
        """The last line that can bear a mark: not the empty one after the final line end."""
        return max(self.text.count("\n") - self.text.endswith("\n"), 0)

    def line(self, number: int) -> int:
        """The editor's line on which the file's line begins."""
        for broken in self._breaks:
            if broken < number:
                number += 1
        return min(number, self._last)

    def rows(self, span: Span) -> tuple[int, int]:
        """The first and last of the editor's lines that mark `span`. An empty one marks the line after it."""
        first = self.line(span.start)
        if not self._breaks:
            return first, max(first, min(span.end - 1, self._last))
        last = self.line(span.end - 1) if span.end > span.start else first
        while span.end > span.start and last in self._breaks:
            last += 1
        return first, last

    def range(self, span: Span) -> Range:
        first, last = self.rows(span)
        return Range(Position(first, 0), Position(last, self._width(self._lines[last].removesuffix("\r"))))

    def span(self, selected: Range) -> Span:
        """The file's lines. They may lie past its end, which the use case refuses."""
        start, end = sorted((selected.start, selected.end), key=lambda at: (at.line, at.character))
        first, last = start.line, end.line
        if end.character == 0 and last > first:
            last -= 1
        if last == self._last + 1 and self.text.endswith("\n"):
            first, last = min(first, self._last), self._last
        return Span(first - bisect_left(self._breaks, first), last - bisect_left(self._breaks, last) + 1)

    def changed(self, change: TextDocumentContentChangeEvent, text: str | None = None) -> str:
        """`text` is the editor's own, if this index is of that text `without_lone_cr`."""
        if not isinstance(change, TextDocumentContentChangePartial):
            return change.text
        start, end = sorted(map(self._offset, (change.range.start, change.range.end)))
        text = self.text if text is None else text
        return text[:start] + change.text + text[end:]

    def edits_to(self, wanted: str) -> list[TextEdit]:
        """The fewest whole lines to replace."""
        lines, end = split_lines(wanted.encode()), len(self._lines) - 1

        def position(line: int) -> Position:
            return Position(line, 0) if line <= end else Position(end, self._width(self._lines[end]))

        return [
            TextEdit(Range(position(old.start), position(old.end)), b"".join(lines[slice(*new)]).decode())
            for old, new in diff(self.text.encode(errors="replace"), wanted.encode())
        ]

    def _width(self, line: str) -> int:
        return len(line) if line.isascii() else len(line.encode(self._codec, "surrogatepass")) // self._unit

    def _offset(self, at: Position) -> int:
        if at.line >= len(self._lines):
            return len(self.text)
        line = self._lines[at.line].removesuffix("\r")
        before = line.encode(self._codec, "replace")[: at.character * self._unit].decode(self._codec, "ignore")
        return sum(map(len, self._lines[: at.line])) + at.line + len(before)
