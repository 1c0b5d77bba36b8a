"""How well a pair of lines agrees with the pairs that are known already."""

from typing import NamedTuple

from review_lsp.core.anchors.lines import Lines

CONTEXT_LINES = 25  # how many lines are searched for a paired line

_DECAY = 0.12  # for each line in between
_ACROSS_A_BLANK = 0.75
_NOT_THE_NEAREST = 0.8
_OUT_OF_ORDER = 0.5
_BLOCK_EDGE = 1.5  # the first and last lines of a block are stronger evidence than the lines inside


class Partners(dict[int, int]):
    """Each line's partner in the other text, or -1. Lines that are not set here fall back to the settled ones."""

    def __init__(self, settled: list[int]) -> None:
        self._settled = settled

    def __missing__(self, line: int) -> int:
        return self._settled[line]


class PairedLine(NamedTuple):
    """A paired line near an old one."""

    distance: int
    to_new: int
    weight: float  # how much it says about where the old line went, from 0 to 1


class Context:
    def __init__(self, old: Lines, new: Lines, to_new: Partners) -> None:
        self._old, self._new, self._to_new = old, new, to_new

    def paired_lines(self, i: int, direction: int) -> list[PairedLine]:
        """The nearest paired lines above (-1) or below (1) line `i`. The ends of the texts count as paired."""
        keys, paired_lines = self._old.keys, []
        distance, weight = 0, 1.0
        for k in range(i + direction, i + direction * CONTEXT_LINES, direction):
            if not 0 <= k < len(keys):
                paired_lines.append(PairedLine(distance + 1, -1 if k < 0 else len(self._new), weight))
                break
            if not keys[k]:
                weight = min(weight, _ACROSS_A_BLANK)
                continue
            distance += 1
            if (j := self._to_new[k]) >= 0:
                paired_lines.append(PairedLine(distance, j, weight))
                if len(paired_lines) == 3:
                    break
                weight *= _NOT_THE_NEAREST
        return paired_lines

    def support(self, paired_lines: list[PairedLine], direction: int, j: int) -> float:
        """From 0 to 1: how close line `j` is to where the paired lines on that side would put it."""
        best = 0.0
        for was, to_new, weight in paired_lines:
            if weight <= best:
                break
            now = (to_new - j) * direction
            if now <= 0:
                now, weight = 1 - now, weight * _OUT_OF_ORDER
            elif 1 < now < CONTEXT_LINES:
                now -= self._new.keys[min(j, to_new) + 1 : max(j, to_new)].count(b"")
            best = max(best, weight / (1 + _DECAY * (max(was, now) - 1)))
        return best

    def same_block(self, i: int, j: int) -> float:
        """How surely the two lines open, close or lie in the same block. Negative if they close different ones."""
        old, new, to_new = self._old, self._new, self._to_new
        was, now = old.parent(i), new.parent(j)
        if old.is_bare_closer(i) and was >= 0:
            return _BLOCK_EDGE if to_new[was] == now >= 0 else -_BLOCK_EDGE
        child = old.step(i, 1)
        if child < len(old) and to_new[child] > j and old.parent(child) == i and new.parent(to_new[child]) == j:
            return _BLOCK_EDGE
        if was < 0:
            return 0.6 if now < 0 else 0
        if to_new[was] == now >= 0:
            return 1 if i - was < 2 * CONTEXT_LINES else 0.6
        while to_new[was] < 0 <= old.parent(was):
            was = old.parent(was)
        while now > to_new[was] >= 0:
            now = new.parent(now)
        return 0.7 if to_new[was] == now >= 0 and i - was < 2 * CONTEXT_LINES else 0
