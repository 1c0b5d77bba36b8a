"""The one diff engine: git's algorithm, in memory, for buffers and files alike."""

from typing import NamedTuple

from pygit2 import Patch
from pygit2.enums import DiffOption

from review_lsp.core.text import Span

_OPTIONS = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC


class Edit(NamedTuple):
    """The lines `old` of one text became the lines `new` of another."""

    old: Span
    new: Span


def diff(old: bytes, new: bytes, *, join: int = 0) -> list[Edit]:
    """The edits from `old` to `new`, in order. Those at most `join` lines apart are one."""
    if old == new:
        return []
    patch = Patch.create_from(old, new, flag=_OPTIONS, context_lines=0, interhunk_lines=join)
    return [Edit(_span(h.old_start, h.old_lines), _span(h.new_start, h.new_lines)) for h in patch.hunks]


def _span(start: int, count: int) -> Span:
    # git names an empty range by the line before it.
    return Span(start - 1, start - 1 + count) if count else Span(start, start)
