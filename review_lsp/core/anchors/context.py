"""How well a pair of lines agrees with the pairs that are known already."""

from typing import NamedTuple

from review_lsp.core.anchors.lines import Lines

SIGHT = 25  # lines

_DECAY = 0.12  # for each line in between
_ACROSS_A_BLANK = 0.75
_NOT_THE_NEAREST = 0.8
_OUT_OF_ORDER = 0.5
_BOUND = 1.5  # the ends of a block belong to it more firmly than the lines inside


class Partners(dict[int, int]):
    """Each line's partner in the other text, or -1, on top of those that were settled before."""

    def __init__(self, settled: list[int]) -> None:
        self._settled = settled

    def __missing__(self, line: int) -> int:
        return self._settled[line]


class Mark(NamedTuple):
    """A paired line near an old one."""

    distance: int
    image: int
    hold: float  # how strongly it draws the old line along, from 0 to 1


class Context:
    def __init__(self, old: Lines, new: Lines, image: Partners) -> None:
        self._old, self._new, self._image = old, new, image

    def marks(self, i: int, direction: int) -> list[Mark]:
        """The nearest paired lines above (-1) or below (1) line `i`. The ends of the texts count as paired."""
        keys, marks = self._old.keys, []
        distance, hold = 0, 1.0
        for k in range(i + direction, i + direction * SIGHT, direction):
            if not 0 <= k < len(keys):
                marks.append(Mark(distance + 1, -1 if k < 0 else len(self._new), hold))
                break
            if not keys[k]:
                hold = min(hold, _ACROSS_A_BLANK)
                continue
            distance += 1
            if (j := self._image[k]) >= 0:
                marks.append(Mark(distance, j, hold))
                if len(marks) == 3:
                    break
                hold *= _NOT_THE_NEAREST
        return marks

    def support(self, marks: list[Mark], direction: int, j: int) -> float:
        """From 0 to 1: how nearly line `j` lies where the marks on that side would put it."""
        best = 0.0
        for was, image, hold in marks:
            if hold <= best:
                break
            now = (image - j) * direction
            if now <= 0:
                now, hold = 1 - now, hold * _OUT_OF_ORDER
            elif 1 < now < SIGHT:
                now -= self._new.keys[min(j, image) + 1 : max(j, image)].count(b"")
            best = max(best, hold / (1 + _DECAY * (max(was, now) - 1)))
        return best

    def same_block(self, i: int, j: int) -> float:
        """How surely the two lines open, close or lie in the same block. Negative if they close different ones."""
        old, new, image = self._old, self._new, self._image
        was, now = old.parent(i), new.parent(j)
        if old.is_bare_closer(i) and was >= 0:
            return _BOUND if image[was] == now >= 0 else -_BOUND
        child = old.step(i, 1)
        if child < len(old) and image[child] > j and old.parent(child) == i and new.parent(image[child]) == j:
            return _BOUND
        if was < 0:
            return 0.6 * (now < 0)
        if image[was] == now >= 0:
            return 1 if i - was < 2 * SIGHT else 0.6
        while image[was] < 0 <= old.parent(was):
            was = old.parent(was)
        while now > image[was] >= 0:
            now = new.parent(now)
        return 0.7 if image[was] == now >= 0 and i - was < 2 * SIGHT else 0
