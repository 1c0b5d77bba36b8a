"""Just enough of each language to tell code from comments and strings."""

import re
from collections.abc import Sequence
from functools import cache

from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import TokenKind

_BLOCK = 256  # lines; a keystroke has one block read again

# Each opener, and what follows it up to its end. An opener that another begins with comes second.
_QUOTES = {'"': r'(?:[^"\\\n]++|\\.)*+["\n]', "'": r"(?:[^'\\\n]++|\\.)*+['\n]"}
_TRIPLE = {'"""': r'(?:[^"\\]++|\\.|"(?!""))*+"""', "'''": r"(?:[^'\\]++|\\.|'(?!''))*+'''"}
_SLASHES = {"//": r"[^\n]*+\n", "/*": r".*?\*/"}
_HASH = {"#": r"[^\n]*+\n"}
_SYNTAX = {
    "python": _TRIPLE | _QUOTES | _HASH,
    "js": _QUOTES | _SLASHES | {"`": r"(?:[^`\\]++|\\.)*+`"},
    "go": _QUOTES | _SLASHES | {"`": r"[^`]*+`"},
    "rust": _SLASHES | {'##"': r'.*?"##', '#"': r'.*?"#', '"': r'(?:[^"\\]++|\\.)*+"'},
    "java": _TRIPLE | _QUOTES | _SLASHES,
    "c": _QUOTES | _SLASHES,
    "sql": {"--": r"[^\n]*+\n", "/*": _SLASHES["/*"], "'": r"[^']*+'"},
    "ruby": _QUOTES | _HASH,
    "shell": _QUOTES | _HASH,
    "config": _QUOTES | _HASH,
}
# Code that holds a quote and opens nothing: a regular expression, a character, a raw string.
_LITERALS = {
    "js": r"(?:(?<=[(,=:\[!])|(?<=[,=:n&|?] ))/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,80}+\]){1,200}+/",
    "rust": r"""'(?:\\.|")'|(?<=\Wr)"[^"\n]{0,200}+\"""",
}
_COMMENTS = {b"#", b"//", b"/*", b"--"}


class Reader:
    """Reads a file from its top, to say in which place each of a rising series of positions lies."""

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
    syntax = _SYNTAX[language]
    openers = "|".join(map(re.escape, syntax))
    signs = re.escape("".join({opener[0] for opener in syntax} | {"'"}))
    closed = [
        (f"(?!{re.escape(opener * 3)})" if opener * 3 in syntax else "") + re.escape(opener) + rest
        for opener, rest in syntax.items()
    ]
    parts = [f"[^{signs}]++", _LITERALS.get(language, "(?!)"), *closed, f"(?!{openers})."]
    return re.compile(f"(?:{'|'.join(parts)})*+(?P<open>{openers})?".encode(), re.DOTALL)
