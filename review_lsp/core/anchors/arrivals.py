"""The lines that other files gained: code that left its own file can only be among them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from review_lsp.core.anchors.lines import keys, plain
from review_lsp.core.anchors.model import Neighbour
from review_lsp.core.changes.diff import diff

_SHORT = 1000  # lines: a file that is not much longer than the code sought is searched whole
_MARGIN = 60  # lines
_COPIES = 8
_FEW = 16  # files


class Gains:
    """A file with the lines that it had before blanked, but for the odd brace in the midst of new ones."""

    def __init__(self, neighbour: Neighbour) -> None:
        before, now = plain(neighbour.before), plain(neighbour.now)
        lines, texts = now.split(b"\n"), keys(now)
        self._lines, self._keys = lines, texts
        if before:
            self._lines, self._keys = [b""] * len(lines), [b""] * len(texts)
            end = 0
            for edit in diff(b"\n".join([*keys(before), b""]), b"\n".join([*texts, b""])):
                start = end if end and sum(map(len, texts[end : edit.new.start])) < 16 else edit.new.start
                end = edit.new.end
                self._lines[start:end], self._keys[start:end] = lines[start:end], texts[start:end]
        self.count = len(self._keys) - self._keys.count(b"")

    def around(self, sought: Sequence[bytes]) -> tuple[bytes, Sequence[int]]:
        """The part that may hold the lines `sought`, and the number of each of its lines. It grows with them alone."""
        if len(self._keys) <= 3 * len(sought) + _SHORT:
            return self._whole, range(len(self._keys))
        places = [self._places[key] for key in set(sought) if key in self._places]
        telling = [lines for lines in places if len(lines) <= _COPIES] or [lines[:_COPIES] for lines in places]
        numbers: list[int] = []
        for line in sorted(line for lines in telling for line in lines):
            numbers += range(
                max(line - _MARGIN, numbers[-1] + 1 if numbers else 0), min(line + _MARGIN, len(self._keys))
            )
        return b"\n".join([*map(self._lines.__getitem__, numbers), b""]), numbers

    @cached_property
    def _whole(self) -> bytes:
        return b"\n".join(self._lines)

    @cached_property
    def _places(self) -> dict[bytes, list[int]]:
        places = defaultdict(list)
        for number, key in enumerate(self._keys):
            if key:
                places[key].append(number)
        return places


class Arrivals:
    """Which files gained each line."""

    def __init__(self, neighbours: Sequence[Neighbour], earlier: "Arrivals | None" = None) -> None:
        """What `earlier` knows of files that are still the same is not worked out again."""
        self.neighbours = neighbours
        self.holders: dict[bytes, list[int]] = defaultdict(list)
        self._gains: dict[int, Gains] = {}
        self._gained: dict[str, tuple[Neighbour, tuple[bytes, ...]]] = {}
        for number, neighbour in enumerate(neighbours):
            known = earlier._gained.get(neighbour.path) if earlier else None
            if known is None or known[0] != neighbour:
                lines = set(plain(neighbour.now).split(b"\n")).difference(plain(neighbour.before).split(b"\n"))
                known = neighbour, tuple(set(keys(b"\n".join(lines))) - {b""})
            self._gained[neighbour.path] = known
            for key in known[1]:
                self.holders[key].append(number)

    def gains(self, number: int) -> Gains:
        if number not in self._gains:
            self._gains[number] = Gains(self.neighbours[number])
        return self._gains[number]


_latest = [Arrivals(()), Arrivals(())]  # of few files and of many, so that a keystroke does not evict the whole tree's


def arrivals(neighbours: Sequence[Neighbour]) -> Arrivals:
    """One index serves for as long as the neighbours are the same."""
    many = len(neighbours) > _FEW
    index = _latest[many]
    if index.neighbours is not neighbours and index.neighbours != neighbours:
        index = _latest[many] = Arrivals(neighbours, index)
    return index
