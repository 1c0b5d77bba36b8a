"""How alike two pieces of code are, in any language. Rare words count for more than common ones."""

import re
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import NamedTuple

from review_lsp.core.anchors.lines import LONGEST_LINE, Lines, words
from review_lsp.core.text import Span

_TOKEN = re.compile(rb"([\w\x80-\xff]+)|([-+*/%<>=!&|^?:~@#]+|\S)")  # a word or a sign
_PART = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[\x80-\xff]{1,6}")
_TRAILING_COMMENT = re.compile(rb"(?<=\S)[ \t]+(?://|#|/\*) [^\"\n]*$", re.MULTILINE)
_IGNORED_SIGNS = frozenset((b"", b")", b"]", b";"))

# Weights. For comparison, a word that occurs once in the file weighs about 1.
_SIGN = 0.25
_SEQUENCE = 0.2  # a word together with the token before or after it
_IN_COMMENT = 0.25
_UNKNOWN_RARITY = 0.4  # low, because a word that the old text lacks may just be a new name for an old one


class Terms(NamedTuple):
    """The words and signs of some code, each with its weight."""

    weights: dict[bytes, float]  # signs, and the parts of words
    total: float
    sequences: frozenset[tuple[bytes, bytes]] = frozenset()
    shape: bytes = b""  # the code without its words

    def shared(self, other: "Terms") -> tuple[float, float]:
        """The weight that the two have in common, as each of them weighs it."""
        mine = theirs = 0.0
        for term, weight in self.weights.items():
            if term in other.weights:
                mine += weight
                theirs += other.weights[term]
        return mine, theirs

    def inside(self, other: "Terms") -> float:
        """The share of this code that `other` has too."""
        return self.shared(other)[0] / self.total

    def without(self, other: "Terms") -> "Terms":
        rest = {term: weight for term, weight in self.weights.items() if term not in other.weights}
        return Terms(rest, sum(rest.values()) or 1.0)


class Likeness(NamedTuple):
    share: float  # from 0 to 1
    evidence: float  # the weight in common


def _likeness(old: Terms, new: Terms) -> Likeness:
    in_order = _SEQUENCE * len(old.sequences & new.sequences)
    mine, theirs = old.shared(new)
    mine, theirs = mine + in_order, theirs + in_order
    my_total, their_total = old.total + _SEQUENCE * len(old.sequences), new.total + _SEQUENCE * len(new.sequences)
    # Only adding or only removing words lowers the likeness less than replacing the same number does.
    share = 0.75 * (mine + theirs) / (my_total + their_total) + 0.25 * max(mine / my_total, theirs / their_total)
    if old.shape == new.shape:  # at most the names differ
        share += (1 - share) * min(0.05 * len(old.shape), 0.3)
    return Likeness(share, min(mine, theirs))


@lru_cache(maxsize=1 << 14)
def _parts(word: bytes) -> list[bytes]:
    """`parseHeaders` and `PARSED_HEADER` have the same parts."""
    parts = [part.lower() for part in _PART.findall(word)]
    return [(part.removesuffix(b"s") or part)[:5] for part in parts] or [word]


class Vocabulary:
    """Weighs words by how rare they are in the text that the comment was written on."""

    def __init__(self, origin: Lines) -> None:
        self._origin = origin
        self._words: dict[bytes, dict[bytes, float]] = {}
        self._terms = lru_cache(maxsize=1 << 13)(self._read)

    def line(self, lines: Lines, n: int) -> Terms:
        return self._terms(lines.raw[n][:LONGEST_LINE])

    def terms(self, lines: Lines, span: Span) -> Terms:
        return self._terms(b"\n".join([line[:LONGEST_LINE] for line in lines.raw[span.start : span.end]]))

    def _read(self, code: bytes) -> Terms:
        weights: dict[bytes, float] = {}
        code = code.replace(b"'", b'"')
        if comments := _TRAILING_COMMENT.findall(code):
            code = _TRAILING_COMMENT.sub(b"", code)
            for word in words(b" ".join(comments)):
                weights.update((part, _IN_COMMENT * weight) for part, weight in self._weigh(word).items())
        tokens = _TOKEN.findall(code)
        for word, sign in tokens:
            if word:
                weights.update(self._words.get(word) or self._weigh(word))
            elif sign not in _IGNORED_SIGNS:
                weights[sign] = _SIGN
        sequences = frozenset([(a or b, c or d) for (a, b), (c, d) in pairwise([(b"", b""), *tokens]) if a or c])
        return Terms(
            weights, sum(weights.values()) or 1.0, sequences, b"".join([sign or b"w" for word, sign in tokens])
        )

    def _weigh(self, word: bytes) -> dict[bytes, float]:
        count, size = self._origin.word_counts[word], max(len(self._origin), 100)
        rarity = log(1 + size / count) / log(1 + size) if count else _UNKNOWN_RARITY
        parts = _parts(word)
        weight = (0.4 + 0.6 * rarity) * min(0.45 + 0.15 * len(word), 1) * (0.7 + 0.3 * len(parts))
        self._words[word] = dict.fromkeys(parts, weight / len(parts))
        return self._words[word]


_vocabulary = lru_cache(maxsize=4)(Vocabulary)  # reused between keystrokes


class Comparison:
    """Likeness between lines of two texts. A line that starts a wrapped statement is also compared as a whole."""

    def __init__(self, old: Lines, new: Lines) -> None:
        self.old, self.new, self.vocabulary = old, new, _vocabulary(old)
        self._known: dict[tuple[int, int], Likeness] = {}

    def likeness(self, i: int, j: int) -> Likeness:
        if (i, j) not in self._known:
            self._known[i, j] = self._compare(i, j)
        return self._known[i, j]

    def _compare(self, i: int, j: int) -> Likeness:
        old, new, vocabulary = self.old, self.new, self.vocabulary
        share, evidence = alone = _likeness(vocabulary.line(old, i), vocabulary.line(new, j))
        if old.keys[i] == new.keys[j]:
            return Likeness(1, evidence)
        if old.is_closer(i) and new.is_closer(j) and old.is_bare_closer(i) != new.is_bare_closer(j):
            return Likeness(min(share, 0.3), evidence)
        if old.is_comment(i) != new.is_comment(j):  # squared: commented-out code still matches, but prose does not
            return Likeness(0.9 * share * share, evidence)
        if share < 0.1:
            return alone
        was, now = old.statement(i), new.statement(j)
        if was.end == i + 1 and now.end == j + 1:
            return alone
        whole = _likeness(vocabulary.terms(old, was), vocabulary.terms(new, now))
        starts_alike = old.keys[i][:3] == new.keys[j][:3]
        return max(alone, Likeness(whole.share * (1 if starts_alike else 0.9), whole.evidence))
