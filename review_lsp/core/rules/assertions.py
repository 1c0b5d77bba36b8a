"""Whether the assertions that came in a hunk accept more than those that went. They come without their layout."""

import re
from collections.abc import Sequence

from review_lsp.core.rules.library import compiled_code, pattern_file

_NUMBER = re.compile(r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?")
_STRING = re.compile(r"""\"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "||": "&&", "&&": "||"}
_MOST = 20  # assertions on a side that are compared in pairs


def _find(term: str, text: str) -> list[str]:
    return compiled_code(pattern_file("test-weakened").terms[term]).findall(text)


def _stated(assertion: str) -> str:
    """What must hold, without the words in its strings. Go spells out what must not."""
    assertion = _STRING.sub('""', assertion)
    if not re.match(r"if\b", assertion):
        return assertion
    condition = assertion[2:].rpartition("{")[0]
    return re.sub(r"[=!]=|[<>]=?|\|\||&&", lambda sign: _OPPOSITE[sign[0]], condition).replace("nil", "None")


def strength(assertion: str) -> int:
    """3 pins a value down, 2 bounds it or checks a part of it, and 1 asks only that there is one."""
    text = _stated(assertion)
    for term, level in (("VAGUE", 1), ("PARTIAL", 2), ("EXACT", 3), ("BOUND", 2)):
        if _find(term, text):
            return level
    return 1


def loosened(gone: Sequence[str], come: Sequence[str]) -> list[int]:
    """Which of `come` are weaker than the ones that they replace."""
    before, after = [strength(each) for each in gone], [strength(each) for each in come]
    for level in (3, 2):
        if sum(each >= level for each in before) > sum(each >= level for each in after):
            weaker = [at for at, each in enumerate(after) if each < level]
            # Beside a weak one that was only reworded, the strong one is simply gone.
            if len(weaker) > sum(each < level for each in before):
                return weaker
    return [at for at, new in enumerate(come[:_MOST]) if any(_is_wider(old, new) for old in gone[:_MOST])]


def _is_wider(old: str, new: str) -> bool:
    """The same assertion, but for a wider tolerance or bound, a condition less, or a look at less of the value."""
    old, new = _stated(old), _stated(new)
    if _NUMBER.sub("0", old) == _NUMBER.sub("0", new):
        for before, after in zip(_NUMBER.finditer(old), _NUMBER.finditer(new), strict=True):
            growth = float(after[0].replace("_", "")) - float(before[0].replace("_", ""))
            marked = f"{new[: after.start()]}§{new[after.end() :]}"
            if growth and _find("WIDER_IF_GREATER" if growth > 0 else "WIDER_IF_LESS", marked):
                return True
        return False
    if _subject(old) != _subject(new):
        return False

    if strength(new) > strength(old):
        return False

    def growth_of(term: str) -> int:
        return len(_find(term, new)) - len(_find(term, old))

    old_choices, new_choices = ("".join(_find("CHOICES", text)).count(",") for text in (old, new))
    return growth_of("WIDENS") > 0 or growth_of("NARROWS") < 0 or new_choices > old_choices > 0


def _subject(assertion: str) -> str:
    """The first name that is not the test framework's, or a conversion."""
    return "".join(_find("SUBJECT", assertion)[:1])
