"""New functions that nearly repeat one that was there before."""

from collections.abc import Iterable, Iterator, Sequence

from review_lsp.core.groups.alignment import similarity
from review_lsp.core.remarks.findings import Match
from review_lsp.core.rules.catalogue import RULES, claim_of
from review_lsp.core.rules.definitions import Definition, Survey

_FEWEST = 30  # tokens: shorter functions are alike by chance
_MOST = 5000
_ALIKE = 0.85
_TELLING = 8  # words of a function that are searched for
_COMMON = frozenset({"return", "const", "false", "False", "raise", "throw", "string", "continue", "length", "append"})


def new_functions(survey: Survey) -> list[Definition]:
    """Not those that only have a new name."""
    sized = [each for each in survey.added if _FEWEST <= len(each.body) <= _MOST]
    return [each for each in sized if not any(_likeness(each, gone) >= _ALIKE for gone in survey.gone)]


def telling_words(function: Definition) -> list[str]:
    """Those that the original would hold too, and few other files."""
    words = {token for token in function.body if len(token) >= 5 and token.isascii() and token not in _COMMON}
    return sorted(words, key=lambda word: (-len(word), word))[:_TELLING]


def near_copies(functions: Iterable[Definition], existing: Sequence[tuple[str, Definition]]) -> Iterator[Match]:
    for function in functions:
        scored = [
            (_likeness(function, other), f"{other.name} ({path}:{other.head.start + 1})")
            for path, other in existing
            if not (function.owner and function.name == other.name)  # two classes with one interface
        ]
        likeness, name = max(scored, default=(0, ""))
        if likeness >= _ALIKE:
            yield Match(claim_of(RULES["near-copy"], [name]), function.head)


def _likeness(one: Definition, other: Definition) -> float:
    shorter, longer = sorted((len(one.body), len(other.body)))
    return similarity(one.body, other.body) if shorter > 0.7 * longer else 0
