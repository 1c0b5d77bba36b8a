"""Finding out whether a position in a file is in code, in a comment or in a string."""

import re
from collections.abc import Sequence
from functools import cache

from review_lsp.core.lexing import COMMENT_OPENERS, DELIMITERS, literal_pattern
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import TokenKind

_BLOCK = 256  # lines whose result is cached together, so that a keystroke causes only one block to be read again
_COMMENTS = {opener.encode() for opener in COMMENT_OPENERS}


class Reader:
    """Reads a file once from the top. Ask about positions in increasing order."""

    def __init__(self, language: str, lines: Sequence[bytes]) -> None:
        self._language = language
        self._lines = lines
        self._line = self._column = 0
        self._opener = b""

    def place_at(self, line: int, column: int) -> TokenKind:
        if self._language:
            while (edge := (self._line // _BLOCK + 1) * _BLOCK) <= line:
                self._read_to(edge, 0)
            self._read_to(line, column)
        return "code" if not self._opener else "comment" if self._opener in _COMMENTS else "string"

    def _read_to(self, line: int, column: int) -> None:
        if line == self._line:
            text = self._lines[line][self._column : column]
        else:
            text = b"".join(self._lines[self._line : line])[self._column :] + self._lines[line][:column]
        self._opener = _left_open(self._language, self._opener, text)
        self._line, self._column = line, column


@remembered
def _left_open(language: str, opener: bytes, text: bytes) -> bytes:
    """The opener of the comment or string in which `text` ends, given the one in which it starts."""
    found = _grammar(language).match(opener + text)
    return (found and found["open"]) or b""


@cache
def _grammar(language: str) -> re.Pattern[bytes]:
    """Matches all the code, closed comments and closed strings of a text, then the opener of one that is not closed."""
    openers = "|".join(map(re.escape, DELIMITERS[language]))
    first_characters = re.escape("".join({opener[0] for opener in DELIMITERS[language]} | {"'"}))
    parts = [f"[^{first_characters}]++", literal_pattern(language), f"(?!{openers})."]
    return re.compile(f"(?:{'|'.join(parts)})*+(?P<open>{openers})?".encode(), re.DOTALL)
