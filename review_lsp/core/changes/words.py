"""The changed words of a file's hunks: the characters that every front end highlights.

Each difference is marked, with two exceptions: line breaks that only wrap a statement or a paragraph, and the
indentation of lines that stay in their block. `indentation.py` decides the second.
"""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.indentation import Blocks
from review_lsp.core.changes.matching import common_ends, common_items, common_words, similar_lines
from review_lsp.core.text import BOM, is_utf8, readable, split_lines

MAX_CHARACTERS = 100_000  # a longer run of changed lines is marked whole

# Chinese, Japanese and Korean characters count as one word each.
_WORD = re.compile(r"[^\W\u2e80-\ud7af]+|[ \t]+|[-+*/<>=!&|]+|.", re.DOTALL)
_NAME = re.compile(r"[^\W\u2e80-\ud7af]+|\w")
_UNFINISHED_ENDS = (",", "(", "[", "{", "=", "+", "&", "|", "\\")
_UNFINISHED_STARTS = (".", "?", ":", "+", "&", "|", ")", "]", "and ", "or ")

ShownLines = tuple[Sequence[str], Sequence[str]]  # the removed and the added lines of a hunk


class Mark(Struct, frozen=True, order=True, gc=False):
    """The characters `start` up to `end` of a line as it is shown. All three count from zero.

    An empty mark stands for something that is not shown: a blank line, a line end, a BOM or removed indentation.
    """

    side: Literal["old", "new"]
    line: int  # in that side's file
    start: int
    end: int


def changed_words(change: FileChange, shown: Sequence[ShownLines]) -> list[list[Mark]]:
    """The marks of each hunk, old side first and in order. Only hunks of the kind `text` have any.

    `shown` has the lines of each hunk as the person sees them: decoded, masked and without line ends.
    """
    blocks = Blocks(change)
    results: list[list[Mark]] = []
    comparisons = []
    for hunk, (removed, added) in zip(change.hunks, shown, strict=True):
        marks = _simple_marks(hunk, removed, added, blocks) if hunk.kind == "text" else []
        if marks is None:
            marks = []
            comparisons.append(_Comparison(hunk, removed, added, blocks, marks))
        results.append(marks)
    # Indentation comes last, because the line that opens a block may be in another hunk.
    for comparison in comparisons:
        comparison.mark_indentation()
    return results


def _simple_marks(hunk: Hunk, removed: Sequence[str], added: Sequence[str], blocks: Blocks) -> list[Mark] | None:
    """The quick way for the two commonest hunks: one phrase changed in one line, or no word is kept at all."""
    if removed and added:
        if len(hunk.removed) + len(hunk.added) > MAX_CHARACTERS:
            return None
        if len(removed) == len(added) == 1 and (marks := _one_phrase(hunk, removed[0], added[0])):
            blocks.pair(hunk.old.start, hunk.new.start)
            return marks
        names = set(_NAME.findall(" ".join(added)))
        if not names or not names.isdisjoint(_NAME.findall(" ".join(removed))):
            return None
    marks = [Mark("old", line, 0, len(text)) for line, text in enumerate(removed, hunk.old.start)]
    return marks + [Mark("new", line, 0, len(text)) for line, text in enumerate(added, hunk.new.start)]


def _one_phrase(hunk: Hunk, old: str, new: str) -> list[Mark] | None:
    if hunk.removed != f"{old}\n".encode() or hunk.added != f"{new}\n".encode():
        return None  # something is masked or not shown
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    head, tail = common_ends(old_words, new_words)
    gone, came = old_words[head : len(old_words) - tail], new_words[head : len(new_words) - tail]
    before = "".join(old_words[:head])
    if not before.strip() or not set(gone).isdisjoint(came):
        return None
    marks = []
    if gone:
        marks.append(Mark("old", hunk.old.start, len(before), len(before) + len("".join(gone))))
    if came:
        marks.append(Mark("new", hunk.new.start, len(before), len(before) + len("".join(came))))
    return marks


class _Side:
    """One side of a hunk. Its rows count from the hunk's first line."""

    def __init__(self, name: Literal["old", "new"], first: int, data: bytes, shown: Sequence[str]) -> None:
        self.name, self.first, self.shown = name, first, shown
        self.raw = split_lines(data)
        self.marks: list[Mark] = []
        self.texts = [line.lstrip(" \t") for line in shown]
        self.keys: list[Hashable] = list(self.texts)
        # Masked or undecodable bytes can differ and still look the same, so such a line is compared by its bytes.
        self.opaque = set()
        if "\n".join(shown).encode(errors="replace") + b"\n" != data:
            for row, line in enumerate(self.raw):
                if not is_utf8(line) or shown[row] != readable(line):
                    self.opaque.add(row)
                    self.keys[row] = line.lstrip(b" \t").rstrip(b"\r\n")

    def indent(self, row: int) -> str:
        return self.shown[row].removesuffix(self.texts[row])

    def line_end(self, row: int) -> bytes:
        line = self.raw[row]
        return b"\r\n" if line.endswith(b"\r\n") else b"\n" if line.endswith(b"\n") else line[len(line.rstrip(b"\r")) :]

    def mark(self, row: int, start: int, end: int) -> None:
        self.marks.append(Mark(self.name, self.first + row, start, end))

    def mark_end(self, row: int) -> None:
        self.mark(row, len(self.shown[row]), len(self.shown[row]))

    def merged_marks(self) -> list[Mark]:
        """Marks with only white space between them become one: a phrase is easier to read than single words."""
        merged: list[Mark] = []
        for mark in sorted(self.marks):
            last = merged[-1] if merged and merged[-1].line == mark.line else None
            if last and not self.shown[mark.line - self.first][last.end : mark.start].strip():
                merged[-1] = Mark(self.name, mark.line, last.start, max(last.end, mark.end))
            else:
                merged.append(mark)
        return merged


class _Passage:
    """Rows as one list of words, without their indentation and with a space for each line break."""

    def __init__(self, side: _Side, rows: Sequence[int]) -> None:
        self.side, self.rows = side, rows
        self.words: list[str] = []
        self.starts = []  # the index of each row's first word
        for row in rows:
            self.starts.append(len(self.words))
            self.words += _WORD.findall(side.texts[row])
            self.words.append(" ")
        self.words.pop()

    def changed(self, kept: dict[int, int]) -> Iterator[tuple[int, int, int]]:
        """The row and the columns of each word whose index is not in `kept`."""
        for row, indexes in self._indexes():
            column = len(self.side.indent(row))
            for index in indexes:
                end = column + len(self.words[index])
                if index not in kept:
                    yield row, column, end
                column = end

    def rewritten_rows(self, kept: dict[int, int]) -> set[int]:
        """Rows that share only a few scattered words with the other side."""
        rows = set()
        for row, indexes in self._indexes():
            names = [index in kept for index in indexes if self.words[index].isalnum() or "_" in self.words[index]]
            if indexes[0] not in kept and len(names) > 1 and 2 * sum(names) < len(names):
                rows.add(row)
        return rows

    def _indexes(self) -> Iterator[tuple[int, range]]:
        ends = [*self.starts[1:], len(self.words) + 1]
        for row, start, end in zip(self.rows, self.starts, ends, strict=True):
            yield row, range(start, end - 1)

    def breaks(self) -> dict[int, int]:
        """For the index of each line break, the row that follows it."""
        return {start - 1: row for start, row in zip(self.starts[1:], self.rows[1:], strict=True)}

    def mark_word(self, index: int) -> None:
        number = bisect_right(self.starts, index) - 1
        row = self.rows[number]
        *_, start, end = accumulate(map(len, self.words[self.starts[number] : index + 1]), initial=0)
        self.side.mark(row, len(self.side.indent(row)) + start, len(self.side.indent(row)) + end)


class _Comparison:
    """Finds the marks of one hunk: equal lines first, then the words of the lines between them."""

    def __init__(
        self, hunk: Hunk, removed: Sequence[str], added: Sequence[str], blocks: Blocks, marks: list[Mark]
    ) -> None:
        self._old = old = _Side("old", hunk.old.start, hunk.removed, removed)
        self._new = new = _Side("new", hunk.new.start, hunk.added, added)
        self._hunk, self._blocks, self._marks = hunk, blocks, marks
        self._pairs: list[tuple[int, int]] = []  # rows that start in the same way on both sides
        self._compared: tuple[set[int], set[int]] = set(), set()  # the other rows are marked whole

        old_row = new_row = 0
        for old_equal, new_equal in [*common_items(old.keys, new.keys).items(), (len(removed), len(added))]:
            if old_row < old_equal and new_row < new_equal:
                self._compare_rows(range(old_row, old_equal), range(new_row, new_equal))
            if old_equal < len(removed):
                self._pair(old_equal, new_equal)
                self._note_compared([old_equal], [new_equal])
            old_row, new_row = old_equal + 1, new_equal + 1
        for side, compared in zip((old, new), self._compared, strict=True):
            for row, text in enumerate(side.shown):
                if row not in compared:
                    side.mark(row, 0, len(text))

    def _pair(self, old_row: int, new_row: int) -> None:
        self._pairs.append((old_row, new_row))
        self._blocks.pair(self._old.first + old_row, self._new.first + new_row)
        if self._old.raw[old_row].startswith(BOM) != self._new.raw[new_row].startswith(BOM):
            self._old.mark(old_row, 0, 0)
            self._new.mark(new_row, 0, 0)

    def _note_compared(self, old_rows: Sequence[int], new_rows: Sequence[int]) -> None:
        self._compared[0].update(old_rows)
        self._compared[1].update(new_rows)
        old_ends, new_ends = set(map(self._old.line_end, old_rows)), set(map(self._new.line_end, new_rows))
        if old_ends != new_ends:
            for side, rows in ((self._old, old_rows), (self._new, new_rows)):
                for row in rows:
                    side.mark_end(row)

    def _compare_rows(self, removed: range, added: range) -> None:
        old, new = self._old, self._new
        old_rows = [row for row in removed if old.texts[row] and row not in old.opaque]
        new_rows = [row for row in added if new.texts[row] and row not in new.opaque]
        old_texts, new_texts = [old.texts[row] for row in old_rows], [new.texts[row] for row in new_rows]
        if not (old_rows and new_rows) or sum(map(len, old_texts + new_texts)) > MAX_CHARACTERS:
            return
        if len(old_rows) == len(new_rows) == 1:
            self._compare_words(old_rows, new_rows)
        elif self._blocks.old.language == "prose" or _looks_wrapped(old_texts) or _looks_wrapped(new_texts):
            self._compare_words(old_rows, new_rows, drop_rewritten=True)
        else:
            for old_index, new_index in similar_lines(old_texts, new_texts):
                self._compare_words([old_rows[old_index]], [new_rows[new_index]])

    def _compare_words(self, old_rows: list[int], new_rows: list[int], *, drop_rewritten: bool = False) -> None:
        old, new = _Passage(self._old, old_rows), _Passage(self._new, new_rows)
        forward = common_words(old.words, new.words)
        backward = {new_index: old_index for old_index, new_index in forward.items()}
        if drop_rewritten:
            old_dropped, new_dropped = old.rewritten_rows(forward), new.rewritten_rows(backward)
            if old_dropped or new_dropped:
                old_rows = [row for row in old_rows if row not in old_dropped]
                new_rows = [row for row in new_rows if row not in new_dropped]
                if old_rows and new_rows:
                    self._compare_words(old_rows, new_rows)
                return

        self._pair(old_rows[0], new_rows[0])
        self._note_compared(old_rows, new_rows)
        for passage, kept in ((old, forward), (new, backward)):
            for row, start, end in passage.changed(kept):
                passage.side.mark(row, start, end)
        if len(old_rows) > 1 or len(new_rows) > 1:
            new_breaks = new.breaks()
            for index, row in old.breaks().items():
                if index in forward and forward[index] in new_breaks:
                    self._pair(row, new_breaks[forward[index]])
            self._mark_breaks(old, new, forward)
            self._mark_breaks(new, old, backward)

    def _mark_breaks(self, passage: _Passage, other: _Passage, kept: dict[int, int]) -> None:
        """Mark each line break that the other side lacks, unless it only wraps a line."""
        side, other_breaks = passage.side, other.breaks()
        for above, (index, row) in zip(passage.rows, passage.breaks().items(), strict=False):
            if kept.get(index) not in other_breaks and not self._blocks.is_wrapped(side.name, side.first + row):
                side.mark_end(above)
                if index in kept:
                    other.mark_word(kept[index])

    def mark_indentation(self) -> None:
        """Complete the hunk's marks. Call this once all the file's hunks have been compared."""
        old, new = self._old, self._new
        shifted = {(i, j) for i, j in self._pairs if old.indent(i) != new.indent(j)}
        if shifted:
            misplaced = self._blocks.misplaced(self._hunk, [(old.first + i, new.first + j) for i, j in self._pairs])
            for old_line, new_line in misplaced:
                for side, row in ((old, old_line - old.first), (new, new_line - new.first)):
                    side.mark(row, 0, len(side.indent(row)))
        self._marks += old.merged_marks() + new.merged_marks()


def _looks_wrapped(lines: Sequence[str]) -> bool:
    return any(line.endswith(_UNFINISHED_ENDS) or line.count("(") > line.count(")") for line in lines[:-1]) or any(
        line.startswith(_UNFINISHED_STARTS) for line in lines[1:]
    )
