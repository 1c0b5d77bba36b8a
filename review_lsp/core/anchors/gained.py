"""The lines that were added to other files. Code that moved out of its file can only be among these."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from review_lsp.core.anchors.lines import keys, plain
from review_lsp.core.anchors.model import Neighbour
from review_lsp.core.changes.diff import diff

_SHORT = 1000  # lines: a file that is not much longer than the code sought is searched whole
_MARGIN = 60  # lines that are searched on each side of a match
_COPIES = 8  # a line that occurs more often than this is a poor hint
_FEW = 16  # files


class GainedLines:
    """A file with its old lines blanked out. Short old lines between added ones, such as a brace, are kept."""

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
        """The part that may hold the lines `sought`, with its line numbers. Its size is bounded by their count."""
        if len(self._keys) <= 3 * len(sought) + _SHORT:
            return self._whole, range(len(self._keys))
        places = [self._places[key] for key in set(sought) if key in self._places]
        distinctive = [lines for lines in places if len(lines) <= _COPIES] or [lines[:_COPIES] for lines in places]
        numbers: list[int] = []
        for line in sorted(line for lines in distinctive for line in lines):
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


class GainIndex:
    """Which files gained each line."""

    def __init__(self, neighbours: Sequence[Neighbour], earlier: "GainIndex | None" = None) -> None:
        """Results from `earlier` are reused for the files that have not changed."""
        self.neighbours = neighbours
        self.holders: dict[bytes, list[int]] = defaultdict(list)
        self._gains: dict[int, GainedLines] = {}
        self._gained: dict[str, tuple[Neighbour, tuple[bytes, ...]]] = {}
        for number, neighbour in enumerate(neighbours):
            known = earlier._gained.get(neighbour.path) if earlier else None
            if known is None or known[0] != neighbour:
                lines = set(plain(neighbour.now).split(b"\n")).difference(plain(neighbour.before).split(b"\n"))
                known = neighbour, tuple(set(keys(b"\n".join(lines))) - {b""})
            self._gained[neighbour.path] = known
            for key in known[1]:
                self.holders[key].append(number)

    def gains(self, number: int) -> GainedLines:
        if number not in self._gains:
            self._gains[number] = GainedLines(self.neighbours[number])
        return self._gains[number]


# One index for few files and one for many, so that a keystroke does not evict the index of the whole tree.
_latest = {False: GainIndex(()), True: GainIndex(())}


def gain_index(neighbours: Sequence[Neighbour]) -> GainIndex:
    """The index is reused for as long as the neighbours stay the same."""
    many = len(neighbours) > _FEW
    index = _latest[many]
    if index.neighbours is not neighbours and index.neighbours != neighbours:
        index = _latest[many] = GainIndex(neighbours, index)
    return index
