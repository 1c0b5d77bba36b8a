"""The slow step for one pair of files: their differences, with proof for those that are only layout."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from review_lsp.core.changes.diff import diff
from review_lsp.core.groups.clashes import clashing
from review_lsp.core.groups.differences import Difference, TextPair
from review_lsp.core.groups.model import Piece
from review_lsp.core.groups.statements import Comparison, Holes
from review_lsp.core.groups.texts import Text, replaced
from review_lsp.core.secrets import suspects
from review_lsp.core.syntax.reader import read_code
from review_lsp.core.syntax.tokens import Statement, meaning, read_lines
from review_lsp.core.text import BOM, split_lines

T = TypeVar("T")
_ATTEMPTS = 24  # parses that one file may cost, to find the few places that fail


def compare(old: Text, new: Text, moved: Sequence[Piece], holes: Holes | None) -> list[Difference]:
    """The differences inside the `moved` definitions and, if there are `holes`, in the rest of the two texts."""
    if old.code is not None and new.code is not None:
        olds, news = old.code, new.code
    else:
        edits = diff(old.data.removeprefix(BOM), new.data.removeprefix(BOM))
        olds = read_lines(old.text, old.line_starts, (edit.old for edit in edits))
        news = read_lines(new.text, new.line_starts, (edit.new for edit in edits))
    texts = TextPair(old, new)
    found: list[Difference] = []
    if holes is not None:
        whole = Piece(0, len(old.text), 0, len(new.text))
        found += Comparison(texts, _outside(olds, holes.old), _outside(news, holes.new), whole, holes).differences()
    for piece in moved:
        inside = Comparison(texts, _inside(olds, *piece[:2]), _inside(news, *piece[2:]), piece, Holes()).differences()
        found += _unshifted(texts, inside, old.indentation(piece.old_start), new.indentation(piece.new_start))
    layout = [difference for difference in found if difference.kind == "layout"]
    proven = passing(layout, lambda some: keeps_meaning(old, applied(old, new, some)))
    quoting = [d for d in found if d.kind == "edit" or d.unbound or d.bound]
    refused = set(layout).difference(proven) | _with_secrets(old, new, quoting)
    clashes = clashing(old, found)
    found = [replace(d, clashes=True) if d in clashes and d not in refused else d for d in found]
    return [Difference("other", d.pieces, d.old, d.new) if d in refused else d for d in found]


def _unshifted(texts: TextPair, differences: Iterable[Difference], old: str, new: str) -> Iterator[Difference]:
    """A move brings its own change of indentation, from `old` to `new`. Other layout can only follow the move."""

    def is_shift(piece: Piece) -> bool:
        before, after = texts.of(piece)
        if texts.old.starts_line(piece.old_start):
            before, after = f"\n{before}", f"\n{after}"
        return re.sub(f"\n{old}(?![\r\n])", f"\n{new}", before) == after

    for difference in differences:
        if old == new or difference.kind == "edit":
            yield difference
        elif not all(map(is_shift, difference.pieces)):
            yield Difference("other", difference.pieces, difference.old, difference.new)


def _with_secrets(old: Text, new: Text, edits: list[Difference]) -> set[Difference]:
    """A group's title quotes its edit, so one on a line with a secret stays a hunk, which is masked."""
    if not edits:
        return set()
    old_lines, new_lines = split_lines(old.data), split_lines(new.data)
    parts = {edit: old_lines[slice(*edit.old)] + new_lines[slice(*edit.new)] for edit in edits}
    secret = suspects(list({line for lines in parts.values() for line in lines}))
    return {edit for edit, lines in parts.items() if secret.intersection(lines)}


def applied(old: Text, new: Text, differences: Sequence[Difference]) -> str:
    return replaced(old.text, [new.replacing(piece) for difference in differences for piece in difference.pieces])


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
