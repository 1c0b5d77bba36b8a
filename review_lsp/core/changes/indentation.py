"""Telling indentation that moves a line to another block from indentation that follows a new or removed block."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.line_structure import LineStructure
from review_lsp.core.changes.versions import text_of

LinePair = tuple[int, int]  # a line of the old text, and the same line in the new text

_CLOSES_BLOCK = re.compile(rb"\s*(?:[])}]|(?:end|fi|done|esac)\s*$)")


class Blocks:
    """The blocks of both sides of a file, and which lines are the same on both."""

    def __init__(self, change: FileChange) -> None:
        self._change = change
        self._new_lines: dict[int, int] = {}  # by old line, for the lines inside hunks
        self._old_lines: dict[int, int] = {}
        self._shifts: dict[tuple[int | None, int | None], tuple[bytes, bytes]] = {}

    @cached_property
    def old(self) -> LineStructure:
        return LineStructure(self._change.path, text_of(self._change.old))

    @cached_property
    def new(self) -> LineStructure:
        return LineStructure(self._change.path, text_of(self._change.new))

    def pair(self, old_line: int, new_line: int) -> None:
        """Record that a removed and an added line are the same line, although its words may have changed."""
        self._new_lines[old_line], self._old_lines[new_line] = new_line, old_line

    def is_wrapped(self, side: str, line: int) -> bool:
        return self._fits and (self.old if side == "old" else self.new).is_wrapped(line)

    def misplaced(self, hunk: Hunk, pairs: Sequence[LinePair]) -> list[LinePair]:
        """Those of a hunk's paired lines whose indentation must be marked."""
        if not self._fits:
            return list(pairs)
        found = [pair for pair in pairs if not self._keeps_its_place(*pair)]
        # An untouched line below the hunk can end up in another block. Then the line that opens that block is marked.
        below = hunk.old.end, hunk.new.end
        while self._is_unchanged(*below) and not self.old.is_statement(below[0]):
            below = below[0] + 1, below[1] + 1
        if self._is_unchanged(*below) and not self._keeps_its_place(*below):
            old_parent, new_parent = self.old.parent(below[0]), self.new.parent(below[1])
            found += [(old, new) for old, new in pairs if old == old_parent or new == new_parent] or pairs[-1:]
        return found

    def _keeps_its_place(self, old_line: int, new_line: int) -> bool:
        old, new = self.old, self.new
        indents = old.indent(old_line), new.indent(new_line)
        unshifted = indents[0] == indents[1]
        if not old.lines[old_line].strip() or old.in_string(old_line) or new.in_string(new_line):
            return unshifted
        if old.continues(old_line) and new.continues(new_line):
            return True
        if _CLOSES_BLOCK.match(new.lines[new_line]):
            return True
        if unshifted and not new.is_statement(new_line):
            return True

        parents = old_parent, new_parent = old.parent(old_line), new.parent(new_line)
        old_ancestor, new_ancestor = old_parent, new_parent
        while old_ancestor is not None and self._counterpart(old_ancestor, of_old=True) is None:
            old_ancestor = old.parent(old_ancestor)
        while new_ancestor is not None and self._counterpart(new_ancestor, of_old=False) is None:
            new_ancestor = new.parent(new_ancestor)
        if new_ancestor != (None if old_ancestor is None else self._counterpart(old_ancestor, of_old=True)):
            return False
        if parents == (old_ancestor, new_ancestor):
            # The same block on both sides: the line must have moved just as far as the line that opens it.
            old_step = indents[0].removeprefix(b"" if old_parent is None else old.indent(old_parent))
            new_step = indents[1].removeprefix(b"" if new_parent is None else new.indent(new_parent))
            return unshifted or old_step == new_step
        if unshifted:
            return True
        # A block was added or removed around the line. If one block took the place of another, that explains no shift.
        if old_parent != old_ancestor and new_parent != new_ancestor:
            return False
        if self._next_to_a_replaced_block(old_line, new_line):
            return False
        return self._shifts.setdefault(parents, indents) == indents

    def _next_to_a_replaced_block(self, old_line: int, new_line: int) -> bool:
        """Whether another line went from this line's old block straight into a new one, or the other way round."""
        old_parent, new_parent = self.old.parent(old_line), self.new.parent(new_line)
        return old_parent in self._replaced[0] or new_parent in self._replaced[1]

    @cached_property
    def _replaced(self) -> tuple[set[int], set[int]]:
        old_blocks, new_blocks = set(), set()
        unchanged = [(hunk.old.end, hunk.new.end) for hunk in self._hunks]
        for old_line, new_line in [*self._new_lines.items(), *(p for p in unchanged if self._is_unchanged(*p))]:
            old, new = self.old.parent(old_line), self.new.parent(new_line)
            if old is None or new is None:
                continue
            if self._counterpart(old, of_old=True) is None and self._counterpart(new, of_old=False) is None:
                old_blocks.add(old)
                new_blocks.add(new)
        return old_blocks, new_blocks

    def _is_unchanged(self, old_line: int, new_line: int) -> bool:
        outside = old_line < len(self.old.lines) and old_line not in self._new_lines
        return outside and self._counterpart(old_line, of_old=True) == new_line

    def _counterpart(self, line: int, *, of_old: bool) -> int | None:
        """The same line on the other side, or None if it was added or removed."""
        index = bisect_right(self._hunks, line, key=lambda hunk: (hunk.old if of_old else hunk.new).start)
        if index == 0:
            return line
        hunk = self._hunks[index - 1]
        here, there = (hunk.old, hunk.new) if of_old else (hunk.new, hunk.old)
        if line >= here.end:
            return line - here.end + there.end
        return (self._new_lines if of_old else self._old_lines).get(line)

    @cached_property
    def _hunks(self) -> list[Hunk]:
        return [hunk for hunk in self._change.hunks if hunk.kind == "text"]

    @cached_property
    def _fits(self) -> bool:
        """Whether the hunks are exactly the difference between the two texts. A listing may filter or mix them."""
        old_end = new_end = 0
        for hunk in self._hunks:
            if not 0 <= hunk.old.start - old_end == hunk.new.start - new_end:
                return False
            old_end, new_end = hunk.old.end, hunk.new.end
        return old_end <= len(self.old.lines) and new_end <= len(self.new.lines)
