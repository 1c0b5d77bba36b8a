"""Pairing the statements of two texts, and the tokens of two statements."""

from collections.abc import Hashable, Iterator, Sequence

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

SIMILAR = 0.5
_REACH = 40  # how far from the diagonal a statement's partner is looked for


def differing(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    numbers: dict[Hashable, bytes] = {}

    def spelled(items: Sequence[Hashable]) -> bytes:
        return b"".join([numbers.setdefault(item, b"%d\n" % len(numbers)) for item in items])

    return diff(spelled(old), spelled(new))


def similarity(old: Sequence[str], new: Sequence[str]) -> float:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(old, new)


def matching(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[tuple[Span, Span, bool]]:
    """Runs of statements on both sides, in order, and whether they have the same tokens."""
    old_done = new_done = 0
    for gone, came in differing([tuple(s.tokens) for s in old], [tuple(s.tokens) for s in new]):
        yield Span(old_done, gone.start), Span(new_done, came.start), True
        yield gone, came, False
        old_done, new_done = gone.end, came.end
    yield Span(old_done, len(old)), Span(new_done, len(new)), True


def similar_pairs(old: Sequence[Statement], new: Sequence[Statement]) -> list[tuple[int, int]]:
    """The positions of statements that were edited rather than replaced, in order."""
    olds, news = [_substance(statement) for statement in old], [_substance(statement) for statement in new]
    scored = []
    for i, tokens in enumerate(olds):
        centre = i * len(news) // len(olds)
        for j in range(max(centre - _REACH, 0), min(centre + _REACH, len(news))):
            score = similarity(tokens, news[j])
            # A short statement can be renamed beyond recognition, but then it keeps its place and its form.
            if len(olds) == len(news) and i == j and _differ_in_one(tokens, news[j]):
                score = max(score, SIMILAR)
            if score >= SIMILAR:
                scored.append((i, j, score))
    return best_chain(scored)


def best_chain(scored: list[tuple[int, int, float]]) -> list[tuple[int, int]]:
    """Of these pairs of positions, those with the greatest total score that rise on both sides."""
    scored = sorted(scored, key=lambda pair: (pair[0], -pair[1]))
    size = max((j for _i, j, _score in scored), default=0) + 1
    none = (0.0, -1)
    best_below = [none] * (size + 1)  # a Fenwick tree over the second position: the best total, and its last pair
    before = []
    for number, (_i, j, score) in enumerate(scored):
        best, at = none, j
        while at:
            best, at = max(best, best_below[at]), at & (at - 1)
        before.append(best[1])
        at = j + 1
        while at <= size:
            best_below[at] = max(best_below[at], (best[0] + score, number))
            at += at & -at
    chain, last = [], max(best_below)[1]
    while last >= 0:
        chain.append(scored[last][:2])
        last = before[last]
    return chain[::-1]


def _substance(statement: Statement) -> list[str]:
    return [token for token in statement.tokens if not token.isspace()]


def _differ_in_one(old: list[str], new: list[str]) -> bool:
    return len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) == 1
