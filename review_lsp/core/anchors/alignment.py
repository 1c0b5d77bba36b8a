"""Which line of the new text each line of the old one became, worked out only where someone asks."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from review_lsp.core.anchors.blocks import intact_body, moved_runs, unique_pairs
from review_lsp.core.anchors.likeness import Comparison
from review_lsp.core.anchors.lines import LONGEST_LINE, Lines, words
from review_lsp.core.anchors.pairing import LIKELY, SURE, Pairing
from review_lsp.core.anchors.unchanged import Run, common_ends, firm_runs, gaps
from review_lsp.core.text import Span

_LARGEST_REGION = 300  # old lines; there may be three times as many new ones
_NEARBY = 30  # lines
_TELLING = 15  # characters
_RARE = 6  # regions that hold a word
_FAR_REGIONS = 4

# One origin meets a new text at every keystroke, and one new text meets several origins.
_lines = lru_cache(maxsize=8)(Lines)


class Region(NamedTuple):
    """Old and new lines that lie between the same unchanged lines."""

    old: Span
    new: Span


class Alignment:
    """No answer depends on what was asked before it: every region is solved from the unchanged lines alone."""

    def __init__(self, origin: bytes, now: bytes) -> None:
        self.old, self.new = _lines(origin), _lines(now)
        self.comparison = Comparison(self.old, self.new)
        self._image, self._source = [-1] * len(self.old), [-1] * len(self.new)
        runs = firm_runs(self.old.keys, self.new.keys, common_ends(origin, now))
        self._gaps = [Region(*gap) for gap in gaps(runs)]
        self._settle(runs)
        self._news = [j for gap in self._gaps for j in range(*gap.new)]
        self._settle_the_obvious()
        self._regions = [region for gap in self._gaps for region in _cut(*gap)]
        self._pairings: dict[tuple[int, float], Pairing] = {}

    def _settle(self, runs: Iterable[Run]) -> None:
        for i, j, size in runs:
            self._image[i : i + size], self._source[j : j + size] = range(j, j + size), range(i, i + size)

    def _settle_the_obvious(self) -> None:
        """Within the gaps: moved runs, whole blocks, and long lines that are unique."""
        olds = [i for gap in self._gaps for i in range(*gap.old)]
        unique = unique_pairs(self.old.keys, self.new.keys, olds, self._news)
        self._settle(moved_runs(self.old, self.new, unique, self._image, self._source))
        edges = [self.old.step(gap.old.start, -1) for gap in self._gaps if gap.old.start < gap.old.end]
        headings = [(i, self._image[i]) for i in edges if i >= 0 and self.is_settled(i)]
        # A heading that is nested in its own block is still unique by its indentation.
        for opener, place in sorted({*headings, *unique, *unique_pairs(self.old.raw, self.new.raw, olds, self._news)}):
            self._settle_body(opener, place)
        # One that left its gap is scored, unless hundreds did: scoring sees only a few regions at a time.
        self._settle(
            Run(i, j, 1)
            for i, j in unique
            if len(self.old.keys[i]) > _TELLING and self._image[i] == self._source[j] == -1
            if len(unique) > _LARGEST_REGION or j in range(*self.gap(i).new)
        )

    def _settle_body(self, opener: int, place: int) -> None:
        first = self.old.step(opener, 1)
        if (
            first < len(self.old)
            and not self.is_settled(first)
            and (body := intact_body(self.old, self.new, opener, place))
        ):
            self._settle(Run(i, j, 1) for i, j in [(opener, place), *body] if self._image[i] == self._source[j] == -1)

    def is_settled(self, i: int) -> bool:
        return self._image[i] >= 0

    def image(self, i: int) -> int:
        """The line that line `i` became, or -1."""
        if self._image[i] >= 0 or not self.old.keys[i] or not self._copies:
            return self._image[i]
        return self.pairing(i).image[i]

    def source(self, j: int, near: int) -> int:
        """The line that became line `j`, or -1, as far as it is known around the old line `near`."""
        return self._source[j] if self._source[j] >= 0 or self.is_settled(near) else self.pairing(near).source[j]

    def pairing(self, i: int) -> Pairing:
        """The pairs around the changed line `i`. Only if its own region leaves doubt do others come into it."""
        index = bisect_right(self._regions, i, key=lambda region: region.old.start) - 1
        sure = self._solve(index, SURE)
        return sure if sure.image[i] >= 0 else self._solve(index, LIKELY)

    def gap(self, i: int) -> Region:
        """The changed lines around the changed line `i`, and what stands in their place."""
        return self._gaps[bisect_right(self._gaps, i, key=lambda gap: gap.old.start) - 1]

    def copies(self, j: int) -> list[int]:
        """The changed lines with the same text as line `j`."""
        return self._copies.get(self.new.keys[j], [])

    @cached_property
    def _copies(self) -> dict[bytes, list[int]]:
        copies = defaultdict(list)
        for j in self._news:
            if self._source[j] < 0 and self.new.keys[j]:
                copies[self.new.keys[j]].append(j)
        return copies

    def _solve(self, index: int, threshold: float) -> Pairing:
        if (index, threshold) not in self._pairings:
            pairing = Pairing(self.comparison, self._image, self._source)
            chosen = [index] if threshold == SURE else self._related(index)
            if threshold < SURE:
                for other in chosen:
                    pairing.adopt(self._solve(other, SURE))
            olds = [i for k in chosen for i in self.old.filled(self._regions[k].old) if pairing.image[i] < 0]
            news = [j for k in chosen for j in self.new.filled(self._regions[k].new) if pairing.source[j] < 0]
            pairing.solve(olds, news, threshold)
            self._pairings[index, threshold] = pairing
        return self._pairings[index, threshold]

    def _related(self, index: int) -> list[int]:
        """A region, those next to it, and those that gained the words which it lost."""
        was, sure = self._regions[index].old, self._solve(index, SURE)
        around = Span(was.start - _NEARBY, was.end + _NEARBY)
        near = [
            k
            for k in range(max(index - 3, 0), min(index + 4, len(self._regions)))
            if around.touches(self._regions[k].old)
        ]
        votes: Counter[int] = Counter()
        for i in self.old.filled(was):
            if sure.image[i] < 0:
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
                if self._source[j] < 0:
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
