"""A difference between two texts that can be applied by itself."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.groups.model import Piece, Place
from review_lsp.core.groups.texts import Text
from review_lsp.core.syntax.imports import Binding
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

SMALL = 60  # tokens; a larger edit is read where it stands


class Difference(Struct, frozen=True, array_like=True):
    kind: Literal["layout", "edit", "other"]  # "other" never joins a group
    pieces: tuple[Piece, ...]
    old: Span
    new: Span
    key: str = ""  # equal for edits that are the same
    before: str = ""
    after: str = ""
    statement: int = -1  # the offset of the statement that holds the edit
    imports: str = ""  # if it is in an import, or is one, that statement's words
    is_rename: bool = False  # one name for another, which cannot break the syntax
    callee: str = ""  # the function that gains an argument
    clashes: bool = False  # for a rename: its new name was in use
    unbound: tuple[Binding, ...] = ()  # if it does nothing but take these imports away,
    bound: tuple[Binding, ...] = ()  # and add these


class Found(NamedTuple):
    """A difference between the baseline of `source` and the current text of `path`."""

    source: str
    path: str
    difference: Difference

    @property
    def place(self) -> Place:
        return Place(self.source, self.difference.old, self.path, self.difference.new, self.difference.pieces)


class TextPair(NamedTuple):
    old: Text
    new: Text

    @property
    def is_broken(self) -> bool:
        """Whether it is code that does not parse, and so is compared as plain text."""
        return bool(self.old.language) and (self.old.code is None or self.new.code is None)

    def of(self, piece: Piece) -> tuple[str, str]:
        return self.old.text[piece.old_start : piece.old_end], self.new.text[piece.new_start : piece.new_end]

    def difference(self, kind: Literal["layout", "other"], pieces: Sequence[Piece]) -> Difference:
        return Difference(kind, tuple(pieces), *self._lines(pieces))

    def edit(
        self,
        pieces: Sequence[Piece],
        key: object,
        before: str,
        after: str,
        holder: Statement,
        *,
        is_rename: bool = False,
    ) -> Difference:
        digest = blake2b(ascii(key).encode(), digest_size=12).hexdigest()
        imports = " ".join(re.findall(r"\w+", " ".join(holder.tokens))) if holder.is_import else ""
        return Difference(
            "edit", tuple(pieces), *self._lines(pieces), digest, before, after, holder.start, imports, is_rename
        )

    def _lines(self, pieces: Sequence[Piece]) -> tuple[Span, Span]:
        first, last = pieces[0], pieces[-1]
        # Where a line was broken or joined, the line after the break has changed too.
        more = self.old.starts_line(last.old_end) != self.new.starts_line(last.new_end)
        return self.old.lines(first.old_start, last.old_end + more), self.new.lines(
            first.new_start, last.new_end + more
        )


def one_line(text: str) -> str:
    return " ".join(text.split()).encode(errors="replace").decode()
