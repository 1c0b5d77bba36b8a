"""A text as statements of tokens, so that two texts can be compared without their layout.

What lies between tokens is layout: white space, and optional commas, semicolons and brackets. Strings and comments are
split into words, with their white space as tokens. Offsets count characters.
"""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from review_lsp.core.syntax.grammars import kinds
from review_lsp.core.text import Span

WORDS = re.compile(r"\w+|\r?\n|[ \t]+|\\[0-7]{1,3}|\\\r?\n|\\.|.", re.S)
_OPENERS, _CLOSERS = kinds("( [ { “"), kinds(") ] } ”")
IN_STRING, IN_COMMENT, NAME, _LINE = '"', "#", "=", "line"  # how a token's shape ends


@dataclass(slots=True)
class Statement:
    """A simple statement, a comment on its own line, or the head or the end of a block. In plain text, a line."""

    start: int
    end: int
    depth: int = 0
    is_import: bool = False
    tokens: list[str] = field(default_factory=list)  # in one spelling: quotes are “ and ”, all line ends LF
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)  # for each token, the nodes that close and open before it

    @property
    def is_comment(self) -> bool:
        return self.shapes[0].startswith("(comment")

    @property
    def is_directive(self) -> bool:
        """A comment on its own line that tools obey. Its shape holds its reach."""
        return bool(self.tokens) and self.is_comment and self.shapes[0] != "(comment" + IN_COMMENT

    def is_code(self, at: int) -> bool:
        """Whether a token is outside strings and comments."""
        return not self.shapes[at].endswith((IN_STRING, IN_COMMENT))

    def is_in_string(self, at: int) -> bool:
        return self.shapes[at].endswith(IN_STRING)

    def is_name(self, at: int) -> bool:
        return self.shapes[at].endswith(NAME)

    def is_bracket(self, at: int) -> bool:
        return (self.tokens[at][-1:] in _OPENERS or self.tokens[at] in _CLOSERS) and self.is_code(at)

    def brackets(self) -> dict[int, int]:
        """The positions of the brackets and quotes that open and close within the statement."""
        ends, opened = {}, []
        for at in filter(self.is_bracket, range(len(self.tokens))):
            if self.tokens[at] not in _CLOSERS:
                opened.append(at)
            elif opened:
                ends[opened.pop()] = at
        return ends

    def in_words(self) -> "Statement":
        """A line of plain text is one token, until it has to be compared word by word."""
        if self.shapes != [_LINE]:
            return self
        words = list(WORDS.finditer(self.tokens[0]))
        starts, ends = [self.start + word.start() for word in words], [self.start + word.end() for word in words]
        tokens = [word[0] for word in words]
        return Statement(self.start, self.end, 0, False, tokens, starts, ends, [IN_STRING] * len(words))


def meaning(statements: list[Statement]) -> list[tuple[list[str], list[str]]]:
    """Equal for two texts exactly if they differ in layout alone."""
    return [(statement.tokens, statement.shapes) for statement in statements]


def line_starts(text: str) -> list[int]:
    """The offset of each line, and then that of the end."""
    return list(accumulate(map(len, io.StringIO(text, newline="\n")), initial=0))


def read_lines(text: str, starts: list[int], changed: Iterable[Span]) -> list[Statement]:
    """Plain text, in which only line ends are layout. A `changed` line is one token, and so is a run of others."""
    edges = sorted({0, len(starts) - 1, *(line for span in changed for line in range(span.start, span.end + 1))})
    runs = []
    for first, last in pairwise(edges):
        start = starts[first]
        content = text[start : starts[last]].removesuffix("\n").removesuffix("\r")
        end = start + len(content)
        runs.append(Statement(start, end, 0, False, [content], [start], [end], [_LINE]))
    return runs
