"""How alike two pieces of code are, in any language. Rare words count for more than common ones."""

import re
from functools import lru_cache
from math import log
from typing import NamedTuple

from review_lsp.core.anchors.lines import LONGEST_LINE, Lines, words
from review_lsp.core.text import Span

_PART = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[\x80-\xff]{1,6}")
_SIGN = re.compile(rb"[-+*/%<>=!&|^?:~@#]+|[(\[{}\".,]")
_WORD = re.compile(rb"[\w\x80-\xff]+")
_SIGN_WEIGHT = 0.15
_NEW_WORD_WEIGHT = 0.7  # rare, but quite possibly an old word renamed


class Terms(NamedTuple):
    """The parts of the words of some code and its signs, each with its weight."""

    weights: dict[bytes, float]
    total: float
    shape: bytes  # the code without its words

    def shared(self, other: "Terms") -> tuple[float, float]:
        """The weight that the two have in common, as each of them weighs it."""
        mine = theirs = 0.0
        for term in self.weights.keys() & other.weights.keys():
            mine += self.weights[term]
            theirs += other.weights[term]
        # Sets have no fixed order, and the last digits of a sum must not settle a tie.
        return round(mine, 6), round(theirs, 6)

    def inside(self, other: "Terms") -> float:
        """The share of this code that `other` has too."""
        return self.shared(other)[0] / self.total

    def without(self, other: "Terms") -> "Terms":
        rest = {term: weight for term, weight in self.weights.items() if term not in other.weights}
        return Terms(rest, sum(rest.values()) or 1.0, b"")


class Likeness(NamedTuple):
    share: float  # from 0 to 1
    evidence: float  # the weight in common: about 1 for each rare word


def likeness(old: Terms, new: Terms) -> Likeness:
    mine, theirs = old.shared(new)
    share = (mine + theirs) / (old.total + new.total)
    # Code that only gained or only lost something is more alike than code that had as much replaced.
    share = 0.75 * share + 0.25 * max(mine / old.total, theirs / new.total)
    if old.shape == new.shape:
        share += (1 - share) * min(0.04 * len(old.shape), 0.3)
    return Likeness(share, min(mine, theirs))


@lru_cache(maxsize=1 << 14)
def _parts(word: bytes) -> tuple[bytes, ...]:
    """`parseHeaders` and `PARSED_HEADER` have the same parts."""
    return tuple(
        part.lower()[:5] if len(part) > 5 else part.lower().removesuffix(b"s") or part for part in _PART.findall(word)
    )


class Vocabulary:
    """Weighs words by how rare they are in the text that the comment was written on."""

    def __init__(self, origin: Lines) -> None:
        self._origin = origin
        self._words: dict[bytes, list[tuple[bytes, float]]] = {}
        self._terms: dict[tuple[Lines, int, int], Terms] = {}

    def line(self, lines: Lines, n: int) -> Terms:
        return self._terms.get((lines, n, n + 1)) or self.terms(lines, Span(n, n + 1))

    def terms(self, lines: Lines, span: Span) -> Terms:
        if (lines, *span) not in self._terms:
            code = b" ".join(line[:LONGEST_LINE] for line in lines.raw[span.start : span.end]).replace(b"'", b'"')
            weights = dict.fromkeys(_SIGN.findall(code), _SIGN_WEIGHT)
            for word in words(code):
                weights.update(self._words.get(word) or self._weigh(word))
            shape = b"".join(_WORD.sub(b"w", code).split())
            self._terms[lines, span.start, span.end] = Terms(weights, sum(weights.values()) or 1.0, shape)
        return self._terms[lines, span.start, span.end]

    def _weigh(self, word: bytes) -> list[tuple[bytes, float]]:
        count, size = self._origin.word_counts[word], max(len(self._origin), 100)
        rarity = log(1 + size / count) / log(1 + size) if count else _NEW_WORD_WEIGHT
        parts = _parts(word) or (word,)
        weight = rarity * min(0.45 + 0.15 * len(word), 1) * (0.7 + 0.3 * len(parts))
        self._words[word] = [(part, weight / len(parts)) for part in parts]
        return self._words[word]
