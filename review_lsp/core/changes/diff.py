"""The one diff engine: git's algorithm, in memory, for buffers and files alike."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from review_lsp.core.text import Span

if TYPE_CHECKING:
    from pygit2 import Patch


class Edit(NamedTuple):
    """The lines `old` of one text became the lines `new` of another."""

    old: Span
    new: Span


@cache
def engine() -> Callable[..., "Patch"]:
    """Loaded on first use: it takes a third of a command's start-up, and many commands compare nothing."""
    from pygit2 import Patch
    from pygit2.enums import DiffOption

    return partial(Patch.create_from, flag=DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC, context_lines=0)


def diff(old: bytes, new: bytes, *, join: int = 0) -> list[Edit]:
    """The edits from `old` to `new`, in order. Those at most `join` lines apart are one."""
    if old == new:
        return []
    patch = engine()(old, new, interhunk_lines=join)
    return [Edit(_span(h.old_start, h.old_lines), _span(h.new_start, h.new_lines)) for h in patch.hunks]


def _span(start: int, count: int) -> Span:
    # git names an empty range by the line before it.
    return Span(start - 1, start - 1 + count) if count else Span(start, start)
