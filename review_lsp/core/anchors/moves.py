"""Finds code that moved to another file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.anchors.gained import gain_index
from review_lsp.core.anchors.model import Neighbour
from review_lsp.core.anchors.spans import Found, find
from review_lsp.core.text import Span

_NEAR, _WIDE = 12, 150  # lines around a span
_COMMON = 50  # a line that was added to more files than this is no hint
_MAX_FILES = 4
_ENOUGH_CHARACTERS = 50  # matching characters that are unlikely to be chance


class Move(NamedTuple):
    path: str
    found: Found
    strength: float  # characters of the surrounding code that arrived with it


class MoveFinder:
    """Finds where the lines that left one file went. `home` is the alignment of that file."""

    def __init__(self, path: str, home: Alignment, neighbours: Sequence[Neighbour]) -> None:
        self._path, self._home, self._index = path, home, gain_index(neighbours)
        self._alignments: dict[tuple[Span, int], tuple[Alignment, Sequence[int]]] = {}
        self._surroundings: dict[Span, list[int]] = {}

    def find(self, span: Span) -> list[Move]:
        """The best place for `span` in another file, or several if they are equally good."""
        home = self._home
        changed = [i for i in range(*span) if not home.is_settled(i)]
        if not changed:
            return []
        stretch = Span(min(home.gap(changed[0]).old.start, span.start), max(home.gap(changed[-1]).old.end, span.end))
        near, wide = (
            home.old.filled(Span(max(span.start - reach, stretch.start), min(span.end + reach, stretch.end)))
            for reach in (_NEAR, _WIDE)
        )
        lost = [i for i in near if home.to_new(i) < 0]
        numbers = [n for n in self._likely_files(lost) or self._likely_files(wide) if not self._is_copy(n, stretch)]
        moves = [move for number in numbers if (move := self._try(number, stretch, span, lost, wide))]
        best = max((move.strength for move in moves), default=0)
        return [move for move in moves if move.strength >= 0.95 * best]

    def _size(self, lines: Iterable[int]) -> int:
        return sum(map(len, map(self._home.old.keys.__getitem__, lines)))

    def _likely_files(self, lines: list[int]) -> list[int]:
        """The files that gained a good part of `lines` unchanged."""
        texts = {self._home.old.keys[i] for i in lines}
        votes: Counter[int] = Counter()
        total = 0
        for text in texts:
            if len(holders := self._index.holders.get(text, ())) <= _COMMON:
                total += len(text)
                for number in holders:
                    if self._index.neighbours[number].path != self._path:
                        votes[number] += len(text)
        likely = sorted((n for n in votes if votes[n] > 0.2 * total), key=lambda n: (-votes[n], n))
        return [n for n in likely[:_MAX_FILES] if votes[n] >= 0.75 * votes[likely[0]]]

    def _try(self, number: int, stretch: Span, span: Span, lost: list[int], wide: list[int]) -> Move | None:
        neighbour, old, top = self._index.neighbours[number], self._home.old, stretch.start
        gains = self._index.gains(number)
        if (stretch, number) not in self._alignments:
            excerpt = b"\n".join([*old.raw[top : stretch.end], b""])
            part, numbers = gains.around(old.keys[top : stretch.end])
            self._alignments[stretch, number] = Alignment(excerpt, part), numbers
        there, numbers = self._alignments[stretch, number]
        found = find(there, Span(span.start - top, span.end - top))
        if found is None:
            return None
        # A file with many new lines, such as a renamed one, may hold similar code by chance. So more must match.
        crowded = gains.count > 3 * len(there.old) + 100
        settled = self._size([i for i in wide if there.is_settled(i - top)])
        if settled >= max((0.9 if crowded else 0.5) * self._size(wide), 6 * _ENOUGH_CHARACTERS):
            return Move(neighbour.path, _renumbered(found, numbers), settled + self._size(lost))

        around = range(max(found.span.start - 5 * _NEAR, 0), found.span.end + 5 * _NEAR)
        arrived = {i: j for i in lost if (j := there.to_new(i - top)) in around}
        shares = {i: there.comparison.likeness(i - top, j).share for i, j in arrived.items()}
        alike = sum(len(old.keys[i]) * share for i, share in shares.items() if share == 1 or not crowded)
        as_a_block = len(arrived) > 1 and alike >= max(
            (0.9 if crowded else 0.65) * self._size(lost), _ENOUGH_CHARACTERS
        )
        distinctive = self._is_distinctive(lost) and (alike >= _ENOUGH_CHARACTERS or not crowded)
        intact = alike == self._size(lost) and (distinctive or len(there.old) == len(old))
        return Move(neighbour.path, _renumbered(found, numbers), settled + alike) if as_a_block or intact else None

    def _is_copy(self, number: int, stretch: Span) -> bool:
        """Whether the file also gained the code that stayed around `stretch`. Then it is a copy, not a move."""
        old = self._home.old
        if stretch not in self._surroundings:
            start, end = stretch
            around = old.filled(Span(start - 3 * _NEAR, start)) + old.filled(Span(end, end + 3 * _NEAR))
            # Lines that also occur inside the stretch prove nothing: a move would bring them too.
            inside = set(old.keys[start:end]) if around else set()
            self._surroundings[stretch] = [i for i in around if old.keys[i] not in inside]
        around = self._surroundings[stretch]
        copied = self._size(i for i in around if number in self._index.holders.get(old.keys[i], ()))
        return copied > max(0.7 * self._size(around), 6 * _ENOUGH_CHARACTERS)

    def _is_distinctive(self, lines: list[int]) -> bool:
        """Whether a few lines are distinctive enough to be recognised. `return None` and `import os` are not."""
        home = self._home
        return self._size(lines) >= 12 and sum(home.comparison.vocabulary.line(home.old, i).total for i in lines) >= 2.1


def _renumbered(found: Found, numbers: Sequence[int]) -> Found:
    """Convert line numbers in the searched part into line numbers in the file."""
    span, *twins = (Span(numbers[start], numbers[end - 1] + 1) for start, end in (found.span, *found.twins))
    unbroken = span.end - span.start == found.span.end - found.span.start
    return Found(span, found.share, found.exact and unbroken, twins)
