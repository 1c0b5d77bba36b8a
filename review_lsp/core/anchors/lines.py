"""A text's lines, and the little structure that all languages share: words, indentation and brackets."""

import re
from collections import Counter
from functools import cached_property

from review_lsp.core.text import BOM, Span

_ONE_QUOTE = bytes.maketrans(b"'`", b'""')
_WORDS_ONLY = bytes(c if c > 127 or c == ord("_") or chr(c).isalnum() else ord(" ") for c in range(256))
_STRING_OR_COMMENT = re.compile(rb'"(?:[^"\\]|\\.)*"|//.*|#.*')
_COMMENT_STARTS = (b"//", b"/*", b"*", b"#", b"--", b"<!--")
_UNFINISHED = (b"\\", b"=", b"&&", b"||", b"?", b"|", b"&", b"+", b".")
_CONTINUATIONS = (b".", b"&&", b"||", b"?", b":", b"|", b"+")
_LONGEST_STATEMENT = 24
_FURTHEST_PARENT = 300
LONGEST_LINE = 1000  # how much of a minified line is read


def plain(data: bytes) -> bytes:
    """Remove a BOM and turn CRLF into LF. The rest of this package expects such text."""
    data = data.removeprefix(BOM)
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


def words(data: bytes) -> list[bytes]:
    return data.translate(_WORDS_ONLY).split()


def keys(data: bytes) -> list[bytes]:
    """Each line without what formatters change: white space and the kind of quote."""
    result = data.translate(_ONE_QUOTE, b" \t\r\f").split(b"\n")
    if not data or data.endswith(b"\n"):
        result.pop()
    return result


class Lines:
    """Properties are computed on demand, because most queries concern a few lines of a long text."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.keys = keys(data)
        self.raw = data.split(b"\n")
        self._parents: dict[int, int] = {}
        self._ends: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def word_counts(self) -> Counter[bytes]:
        return Counter(words(self.data))

    def text(self, span: Span) -> list[bytes]:
        return self.raw[span.start : span.end]

    def words(self, n: int) -> list[bytes]:
        return words(self.raw[n][:LONGEST_LINE].lower().replace(b"_", b" "))

    def filled(self, span: Span) -> list[int]:
        """The lines of `span` that are not blank."""
        return [n for n in range(max(span.start, 0), min(span.end, len(self.keys))) if self.keys[n]]

    def step(self, n: int, direction: int) -> int:
        """The next line that is not blank; -1 or len(self) at the ends."""
        n += direction
        while 0 <= n < len(self.keys) and not self.keys[n]:
            n += direction
        return n

    def key(self, n: int) -> bytes:
        return self.keys[n] if 0 <= n < len(self.keys) else b""

    def indent(self, n: int) -> int:
        line = self.raw[n][:200]
        depth = len(line) - len(line.lstrip())
        return depth + 3 * line.count(b"\t", 0, depth)

    def is_comment(self, n: int) -> bool:
        return self.keys[n].startswith(_COMMENT_STARTS)

    def is_closer(self, n: int) -> bool:
        return self.keys[n].startswith((b"}", b")", b"]", b"</")) or self.keys[n] in (b"end", b"fi", b"done")

    def is_bare_closer(self, n: int) -> bool:
        """Whether the line only closes a block, unlike `} else {`."""
        return len(self.keys[n]) < 5 and self.is_closer(n)

    def is_within(self, n: int, opener: int) -> bool:
        """Whether line `n` is deep enough to be part of the block that line `opener` opens."""
        if n >= len(self.keys):
            return False
        if self.is_closer(n) or self.keys[n] == b"{":
            return self.indent(n) >= self.indent(opener)
        return self.indent(n) > self.indent(opener)

    def parent(self, n: int) -> int:
        """The line that opens the block which line `n` is in or closes, or -1."""
        if n not in self._parents:
            depth = self.indent(n) + 1 if self.is_closer(n) else self.indent(n)
            raw, deep = self.raw, b" " * depth  # most lines are ruled out without being measured
            above = range(n - 1, max(n - _FURTHEST_PARENT, -1), -1) if depth else ()
            shallow = (k for k in above if not raw[k].startswith(deep) and self.keys[k] and self.indent(k) < depth)
            self._parents[n] = next((k for k in shallow if not self.is_comment(k)), -1)
        return self._parents[n]

    def statement(self, n: int) -> Span:
        """Line `n` and the lines that it was wrapped onto."""
        if n not in self._ends:
            self._ends[n] = n + 1 if self.is_comment(n) else self._statement_end(n)
        return Span(n, self._ends[n])

    def _statement_end(self, start: int) -> int:
        depth = 0
        for n in range(start, min(start + _LONGEST_STATEMENT, len(self.keys))):
            code = _STRING_OR_COMMENT.sub(b"s", self.keys[n][:LONGEST_LINE])
            if code.endswith((b"){", b"->{", b"=>{")):  # a block of statements, even if it is an argument
                return n + 1
            depth += sum(map(code.count, b"([")) - sum(map(code.count, b")]"))
            opens_literal = n == start and code.endswith((b"={", b":{", b"({", b",{", b"return{"))
            if opens_literal or (n > start and depth):
                depth += code.count(b"{") - code.count(b"}")
            if depth <= 0 and not code.endswith(_UNFINISHED) and not self.key(n + 1).startswith(_CONTINUATIONS):
                return n + 1
        return start + 1
