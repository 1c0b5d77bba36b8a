"""Look for code in other files, once it has left its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.anchors.lines import LONGEST_LINE, keys, words
from review_lsp.core.anchors.model import Neighbour
from review_lsp.core.anchors.spans import Found, find
from review_lsp.core.diff import diff
from review_lsp.core.text import Span, is_binary

_AROUND = 8  # lines
_COMMON = 50  # files
_MOST_FILES = 4
_AMPLE = 60  # characters


class Move(NamedTuple):
    path: str
    found: Found
    strength: int  # characters of the surrounding code that arrived with it


class _Index:
    """Which files gained each line and word."""

    def __init__(self, neighbours: Sequence[Neighbour]) -> None:
        self.neighbours = neighbours
        self.holders: dict[bytes, list[int]] = defaultdict(list)
        for number, neighbour in enumerate(neighbours):
            if not is_binary(neighbour.now):
                gained = set(neighbour.now.split(b"\n")).difference(neighbour.before.split(b"\n"))
                for term in _terms(b"\n".join(gained)):
                    self.holders[term].append(number)


_latest = [_Index(())]


def _index(neighbours: Sequence[Neighbour]) -> _Index:
    """All the files of one listing bring the same list."""
    index = _latest[0]
    if index.neighbours is not neighbours and index.neighbours != neighbours:
        index = _latest[0] = _Index(neighbours)
    return index


def _terms(code: bytes) -> set[bytes]:
    return {*keys(code), *words(code)} - {b""}


class Departures:
    """The lines that left one file, and where they arrived."""

    def __init__(self, path: str, home: Alignment, neighbours: Sequence[Neighbour]) -> None:
        self._path, self._home, self._index = path, home, _index(neighbours)
        self._alignments: dict[tuple[Span, int], Alignment] = {}

    def find(self, span: Span) -> list[Move]:
        """The best place for `span` in another file, or several if they are equally good."""
        home = self._home
        inside = [i for i in home.old.filled(span) if home.image(i) < 0]
        around = home.old.filled(Span(span.start - _AROUND, span.end + _AROUND))
        if not inside and not (inside := [i for i in around if home.image(i) < 0 and not home.old.filled(span)]):
            return []
        first, last = home.gap(inside[0])[0], home.gap(inside[-1])[0]
        stretch = Span(min(first.start, span.start), max(last.end, span.end))
        lost = [i for i in around if stretch.start <= i < stretch.end and home.image(i) < 0]
        moves = [
            move for number in self._likely_files(lost, inside) if (move := self._try(number, stretch, span, lost))
        ]
        best = max((move.strength for move in moves), default=0)
        return [move for move in moves if move.strength >= 0.95 * best]

    def _likely_files(self, lost: list[int], inside: list[int]) -> list[int]:
        numbers: list[int] = []
        for lines in (lost, inside):
            terms = _terms(b"\n".join(self._home.old.raw[i][:LONGEST_LINE] for i in lines))
            holders = [held for term in terms if len(held := self._index.holders.get(term, ())) <= _COMMON]
            votes = Counter(n for held in holders for n in held if self._index.neighbours[n].path != self._path)
            least = max(0.4 * len(holders), 0.8 * max(votes.values(), default=0))
            numbers += sorted((n for n in votes if votes[n] >= least), key=lambda n: (-votes[n], n))[:_MOST_FILES]
            if numbers:
                break
        return numbers

    def _try(self, number: int, stretch: Span, span: Span, lost: list[int]) -> Move | None:
        neighbour, old = self._index.neighbours[number], self._home.old
        if (stretch, number) not in self._alignments:
            excerpt = b"\n".join([*old.raw[stretch.start : stretch.end], b""])
            self._alignments[stretch, number] = Alignment(excerpt, _new_part(neighbour))
        there = self._alignments[stretch, number]
        found = find(there, Span(span.start - stretch.start, span.end - stretch.start))
        if found is None:
            return None
        reach = Span(found.span.start - 5 * _AROUND, found.span.end + 5 * _AROUND)
        places = {i: j for i in lost if reach.start <= (j := there.image(i - stretch.start)) < reach.end and j >= 0}
        size, total = (sum(len(old.keys[i]) for i in lines) for lines in (places, lost))
        same = [i for i, j in places.items() if old.keys[i] == there.new.keys[j]]
        as_a_block = (
            len(places) > 1
            and size >= _AMPLE
            and (size >= 0.6 * total or sum(len(old.keys[i]) for i in same) >= 2 * _AMPLE)
        )
        # A line or two can be told from a look-alike only if all that left arrived, and it says something particular.
        intact = len(same) == len(lost) and (len(there.old) == len(old) or _is_particular(self._home, same))
        if not (as_a_block or intact):
            return None
        wider = there.old.filled(Span(span.start - stretch.start - 200, span.end - stretch.start + 200))
        return Move(neighbour.path, found, size + sum(len(there.old.keys[i]) for i in wider if there.is_settled(i)))


def _is_particular(home: Alignment, lines: list[int]) -> bool:
    return (
        sum(home.vocabulary.line(home.old, i).total for i in lines) >= 2
        and sum(len(home.old.keys[i]) for i in lines) >= 12
    )


@lru_cache(maxsize=8)
def _new_part(neighbour: Neighbour) -> bytes:
    """The file with the lines that it had before blanked, but for the odd brace in the midst of new ones."""
    if not neighbour.before:
        return neighbour.now
    lines = neighbour.now.split(b"\n")
    kept = [b""] * len(lines)
    end = 0
    for edit in diff(*(b"\n".join([*keys(text), b""]) for text in (neighbour.before, neighbour.now))):
        start = end if end and len(b"".join(b"".join(lines[end : edit.new.start]).split())) < 16 else edit.new.start
        end = edit.new.end
        kept[start:end] = lines[start:end]
    return b"\n".join(kept)
