"""Maps the lines of an old text to the lines of a new text. Changed regions are matched only on demand.

In this package, `i` is a line of the old text, `j` is a line of the new text, and -1 means no line.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from review_lsp.core.anchors.blocks import intact_body, moved_runs, unique_pairs
from review_lsp.core.anchors.likeness import Comparison
from review_lsp.core.anchors.lines import LONGEST_LINE, Lines, words
from review_lsp.core.anchors.pairing import LIKELY, SURE, Pairing
from review_lsp.core.anchors.unchanged import Run, common_ends, gaps, reliable_runs
from review_lsp.core.text import Span

_LARGEST_REGION = 300  # old lines; there may be three times as many new ones
_NEARBY = 30  # lines
_DISTINCTIVE_LENGTH = 15  # characters that a unique line needs to be matched without scoring
_RARE = 6  # a word is rare if at most this many regions hold it
_FAR_REGIONS = 4

# The old text stays the same between keystrokes, and one new text is compared with several old ones.
_lines = lru_cache(maxsize=4)(Lines)


class Region(NamedTuple):
    """Old and new lines that lie between the same unchanged lines."""

    old: Span
    new: Span


class Alignment:
    """Results do not depend on the order of queries, because each region starts from the settled lines only.

    A line is settled if it was matched without scoring: it is unchanged, or it moved with its block.
    """

    def __init__(self, origin: bytes, now: bytes) -> None:
        self.old, self.new = _lines(origin), _lines(now)
        self.comparison = Comparison(self.old, self.new)
        self._to_new, self._to_old = [-1] * len(self.old), [-1] * len(self.new)
        runs = reliable_runs(self.old.keys, self.new.keys, common_ends(origin, now))
        self._gaps = [Region(*gap) for gap in gaps(runs)]
        self._settle(runs)
        self._news = [j for gap in self._gaps for j in range(*gap.new)]
        self._settle_the_obvious()
        self._regions = [region for gap in self._gaps for region in _cut(*gap)]
        self._pairings: dict[tuple[int, float], Pairing] = {}

    def _settle(self, runs: Iterable[Run]) -> None:
        for i, j, size in runs:
            self._to_new[i : i + size], self._to_old[j : j + size] = range(j, j + size), range(i, i + size)

    def _settle_the_obvious(self) -> None:
        """In the changed regions, settle the runs that moved, the blocks that are intact, and long unique lines."""
        olds = [i for gap in self._gaps for i in range(*gap.old)]
        unique = unique_pairs(self.old.keys, self.new.keys, olds, self._news)
        self._settle(moved_runs(self.old, self.new, unique, self._to_new, self._to_old))
        edges = [self.old.step(gap.old.start, -1) for gap in self._gaps if gap.old.start < gap.old.end]
        headings = [(i, self._to_new[i]) for i in edges if i >= 0 and self.is_settled(i)]
        # Raw lines are compared too: a heading that is repeated inside its own block differs by its indentation.
        for opener, place in sorted({*headings, *unique, *unique_pairs(self.old.raw, self.new.raw, olds, self._news)}):
            self._settle_body(opener, place)
        # A unique line that moved out of its region is left to scoring. If hundreds did, they are settled here,
        # because scoring looks at only a few regions at a time.
        self._settle(
            Run(i, j, 1)
            for i, j in unique
            if len(self.old.keys[i]) > _DISTINCTIVE_LENGTH and self._to_new[i] == self._to_old[j] == -1
            if len(unique) > _LARGEST_REGION or j in range(*self.gap(i).new)
        )

    def _settle_body(self, opener: int, place: int) -> None:
        first = self.old.step(opener, 1)
        if (
            first < len(self.old)
            and not self.is_settled(first)
            and (body := intact_body(self.old, self.new, opener, place))
        ):
            self._settle(Run(i, j, 1) for i, j in [(opener, place), *body] if self._to_new[i] == self._to_old[j] == -1)

    def is_settled(self, i: int) -> bool:
        return self._to_new[i] >= 0

    def to_new(self, i: int) -> int:
        """The new line that the old line `i` became, or -1."""
        if self._to_new[i] >= 0 or not self.old.keys[i] or not self._copies:
            return self._to_new[i]
        return self.pairing(i).to_new[i]

    def to_old(self, j: int, near: int) -> int:
        """The old line that became line `j`, or -1. Only the region of the old line `near` is matched for this."""
        return self._to_old[j] if self._to_old[j] >= 0 or self.is_settled(near) else self.pairing(near).to_old[j]

    def pairing(self, i: int) -> Pairing:
        """The pairs around the changed line `i`. Other regions are used only if its own gives no sure match."""
        index = bisect_right(self._regions, i, key=lambda region: region.old.start) - 1
        sure = self._solve(index, SURE)
        return sure if sure.to_new[i] >= 0 else self._solve(index, LIKELY)

    def gap(self, i: int) -> Region:
        """The changed lines around the changed line `i`, and the new lines that replace them."""
        return self._gaps[bisect_right(self._gaps, i, key=lambda gap: gap.old.start) - 1]

    def copies(self, j: int) -> list[int]:
        """The changed lines with the same text as line `j`."""
        return self._copies.get(self.new.keys[j], [])

    @cached_property
    def _copies(self) -> dict[bytes, list[int]]:
        copies = defaultdict(list)
        for j in self._news:
            if self._to_old[j] < 0 and self.new.keys[j]:
                copies[self.new.keys[j]].append(j)
        return copies

    def _solve(self, index: int, threshold: float) -> Pairing:
        if (index, threshold) not in self._pairings:
            pairing = Pairing(self.comparison, self._to_new, self._to_old)
            chosen = [index] if threshold == SURE else self._related(index)
            if threshold < SURE:
                for other in chosen:
                    pairing.adopt(self._solve(other, SURE))
            olds = [i for k in chosen for i in self.old.filled(self._regions[k].old) if pairing.to_new[i] < 0]
            news = [j for k in chosen for j in self.new.filled(self._regions[k].new) if pairing.to_old[j] < 0]
            pairing.solve(olds, news, threshold)
            self._pairings[index, threshold] = pairing
        return self._pairings[index, threshold]

    def _related(self, index: int) -> list[int]:
        """The regions to match together: this one, its neighbours, and those that gained the words that it lost."""
        was, sure = self._regions[index].old, self._solve(index, SURE)
        around = Span(was.start - _NEARBY, was.end + _NEARBY)
        near = [
            k
            for k in range(max(index - 3, 0), min(index + 4, len(self._regions)))
            if around.touches(self._regions[k].old)
        ]
        votes: Counter[int] = Counter()
        for i in self.old.filled(was):
            if sure.to_new[i] < 0:
                hits = Counter(
                    k for term in _terms(self.old, i) if len(ks := self._holders.get(term, ())) <= _RARE for k in ks
                )
                votes.update({k: count * count for k, count in hits.items() if k != index})
        far = sorted(votes, key=lambda k: (-votes[k], k))[:_FAR_REGIONS]
        chosen: list[int] = []
        size = 0
        for k in [index, *(k for k in far if votes[k] > 0.1 * votes[far[0]]), *near]:
            if k not in chosen and (size < 3 * _LARGEST_REGION or len(chosen) < 2):
                chosen.append(k)
                size += sum(span.end - span.start for span in self._regions[k])
        return sorted(chosen)

    @cached_property
    def _holders(self) -> dict[bytes, set[int]]:
        """The regions whose new lines hold each word or line."""
        holders = defaultdict(set)
        for index, region in enumerate(self._regions):
            for j in self.new.filled(region.new):
                if self._to_old[j] < 0:
                    for term in _terms(self.new, j):
                        holders[term].add(index)
        return holders


def _terms(lines: Lines, n: int) -> set[bytes]:
    return {lines.keys[n] + b"\n", *words(lines.raw[n][:LONGEST_LINE])}


def _cut(old: Span, new: Span) -> list[Region]:
    """Cut a huge gap into regions, so that the work for one line stays bounded."""
    count = max(old.end - old.start, (new.end - new.start) // 3) // _LARGEST_REGION + 1

    def piece(span: Span, k: int) -> Span:
        size = span.end - span.start
        return Span(span.start + size * k // count, span.start + size * (k + 1) // count)

    return [Region(piece(old, k), piece(new, k)) for k in range(count)]
