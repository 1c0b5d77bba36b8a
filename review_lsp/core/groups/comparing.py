"""The slow step for one pair of files: their differences, with proof for those that are only layout."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from review_lsp.core.groups.differences import Differ, Difference, Holes
from review_lsp.core.groups.model import Piece
from review_lsp.core.groups.texts import Text, replaced
from review_lsp.core.syntax.tokens import Statement, meaning, read_code, read_lines

T = TypeVar("T")
_ATTEMPTS = 24  # parses that one file may cost, to find the few places that fail


def compare(old: Text, new: Text, moved: Sequence[Piece], holes: Holes | None) -> list[Difference]:
    """The differences inside the `moved` definitions and, if there are `holes`, in the rest of the two texts."""
    olds, news = old.code, old.code is not None and new.code
    differ = Differ(old, new, is_code=isinstance(news, list))
    if olds is None or not isinstance(news, list):
        olds, news = read_lines(old.text), read_lines(new.text)
    if holes is not None:
        whole = Piece(0, len(old.text), 0, len(new.text))
        differ.compare(_outside(olds, holes.old), _outside(news, holes.new), whole, holes)
    for piece in moved:
        differ.compare(_inside(olds, *piece[:2]), _inside(news, *piece[2:]), piece, Holes())
    found = differ.found
    layout = [difference for difference in found if difference.kind == "layout"]
    if differ.is_code and layout:
        proven = set(passing(layout, lambda some: keeps_meaning(old, applied(old, new, some))))
        found = [replace(d, kind="other") if d.kind == "layout" and d not in proven else d for d in found]
    return found


def applied(old: Text, new: Text, differences: Sequence[Difference]) -> str:
    pieces = [piece for difference in differences for piece in difference.pieces]
    return replaced(old.text, [(p.old_start, p.old_end, new.text[p.new_start : p.new_end]) for p in pieces])


def keeps_meaning(original: Text, text: str) -> bool:
    if text.replace("\r\n", "\n").removesuffix("\n") == original.text.replace("\r\n", "\n").removesuffix("\n"):
        return True
    code = None if original.code is None else read_code(text, original.language)
    return code is not None and meaning(code) == meaning(original.code or [])


def keeps_parsing(original: Text, text: str) -> bool:
    return original.code is None or read_code(text, original.language) is not None


def passing(items: Sequence[T], check: Callable[[list[T]], bool]) -> list[T]:
    """Items that pass the check together: all if they do, else what a bounded search by halves finds."""
    good: list[T] = []
    waiting = [list(items)] if items else []
    for _attempt in range(_ATTEMPTS):
        if not waiting:
            break
        some = waiting.pop(0)
        if check(good + some):
            good += some
        elif len(some) > 1:
            waiting += [some[: len(some) // 2], some[len(some) // 2 :]]
    return good


def _inside(statements: list[Statement], start: int, end: int) -> list[Statement]:
    return [statement for statement in statements if start <= statement.start < end]


def _outside(statements: list[Statement], holes: Sequence[tuple[int, int]]) -> list[Statement]:
    return [statement for statement in statements if not any(start <= statement.start < end for start, end in holes)]
