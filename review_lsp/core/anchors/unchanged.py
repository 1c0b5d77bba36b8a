"""Finds the lines that certainly have not changed, with one diff."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from review_lsp.core.changes.diff import diff
from review_lsp.core.text import Span, count_lines

_LONGEST_TWIN = 1000  # lines
_RELIABLE_LENGTH = 60  # a run with this many characters is unlikely to match by chance
_MAX_DOUBTFUL = 4000  # lines


class Run(NamedTuple):
    """`size` lines that are the same from line `old` of one text and line `new` of another."""

    old: int
    new: int
    size: int


class Ends(NamedTuple):
    """How many lines two texts share at their start and at their end, and how many each has."""

    head: int
    tail: int
    old: int
    new: int

    def follow(self, span: Span) -> Span | None:
        """Where `span` is now. None if it is so close to the changes that it could be mistaken for a copy in them."""
        margin = min(self.old + self.new - 2 * (self.head + self.tail), _LONGEST_TWIN)
        if span.end <= self.head - margin:
            return span
        if span.start >= self.old - self.tail + margin and span.end <= self.old:
            return Span(span.start + self.new - self.old, span.end + self.new - self.old)
        return None


@lru_cache(maxsize=1)
def common_ends(old: bytes, new: bytes) -> Ends:
    view, size = memoryview(new), min(len(old), len(new))
    start = _longest(size, lambda low, high: old.startswith(view[low:high], low))
    start = old.rfind(b"\n", 0, start) + 1
    end = _longest(
        size - start, lambda low, high: old.endswith(view[len(new) - high : len(new) - low], 0, len(old) - low)
    )
    # The tail starts after a line end that both texts have.
    end = len(old) - (old.find(b"\n", len(old) - end) + 1 or len(old))
    head, tail = old.count(b"\n", 0, start), count_lines(old[len(old) - end :])
    old_size, new_size = (head + count_lines(text[start : len(text) - end]) + tail for text in (old, new))
    return Ends(head, tail, old_size, new_size)


def _longest(limit: int, agree: Callable[[int, int], bool]) -> int:
    """Bisect for the number of bytes that agree, comparing each stretch once."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if agree(low, middle) else (low, middle - 1)
    return low


def reliable_runs(old: list[bytes], new: list[bytes], ends: Ends) -> list[Run]:
    """The diff's unchanged runs, in order, without those that may be paired by chance or with a copy."""
    runs = _diff_runs(old, new, ends)
    reach = min(len(old) + len(new) - 2 * sum(run.size for run in runs), _LONGEST_TWIN)
    reliable = [r for r in runs if r in (runs[0], runs[-1]) or r.size > 20 or is_reliable(old[r.old : r.old + r.size])]
    changed = {b""}
    for was, now in gaps(reliable):
        changed.update(old[was.start : was.end], new[now.start : now.end])

    def doubtful(lines: range) -> int:
        return next((count for count, n in enumerate(lines[:reach]) if old[n] not in changed), len(lines[:reach]))

    trimmed = []
    for index, run in enumerate(reliable):
        lines = range(run.old, run.old + run.size)
        top = doubtful(lines) if index else 0
        bottom = doubtful(lines[top:][::-1]) if index < len(reliable) - 1 else 0
        if top + bottom < run.size or index in (0, len(reliable) - 1):
            trimmed.append(Run(run.old + top, run.new + top, run.size - top - bottom))
    # If thousands of lines look alike, scoring cannot do better than the diff.
    doubted = sum(run.size for run in runs) - sum(run.size for run in trimmed)
    return runs if doubted > _MAX_DOUBTFUL else trimmed


def _diff_runs(old: list[bytes], new: list[bytes], ends: Ends) -> list[Run]:
    """The first run starts both texts and the last one ends them, though either may be empty."""
    middles = (b"\n".join([*text[ends.head : len(text) - ends.tail], b""]) for text in (old, new))
    runs, i, j = [], 0, 0
    for edit in diff(*middles):
        runs.append(Run(i, j, ends.head + edit.old.start - i))
        i, j = ends.head + edit.old.end, ends.head + edit.new.end
    return [*runs, Run(i, j, len(old) - i)]


def is_reliable(lines: list[bytes]) -> bool:
    return len(lines) - lines.count(b"") > 1 and sum(map(len, lines)) >= _RELIABLE_LENGTH


def gaps(runs: list[Run]) -> list[tuple[Span, Span]]:
    """The old and the new lines between each run and the next."""
    return [(Span(a.old + a.size, b.old), Span(a.new + a.size, b.new)) for a, b in pairwise(runs)]
