"""One side of one file, read no further than it has to be."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version
from review_lsp.core.groups.model import Piece
from review_lsp.core.secrets import is_secret_file
from review_lsp.core.syntax.parser import is_readable, language_of
from review_lsp.core.syntax.reader import read_code
from review_lsp.core.syntax.tokens import Statement, line_starts
from review_lsp.core.text import BOM, Span


class Replacement(NamedTuple):
    start: int
    end: int
    order: int  # among insertions at one offset
    text: str


class Text:
    def __init__(self, version: Version | None, language: str) -> None:
        self.version, self.language = version, language
        self.key = (language, version.key if version else "", version and version.declared)

    @property
    def data(self) -> bytes:
        return self.version.peek() if self.version and self.version.is_text else b""

    @cached_property
    def text(self) -> str:
        """Without its BOM, which is no group's business."""
        return self.data.removeprefix(BOM).decode(errors="surrogateescape")

    @cached_property
    def code(self) -> list[Statement] | None:
        return read_code(self.text, self.language)

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    def lines(self, start: int, end: int) -> Span:
        """The lines that hold these characters. No characters at the start of a line are no lines."""
        end = min(end, len(self.text))
        if start >= end and self.starts_line(start):
            line = bisect_left(self.line_starts, start)
            return Span(line, line)
        return Span(self._line_of(min(start, len(self.text) - 1)), self._line_of(end - 1) + 1)

    def _line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def starts_line(self, offset: int) -> bool:
        return not offset or self.text[offset - 1] == "\n"

    def indentation(self, line_start: int) -> str:
        head = self.text[line_start : line_start + 200]
        return head[: len(head) - len(head.lstrip(" \t"))]

    def replacing(self, piece: Piece) -> Replacement:
        """This text's side of the piece, for the other's."""
        return Replacement(piece.old_start, piece.old_end, piece.new_start, self.text[piece.new_start : piece.new_end])

    def encode(self, text: str) -> bytes:
        return (BOM if self.data.startswith(BOM) else b"") + text.encode(errors="surrogateescape")

    def forget(self) -> None:
        """Free the tokens, which take fifty times the text's memory."""
        vars(self).pop("code", None)


class File:
    def __init__(self, change: FileChange) -> None:
        self.change, self.path = change, change.path
        self.language = language_of(change.path)
        self.old, self.new = Text(change.old, self.language), Text(change.new, self.language)

    @property
    def parses(self) -> bool:
        return self.old.code is not None and self.new.code is not None

    @property
    def is_readable(self) -> bool:
        """Neither huge nor minified, and without values that a title could give away."""
        is_secret = is_secret_file(self.path, self.change.old_path)
        return not is_secret and is_readable(self.old.data) and is_readable(self.new.data)


def replaced(text: str, replacements: Iterable[Replacement], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with those replacements that lie in it."""
    end = len(text) if end is None else end
    parts, done = [], start
    for first, last, _order, new in sorted(replacements):
        if start <= first and last <= end:
            parts += [text[done:first], new]
            done = max(done, last)
    return "".join(parts) + text[done:end]
