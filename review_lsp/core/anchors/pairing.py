"""Pair the old and new lines of changed regions, all together and the surest first.

A pair scores for its own likeness and for the pairs around it. So each one that is taken lends support to its
neighbours, and takes its new line away from every look-alike.
"""

from collections import defaultdict
from heapq import heappop, heappush

from review_lsp.core.anchors.likeness import Vocabulary, likeness
from review_lsp.core.anchors.lines import Lines
from review_lsp.core.text import Span

SURE = 0.85
LIKELY = 0.62

_LIKENESS, _EVIDENCE, _IDENTITY = 0.5, 0.2, 0.05  # what a pair can earn by itself
_ABOVE, _BELOW, _BLOCK = 0.2, 0.16, 0.12  # and from the pairs around it
_ECHO = 0.08  # and from neighbours that are alike too, though not paired yet
_AMPLE_EVIDENCE = 3.0
_LEAST_LIKENESS = 0.2
_SIGHT = 25  # lines
_CANDIDATES = 6
_COMMON = 24  # a term on more new lines than this suggests none of them


class Pairs(dict[int, int]):
    """Pairs on top of those that were settled before. A line without a partner gives -1."""

    def __init__(self, settled: list[int]) -> None:
        self._settled = settled

    def __missing__(self, line: int) -> int:
        return self._settled[line]


class Pairing:
    def __init__(self, old: Lines, new: Lines, vocabulary: Vocabulary, image: list[int], source: list[int]) -> None:
        self.old, self.new, self.vocabulary = old, new, vocabulary
        self.image, self.source = Pairs(image), Pairs(source)
        self._olds: set[int] = set()
        self._news: set[int] = set()
        self._merits: dict[tuple[int, int], float] = {}
        self._candidates: dict[int, dict[int, float]] = defaultdict(dict)  # the best score queued for each
        self._queue: list[tuple[float, int, int]] = []
        self._threshold = SURE
        self._closers: dict[int, int] = {}  # by the line that each closes
        self._new_closers: dict[int, int] = {}

    def adopt(self, other: "Pairing") -> None:
        self.image.update(other.image)
        self.source.update(other.source)

    def solve(self, olds: list[int], news: list[int], threshold: float) -> "Pairing":
        self._olds, self._news, self._threshold = set(olds), set(news), threshold
        if not olds or not news:
            return self
        self._suggest(olds, news)
        self._closers = {self.old.parent(i): i for i in olds if self.old.is_closer(i)}
        self._new_closers = {self.new.parent(j): j for j in news if self.new.is_closer(j)}
        for i in olds:
            self._rescore(i)
        while self._queue:
            queued, i, j = heappop(self._queue)
            if i in self._olds and j in self._news:
                score = self._score(i, j, self._marks(i, -1), self._marks(i, 1))
                if score >= -queued:
                    self._take(i, j)
                else:
                    self._candidates[i][j] = 0
                    self._offer(i, j, score)
        if threshold < SURE:
            self._find_merged()
        return self

    def _suggest(self, olds: list[int], news: list[int]) -> None:
        """Give each old line the new lines with the same text, and those that share the most with it."""
        holders: dict[bytes, list[int]] = defaultdict(list)
        copies: dict[bytes, list[int]] = defaultdict(list)
        for j in news:
            copies[self.new.keys[j]].append(j)
            for term in self.vocabulary.line(self.new, j).weights:
                holders[term].append(j)
        for i in olds:
            votes: dict[int, float] = defaultdict(float)
            for term, weight in self.vocabulary.line(self.old, i).weights.items():
                if len(holding := holders.get(term, ())) <= _COMMON:
                    for j in holding:
                        votes[j] += weight
            same = copies.get(self.old.keys[i], [])
            best = sorted(votes, key=votes.__getitem__, reverse=True)[:_CANDIDATES]
            self._candidates[i] = {j: 0 for j in best + (same if len(same) <= _COMMON else []) if self._merit(i, j)}

    def _rescore(self, i: int) -> None:
        above, below = self._marks(i, -1), self._marks(i, 1)
        candidates = self._candidates[i]
        for marks, direction in ((above, 1), (below, -1)):
            if marks and marks[0][0] <= 4:
                for j in range(marks[0][1] + direction, marks[0][1] + 7 * direction, direction):
                    if j in self._news and j not in candidates and self._merit(i, j):
                        candidates[j] = 0
        if self.old.is_closer(i) and (opener := self.old.parent(i)) >= 0:
            closer = self._new_closers.get(self.image[opener])
            if closer is not None and self._merit(i, closer):
                candidates.setdefault(closer, 0)
        for j in candidates:
            if j in self._news:
                self._offer(i, j, self._score(i, j, above, below))

    def _offer(self, i: int, j: int, score: float) -> None:
        if score >= self._threshold and score > self._candidates[i][j]:
            self._candidates[i][j] = score
            heappush(self._queue, (-score, i, j))

    def _take(self, i: int, j: int) -> None:
        self._pair(i, j)
        was, now = self.old.statement(i), self.new.statement(j)
        if self.old.keys[i] != self.new.keys[j] and (was.end > i + 1 or now.end > j + 1):
            self._rewrap(was, now)
        for direction in (-1, 1):
            near = [k for k in range(i + direction, i + direction * _SIGHT, direction) if k in self._olds]
            for k in near[:3]:
                self._rescore(k)
        if self._closers.get(i) in self._olds:
            self._rescore(self._closers[i])

    def _pair(self, i: int, j: int) -> None:
        self.image[i] = j
        if self.source[j] < 0:
            self.source[j] = i
        self._olds.discard(i)
        self._news.discard(j)

    def _rewrap(self, was: Span, now: Span) -> None:
        """Send each further line of a statement to the line that holds its words now, which it may share."""
        at = now.start
        places = [j for j in self.new.filled(now) if j in self._news or was.start <= self.source[j] < was.end]
        for i in range(was.start + 1, was.end):
            if i in self._olds:
                terms = self.vocabulary.line(self.old, i)
                fits = {j: terms.inside(self.vocabulary.line(self.new, j)) for j in places}
                best = max(
                    places,
                    key=lambda j: (self.old.keys[i] == self.new.keys[j] and j in self._news, fits[j], j >= at, -j),
                )
                if not terms.weights:  # only a closing bracket
                    self._pair(i, places[-1] if i == was.end - 1 else at)
                elif fits[best] >= 0.6:
                    self._pair(i, at := best)

    def _find_merged(self) -> None:
        """A line left over may have become part of a line nearby, whose own partner does not account for it."""
        for i in sorted(self._olds):
            terms, best = self.vocabulary.line(self.old, i), (0.0, -1)
            for k in range(max(i - 6, 0), min(i + 7, len(self.old))):
                j = self.image[k]
                if j >= 0 and self.old.keys[k] != self.new.keys[j] and self.old.is_remark(i) == self.new.is_remark(j):
                    whole = self.vocabulary.line(self.new, j)
                    gained = whole.without(self.vocabulary.line(self.old, k))
                    if terms.shared(gained)[0] >= max(0.3 * terms.total, 0.6):
                        best = max(best, (terms.inside(whole), j))
            if best[0] >= 0.55:
                self._pair(i, best[1])

    def _merit(self, i: int, j: int) -> float:
        """What a pair earns by itself: 0 if nothing around it could make up for how unlike its lines are."""
        if (i, j) not in self._merits:
            old, new, vocabulary = self.old, self.new, self.vocabulary
            same = old.keys[i] == new.keys[j]
            share, evidence = likeness(vocabulary.line(old, i), vocabulary.line(new, j))
            if same:
                share = 1
            elif old.is_remark(i) != new.is_remark(j):
                share *= share * 0.9
            elif evidence:
                was, now = old.statement(i), new.statement(j)
                if was.end > i + 1 or now.end > j + 1:
                    whole = likeness(vocabulary.terms(old, was), vocabulary.terms(new, now))
                    starts_alike = old.keys[i][:3] == new.keys[j][:3]
                    share, evidence = max(
                        (share, evidence), (whole.share * (1 if starts_alike else 0.9), whole.evidence)
                    )
            merit = share * (_LIKENESS + _EVIDENCE * min(evidence / _AMPLE_EVIDENCE, 1)) + _IDENTITY * same
            self._merits[i, j] = merit if share >= _LEAST_LIKENESS else 0
        return self._merits[i, j]

    def _marks(self, i: int, direction: int) -> list[tuple[int, int, float]]:
        """The nearest paired lines on one side: how far each is, where it went, and how firmly it holds line `i`."""
        keys, marks = self.old.keys, []
        distance, hold = 0, 1.0
        for k in range(i + direction, i + direction * _SIGHT, direction):
            if not 0 <= k < len(keys):
                marks.append((distance + 1, -1 if k < 0 else len(self.new), hold))
                break
            if not keys[k]:
                hold = min(hold, 0.75)
                continue
            distance += 1
            if (j := self.image[k]) >= 0:
                marks.append((distance, j, hold))
                if len(marks) == 3:
                    break
                hold *= 0.8
        return marks

    def _score(self, i: int, j: int, above: list[tuple[int, int, float]], below: list[tuple[int, int, float]]) -> float:
        score = self._merit(i, j) + _ABOVE * self._support(above, j, 1) + _BELOW * self._support(below, j, -1)
        return score + _BLOCK * self._same_block(i, j) + _ECHO * self._echo(i, j)

    def _support(self, marks: list[tuple[int, int, float]], j: int, direction: int) -> float:
        best = 0.0
        for was, mark, hold in marks:
            now = (j - mark) * direction
            if now <= 0:  # they changed places
                now, hold = 1 - now, hold * 0.5
            elif now < _SIGHT:
                now -= self.new.keys[min(j, mark) + 1 : max(j, mark)].count(b"")
            best = max(best, hold / (1 + 0.12 * (min(was, now) - 1) + 0.12 * abs(was - now)))
        return best

    def _same_block(self, i: int, j: int) -> float:
        was, now = self.old.parent(i), self.new.parent(j)
        if was < 0:
            return 0.6 * (now < 0)
        if self.old.is_closer(i):  # it belongs to the line that it closes, wherever that went
            return 1.5 if now >= 0 and self.image[was] == now else -1.5
        if now >= 0 and self.image[was] == now:
            return 1 if i - was < 2 * _SIGHT else 0.6
        for _ in range(3):
            if self.image[was] >= 0 or self.old.parent(was) < 0:
                break
            was = self.old.parent(was)
        while now > self.image[was] >= 0:
            now = self.new.parent(now)
        return 0.6 if now >= 0 and now == self.image[was] and i - was < 2 * _SIGHT else 0

    def _echo(self, i: int, j: int) -> float:
        """Lets a block that was both moved and edited start from nothing."""
        echo = 0.0
        for direction in (-1, 1):
            k, n = self.old.step(i, direction), self.new.step(j, direction)
            if k in self._olds and n in self._news:
                echo += self._merits.get((k, n), 0)
        return echo
