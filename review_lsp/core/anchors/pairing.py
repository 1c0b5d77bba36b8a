"""Pairs the old and new lines of changed regions, best score first.

A pair's score depends on the likeness of its two lines and on the pairs around it. So choosing a pair raises the
scores of its neighbours, and makes its new line unavailable to similar old lines.
"""

from collections import defaultdict
from heapq import heappop, heappush
from itertools import islice

from review_lsp.core.anchors.context import CONTEXT_LINES, Context, PairedLine, Partners
from review_lsp.core.anchors.likeness import Comparison
from review_lsp.core.text import Span

SURE = 0.85
LIKELY = 0.61

# The parts of a score.
_LIKENESS, _EVIDENCE, _IDENTITY = 0.5, 0.2, 0.05
_ABOVE, _BELOW, _BLOCK, _NEIGHBOURS = 0.2, 0.16, 0.12, 0.08

_FULL_EVIDENCE = 4.5
_ISOLATED = 0.08  # a pair with less support from its context than this is isolated
_EVIDENCE_IF_ISOLATED = 3.5  # the evidence that an isolated pair needs
_MIN_LIKENESS = 0.2
_INSIDE = 0.65  # a line was merged into another line that holds this share of it
_MERGE_REACH = 6  # lines
_CANDIDATES = 3
_COMMON = 24  # a word on more new lines than this is no hint


class Pairing:
    def __init__(self, comparison: Comparison, to_new: list[int], to_old: list[int]) -> None:
        self.to_new, self.to_old = Partners(to_new), Partners(to_old)
        self._comparison = comparison
        self._old, self._new, self._vocabulary = comparison.old, comparison.new, comparison.vocabulary
        self._context = Context(self._old, self._new, self.to_new)
        self._own_scores: dict[tuple[int, int], float] = {}

    def adopt(self, other: "Pairing") -> None:
        self.to_new.update(other.to_new)
        self.to_old.update(other.to_old)

    def solve(self, olds: list[int], news: list[int], threshold: float) -> None:
        """Pair as many of the lines `olds` with the lines `news` as score at least `threshold`."""
        old, new = self._old, self._new
        self._olds, self._news, self._threshold = set(olds), set(news), threshold
        self._queue: list[tuple[float, int, int]] = []
        if olds and news:
            self._old_closers = {old.parent(i): i for i in olds if old.is_closer(i)}
            self._new_closers = {new.parent(j): j for j in news if new.is_closer(j)}
            self._candidates = self._suggest(olds, news)
            for i in olds:
                if self._candidates[i] or old.is_closer(i) or not self._olds.issuperset(old.filled(Span(i - 2, i + 3))):
                    self._rescore(i)
        while self._queue:
            queued, i, j = heappop(self._queue)
            if i in self._olds and j in self._news:
                score = self._score(i, j, self._context.paired_lines(i, -1), self._context.paired_lines(i, 1))
                if score >= -queued:
                    self._take(i, j)
                else:
                    self._candidates[i][j] = 0
                    self._offer(i, j, score)
        if threshold < SURE:
            edited = [k for k, j in self.to_new.items() if old.keys[k] != new.keys[j]]
            for i in sorted(self._olds & {i for k in edited for i in range(k - _MERGE_REACH, k + _MERGE_REACH + 1)}):
                self._find_merged(i)

    def _suggest(self, olds: list[int], news: list[int]) -> dict[int, dict[int, float]]:
        """For each old line, the new lines with its text or its rarer words, each with its score in the queue."""
        wanted = {i: self._old.words(i) for i in olds}
        holders: dict[bytes, list[int]] = {word: [] for some in wanted.values() for word in some}
        copies: dict[bytes, list[int]] = defaultdict(list)
        for j in news:
            copies[self._new.keys[j]].append(j)
            for word in holders.keys() & self._new.words(j):
                holders[word].append(j)
        candidates = {}
        for i in olds:
            votes: dict[int, float] = defaultdict(float)
            for word in dict.fromkeys(wanted[i]):
                if len(holding := holders[word]) <= _COMMON:
                    for j in holding:
                        votes[j] += min(len(word), 8) / (len(holding) + 3)
            best = sorted(votes, key=votes.__getitem__, reverse=True)[:_CANDIDATES]
            close = [j for j in best if votes[j] >= 0.6 * votes[best[0]]]
            same = copies.get(self._old.keys[i], [])
            candidates[i] = {j: 0.0 for j in close + (same if len(same) <= _COMMON else []) if self._own_score(i, j)}
        return candidates

    def _rescore(self, i: int) -> None:
        """Score the candidates of line `i`, and the lines that the pairs around it now point to."""
        above, below = self._context.paired_lines(i, -1), self._context.paired_lines(i, 1)
        pointed = [above[0].to_new + n for n in range(1, 5)] if above and above[0].distance <= 4 else []
        pointed += [below[0].to_new - n for n in range(1, 5)] if below and below[0].distance <= 4 else []
        if self._old.is_closer(i) and (opener := self._old.parent(i)) >= 0:
            pointed.append(self._new_closers.get(self.to_new[opener], -1))
        candidates = self._candidates[i]
        for j in pointed:
            if j in self._news and j not in candidates and self._own_score(i, j):
                candidates[j] = 0
        for j in candidates:
            if j in self._news:
                self._offer(i, j, self._score(i, j, above, below))

    def _offer(self, i: int, j: int, score: float) -> None:
        if score > self._candidates[i][j]:
            self._candidates[i][j] = score
            heappush(self._queue, (-score, i, j))

    def _score(self, i: int, j: int, above: list[PairedLine], below: list[PairedLine]) -> float:
        """The pair's whole score, or 0 if it is below the threshold."""
        context, own_score = self._context, self._own_score(i, j)
        around = _ABOVE * context.support(above, -1, j) + _BELOW * context.support(below, 1, j)
        if own_score + around + 1.5 * (_BLOCK + _NEIGHBOURS) < self._threshold:
            return 0
        around += _BLOCK * context.same_block(i, j) + _NEIGHBOURS * self._neighbour_likeness(i, j)
        if around < _ISOLATED and self._comparison.likeness(i, j).evidence < _EVIDENCE_IF_ISOLATED:
            return 0
        return own_score + around if own_score + around >= self._threshold else 0

    def _own_score(self, i: int, j: int) -> float:
        """The score of a pair without its context. It is 0 if the lines differ too much for any context to help."""
        if (i, j) not in self._own_scores:
            share, evidence = self._comparison.likeness(i, j)
            own_score = share * (_LIKENESS + _EVIDENCE * min(evidence / _FULL_EVIDENCE, 1))
            if self._old.keys[i] == self._new.keys[j]:
                own_score += _IDENTITY
            self._own_scores[i, j] = own_score if share >= _MIN_LIKENESS else 0
        return self._own_scores[i, j]

    def _neighbour_likeness(self, i: int, j: int) -> float:
        """How alike the unpaired neighbours are. This finds the first pair in a block that was moved and edited."""
        total = 0.0
        for direction in (-1, 1):
            k = self._old.step(i, direction)
            if k in self._olds and (n := self._new.step(j, direction)) in self._news:
                total += self._own_scores.get((k, n), 0)
        return total

    def _take(self, i: int, j: int) -> None:
        self._pair(i, j)
        if self._old.keys[i] != self._new.keys[j]:
            self._rewrap(self._old.statement(i), self._new.statement(j))
        for direction in (-1, 1):
            for k in islice(filter(self._olds.__contains__, range(i, i + direction * CONTEXT_LINES, direction)), 2):
                self._rescore(k)
        if self._old_closers.get(i) in self._olds:
            self._rescore(self._old_closers[i])

    def _pair(self, i: int, j: int) -> None:
        self.to_new[i] = j
        if self.to_old[j] < 0:
            self.to_old[j] = i
        self._olds.discard(i)
        self._news.discard(j)

    def _rewrap(self, was: Span, now: Span) -> None:
        """Pair the later lines of a statement with the lines that now hold their words. Several may share one."""
        old, new, at = self._old, self._new, now.start
        places = [j for j in new.filled(now) if j in self._news or was.start <= self.to_old[j] < was.end]
        for i in filter(self._olds.__contains__, range(was.start + 1, was.end)):
            terms = self._vocabulary.line(old, i)
            fits = {j: terms.inside(self._vocabulary.line(new, j)) for j in places}
            ranks = {j: (old.keys[i] == new.keys[j] and j in self._news, fits[j], j >= at, -j) for j in places}
            best = max(places, key=ranks.__getitem__)
            if ranks[best][0] or fits[best] >= _INSIDE:
                at = best
                self._pair(i, best)
            elif old.is_bare_closer(i):
                self._pair(i, places[-1] if i == was.end - 1 else at)

    def _find_merged(self, i: int) -> None:
        """Pair a leftover line with a nearby line that gained its words, as when two lines were merged."""
        old, new, vocabulary = self._old, self._new, self._vocabulary
        fits = []
        for k in range(max(i - _MERGE_REACH, 0), min(i + _MERGE_REACH + 1, len(old))):
            j = self.to_new[k]
            if j >= 0 and old.keys[k] != new.keys[j] and old.is_comment(i) == new.is_comment(j):
                terms, whole = vocabulary.line(old, i), vocabulary.line(new, j)
                gained = terms.shared(whole.without(vocabulary.line(old, k)))[0]
                if k < i < old.statement(k).end and gained > 0.3:  # it was part of that statement already
                    fits.append((terms.inside(whole) + 0.3 - 0.02 * (i - k), j))
                elif gained >= max(0.3 * terms.total, 0.6):
                    fits.append((terms.inside(whole) + 0.06 - 0.03 * abs(i - k), j))
        if fits and max(fits)[0] >= _INSIDE:
            self._pair(i, max(fits)[1])
