"""The one diff engine: git's algorithm, in memory, for buffers and files alike."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from review_lsp.core.text import Span

if TYPE_CHECKING:
    from pygit2 import DiffHunk, Patch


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
    return [Edit(_span(h.old_start, h.old_lines), _span(h.new_start, h.new_lines)) for h in _hunks(old, new, join)]


def diff_with_lines(old: bytes, new: bytes, *, join: int = 0) -> Iterator[tuple[Span, Span, bytes, bytes]]:
    """Each edit's two spans and the lines in them, without the cost of splitting both texts."""
    for hunk in _hunks(old, new, join):
        lines = hunk.lines
        yield (
            _span(hunk.old_start, hunk.old_lines),
            _span(hunk.new_start, hunk.new_lines),
            b"".join([line.raw_content for line in lines if line.origin in " -"]),
            b"".join([line.raw_content for line in lines if line.origin in " +"]),
        )


def _hunks(old: bytes, new: bytes, join: int) -> list["DiffHunk"]:
    """Their lines point into `old` and `new`, which the caller must keep while it reads them."""
    return [] if old == new else engine()(old, new, interhunk_lines=join).hunks


def _span(start: int, count: int) -> Span:
    # git names an empty range by the line before it.
    return Span(start - 1, start - 1 + count) if count else Span(start, start)
