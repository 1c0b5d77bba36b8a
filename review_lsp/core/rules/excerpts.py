"""Cutting a file between definitions, so that a keystroke has only the code around it parsed again."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from review_lsp.core.lexing import COMMENT_OPENERS, DELIMITERS, literal_pattern
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import TokenKind
from review_lsp.core.text import Span

_LONG = 40  # lines: a longer definition is cut between its members
_DEEPEST = 3  # such as a namespace, a class and its methods
_GAP = rb"\n[ \t\r]*+\n(?=(%b)(?![\s)\]}.]|#(?!\[)|(?:else|elif|except|finally|catch|case|rescue|end)\b))"
_TOP_GAP, _INNER_GAP = re.compile(_GAP % b""), re.compile(_GAP % rb"[ \t]++")


class Excerpt(NamedTuple):
    """Some whole definitions. If they are members of a long one, its first and last members stand around them."""

    line: int  # where `text` starts in the file
    text: bytes
    before: bytes = b""
    after: bytes = b""


class Excerpts:
    """Of one side of a file."""

    def __init__(self, language: str, lines: Sequence[bytes]) -> None:
        self._language = language
        self._lines = lines
        self._known_members: dict[tuple[int, int], list[Excerpt]] = {}

    @cached_property
    def _top(self) -> list[Excerpt]:
        return self._cut(Excerpt(0, b"".join(self._lines)), top=True)

    def touching(self, span: Span) -> Iterator[Excerpt]:
        return self._touching(self._top, span, 1)

    def _touching(self, excerpts: Sequence[Excerpt], span: Span, depth: int) -> Iterator[Excerpt]:
        first = max(bisect_right(excerpts, span.start, key=_line) - 1, 0)
        last = bisect_right(excerpts, span.end - 1, key=_line)
        for excerpt in excerpts[first:last]:
            if members := self._members(excerpt, depth):
                yield from self._touching(members, span, depth + 1)
            else:
                yield excerpt

    def _members(self, excerpt: Excerpt, depth: int) -> list[Excerpt]:
        if (key := (excerpt.line, depth)) not in self._known_members:
            is_long = depth < _DEEPEST and excerpt.text.count(b"\n") > _LONG
            self._known_members[key] = self._cut(excerpt, top=False) if is_long else []
        return self._known_members[key]

    def _cut(self, whole: Excerpt, *, top: bool) -> list[Excerpt]:
        cuts = (_cuts if top else _known_cuts)(self._language, whole.text, top)
        parts = [Excerpt(whole.line + line, whole.text[start:end]) for line, start, end in cuts]
        if top:
            return parts
        before, after = whole.before + parts[0].text, parts[-1].text + whole.after
        return [
            Excerpt(
                part.line,
                part.text,
                whole.before if part is parts[0] else before,
                whole.after if part is parts[-1] else after,
            )
            for part in parts
        ]

    def token_at(self, line: int, column: int) -> TokenKind:
        if not self._language:
            return "code"
        excerpt = next(self.touching(Span(line, line + 1)))
        literals = _literals(self._language, excerpt.text)
        at = bisect_right(literals, (line - excerpt.line, column), key=lambda literal: literal[0]) - 1
        if at >= 0 and literals[at][0] < (line - excerpt.line, column) < literals[at][1]:
            return literals[at][2]
        return "code"


def _line(excerpt: Excerpt) -> int:
    return excerpt.line


def _cuts(language: str, text: bytes, top: bool) -> list[tuple[int, int, int]]:
    """The first line and the offsets of each part. They start after blank lines, outside comments and strings."""
    gaps = [(found.end(), len(found[1])) for found in (_TOP_GAP if top else _INNER_GAP).finditer(text)]
    indentation = min((width for _offset, width in gaps), default=0)
    cuts, line, start, done, opener = [], 0, 0, 0, b""
    for offset in (offset for offset, width in gaps if width == indentation):
        opener, done = _left_open(language, opener, text[done:offset]), offset
        if not opener:
            cuts.append((line, start, offset))
            line, start = line + text.count(b"\n", start, offset), offset
    return [*cuts, (line, start, len(text))]


_known_cuts = remembered(_cuts)  # not for a whole file, which is another after each keystroke


@remembered
def _left_open(language: str, opener: bytes, text: bytes) -> bytes:
    """The opener of the comment or string in which `text` ends, given the one in which it starts."""
    found = _skipper(language).match(opener + text)
    return (found and found["open"]) or b""


@remembered
def _literals(language: str, text: bytes) -> list[tuple[tuple[int, int], tuple[int, int], TokenKind]]:
    """The line and column at which each comment and string starts and ends."""
    starts = [0, *(found.end() for found in re.finditer(rb"\n", text))]

    comments = tuple(opener.encode() for opener in comments_of(language))

    def position(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset) - 1
        return line, offset - starts[line]

    return [
        (position(found.start()), position(found.end()), "comment" if found[0].startswith(comments) else "string")
        for found in _lexer(language).finditer(text)
    ]


def comments_of(language: str) -> tuple[str, ...]:
    return tuple(opener for opener in COMMENT_OPENERS if opener in DELIMITERS[language])


def literal_regex(language: str) -> str:
    """Matches a comment or string. One that is never closed takes the rest, with its opener in the group `open`."""
    openers = "|".join(map(re.escape, DELIMITERS[language]))
    return f"{literal_pattern(language)}|(?P<open>{openers}).*"


def literal_starts(language: str) -> str:
    """The characters that may start one, for use in a character class."""
    return re.escape("".join(sorted({opener[0] for opener in DELIMITERS[language]} | {"'", '"'})))


@cache
def _lexer(language: str) -> re.Pattern[bytes]:
    return re.compile(f"(?=[{literal_starts(language)}])(?:{literal_regex(language)})".encode(), re.DOTALL)


@cache
def _skipper(language: str) -> re.Pattern[bytes]:
    """Matches all the code, closed comments and closed strings of a text, then the opener of one that is not closed."""
    openers = "|".join(map(re.escape, DELIMITERS[language]))
    parts = [f"[^{literal_starts(language)}]++", literal_pattern(language), f"(?!{openers})."]
    return re.compile(f"(?:{'|'.join(parts)})*+(?P<open>{openers})?".encode(), re.DOTALL)
