"""One side of one file, read no further than it has to be."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.syntax.parser import is_readable, language_of
from review_lsp.core.syntax.tokens import Statement, read_code
from review_lsp.core.text import BOM, Span

Replacement = tuple[int, int, str]


class Text:
    def __init__(self, version: Version | None, language: str) -> None:
        self.version, self.language = version, language
        self.key = (language, version.key if version else "")

    @cached_property
    def text(self) -> str:
        """Without its BOM, which is no group's business."""
        return text_of(self.version).removeprefix(BOM).decode(errors="surrogateescape")

    @cached_property
    def code(self) -> list[Statement] | None:
        return read_code(self.text, self.language)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def lines(self, start: int, end: int) -> Span:
        """The lines that hold these characters. No characters at the start of a line are no lines."""
        first = bisect_right(self._line_starts, start) - 1
        if start == end:
            return Span(first, first if start == self._line_starts[first] else first + 1)
        return Span(first, bisect_right(self._line_starts, end - 1))

    def encode(self, text: str) -> bytes:
        return (BOM if text_of(self.version).startswith(BOM) else b"") + text.encode(errors="surrogateescape")

    def forget(self) -> None:
        """Free the tokens, which take fifty times the text's memory."""
        vars(self).pop("code", None)


class File:
    def __init__(self, change: FileChange) -> None:
        self.change, self.path = change, change.path
        language = language_of(change.path)
        self.language = language if language == language_of(change.old_path) else ""
        self.old, self.new = Text(change.old, self.language), Text(change.new, self.language)

    @property
    def is_readable(self) -> bool:
        return is_readable(text_of(self.change.old)) and is_readable(text_of(self.change.new))


def replaced(text: str, replacements: Iterable[Replacement], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with those replacements that lie in it. Insertions at one offset keep their order."""
    end = len(text) if end is None else end
    parts, done = [], start
    for first, last, new in sorted(replacements, key=lambda replacement: replacement[:2]):
        if start <= first and last <= end:
            parts += [text[done:first], new]
            done = max(done, last)
    return "".join(parts) + text[done:end]
