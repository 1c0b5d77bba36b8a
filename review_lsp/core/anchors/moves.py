"""Look for code in other files, once it has left its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.anchors.arrivals import arrivals
from review_lsp.core.anchors.model import Neighbour
from review_lsp.core.anchors.spans import Found, find
from review_lsp.core.text import Span

_NEAR, _WIDE = 12, 150  # lines around a span
_COMMON = 50  # a line that more files than this gained points to none of them
_MOST_FILES = 4
_AMPLE = 50  # characters


class Move(NamedTuple):
    path: str
    found: Found
    strength: float  # characters of the surrounding code that arrived with it


class Departures:
    """The lines that left one file, and where they arrived."""

    def __init__(self, path: str, home: Alignment, neighbours: Sequence[Neighbour]) -> None:
        self._path, self._home, self._index = path, home, arrivals(neighbours)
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
        lost = [i for i in near if home.image(i) < 0]
        numbers = [n for n in self._likely_files(lost) or self._likely_files(wide) if not self._is_sibling(n, stretch)]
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
                    votes[number] += len(text) * (self._index.neighbours[number].path != self._path)
        likely = sorted((n for n in votes if votes[n] > 0.2 * total), key=lambda n: (-votes[n], n))
        return [n for n in likely[:_MOST_FILES] if votes[n] >= 0.75 * votes[likely[0]]]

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
        # Among much that is new, as in any renamed file, a look-alike is to be expected.
        crowded = gains.count > 3 * len(there.old) + 100
        settled = self._size([i for i in wide if there.is_settled(i - top)])
        if settled >= max((0.9 if crowded else 0.5) * self._size(wide), 6 * _AMPLE):
            return Move(neighbour.path, _renumbered(found, numbers), settled + self._size(lost))

        around = range(max(found.span.start - 5 * _NEAR, 0), found.span.end + 5 * _NEAR)
        arrived = {i: j for i in lost if (j := there.image(i - top)) in around}
        shares = {i: there.comparison.likeness(i - top, j).share for i, j in arrived.items()}
        alike = sum(len(old.keys[i]) * share for i, share in shares.items() if share == 1 or not crowded)
        as_a_block = len(arrived) > 1 and alike >= max((0.9 if crowded else 0.65) * self._size(lost), _AMPLE)
        telling = self._is_particular(lost) and (alike >= _AMPLE or not crowded)
        intact = alike == self._size(lost) and (telling or len(there.old) == len(old))
        return Move(neighbour.path, _renumbered(found, numbers), settled + alike) if as_a_block or intact else None

    def _is_sibling(self, number: int, stretch: Span) -> bool:
        """Whether a file also has the code around `stretch` that stayed, and so is a copy and not where it went."""
        old = self._home.old
        if stretch not in self._surroundings:
            start, end = stretch
            around = old.filled(Span(start - 3 * _NEAR, start)) + old.filled(Span(end, end + 3 * _NEAR))
            # What the stretch itself repeats would have gone along in a move too.
            inside = set(old.keys[start:end]) if around else set()
            self._surroundings[stretch] = [i for i in around if old.keys[i] not in inside]
        around = self._surroundings[stretch]
        copied = self._size(i for i in around if number in self._index.holders.get(old.keys[i], ()))
        return copied > max(0.7 * self._size(around), 6 * _AMPLE)

    def _is_particular(self, lines: list[int]) -> bool:
        """Whether a line or two say enough to be known again, as `return None` and `import os` do not."""
        home = self._home
        return self._size(lines) >= 12 and sum(home.comparison.vocabulary.line(home.old, i).total for i in lines) >= 2.1


def _renumbered(found: Found, numbers: Sequence[int]) -> Found:
    """From the lines of the part that was searched to those of the file."""
    span, *twins = (Span(numbers[start], numbers[end - 1] + 1) for start, end in (found.span, *found.twins))
    unbroken = span.end - span.start == found.span.end - found.span.start
    return Found(span, found.share, found.exact and unbroken, twins)
