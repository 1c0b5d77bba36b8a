"""Pairing the statements of two texts, and the tokens of two statements."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

SIMILAR = 0.5
_REACH = 40  # how far from the diagonal a statement's partner is looked for
_COMPARISONS = 50_000  # for one run of changed statements; a long run gets a shorter reach


class Step(NamedTuple):
    old: Sequence[Statement]
    new: Sequence[Statement]
    paired: bool


def differing(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    numbers: dict[Hashable, bytes] = {}

    def spelled(items: Sequence[Hashable]) -> bytes:
        return b"".join([numbers.setdefault(item, b"%d\n" % len(numbers)) for item in items])

    return diff(spelled(old), spelled(new))


def similarity(old: Sequence[str], new: Sequence[str]) -> float:
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(old, new)


def align(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Step]:
    """In order: single statements that are partners, and between them the runs that have none."""
    old_done = new_done = 0
    end = Edit(Span(len(old), len(old)), Span(len(new), len(new)))
    edits = differing([tuple(s.tokens) for s in old], [tuple(s.tokens) for s in new])
    lost = _imported(s for edit in edits for s in old[slice(*edit.old)])
    lasting = lost & _imported(s for edit in edits for s in new[slice(*edit.new)])
    for gone, came in [*edits, end]:
        same = zip(old[old_done : gone.start], new[new_done : came.start], strict=True)
        yield from (Step([a], [b], True) for a, b in same)
        olds, news = [s.in_words() for s in old[slice(*gone)]], [s.in_words() for s in new[slice(*came)]]
        yield from _edited(olds, news, lasting)
        old_done, new_done = gone.end, came.end


def _edited(old: list[Statement], new: list[Statement], lasting: set[str]) -> Iterator[Step]:
    """Pair the statements that were edited rather than replaced. The `lasting` names are imported anew."""
    olds, news = [_substance(statement) for statement in old], [_substance(statement) for statement in new]
    reach = min(_REACH, _COMPARISONS // (2 * len(olds) + 1) + 1)
    scored = []
    for i, tokens in enumerate(olds):
        centre = i * len(news) // len(olds)
        for j in range(max(centre - reach, 0), min(centre + reach, len(news))):
            score = similarity(tokens, news[j])
            # A short statement can be renamed beyond recognition, but then it keeps its place and its form.
            if (i == j or len(olds) - i == len(news) - j) and _is_same_form(old[i], new[j]):
                score = max(score, SIMILAR)
            if score >= SIMILAR and old[i].is_import and new[j].is_import:
                # All imports look alike: partners have the same names, or at least the same module.
                (old_module, old_names), (module, names) = import_halves(old[i]), import_halves(new[j])
                is_alone = len(olds) + len(news) == 2 and not (set(old_names) ^ set(names)) & lasting
                score = 2 if old_names == names else score if old_module == module or is_alone else 0
            if score >= SIMILAR:
                scored.append((i, j, score))
    old_done = new_done = 0
    for i, j in best_chain(scored):
        yield Step(old[old_done:i], new[new_done:j], False)
        yield Step([old[i]], [new[j]], True)
        old_done, new_done = i + 1, j + 1
    if old[old_done:] or new[new_done:]:
        yield Step(old[old_done:], new[new_done:], False)


def _imported(statements: Iterable[Statement]) -> set[str]:
    return {token for each in statements if each.is_import for token in import_halves(each)[1] if token.isidentifier()}


def import_halves(statement: Statement) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tokens that name the module, and those that name what is taken from it."""
    tokens = tuple(statement.tokens)
    if "from" in tokens[1:]:
        return tokens[tokens.index("from", 1) :], tokens[: tokens.index("from", 1)]
    head = tokens[: tokens.index("{")] if "{" in tokens else tokens
    marks = ("import",) if tokens[:1] == ("from",) else ("::", ".", "/")
    at = max((at for at, token in enumerate(head) if token in marks), default=0)
    return tokens[:at], tokens[at:]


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


def _is_same_form(a: Statement, b: Statement) -> bool:
    """They differ only in names, or in the type of one field."""
    if a.tokens[:2] == b.tokens[:2] and a.tokens[1:2] == [":"] and a.is_name(0):
        return True
    if len(a.tokens) != len(b.tokens):
        return False
    changed = [at for at, token in enumerate(a.tokens) if token != b.tokens[at]]
    return len(changed) == 1 or all(a.is_name(at) and b.is_name(at) for at in changed)
