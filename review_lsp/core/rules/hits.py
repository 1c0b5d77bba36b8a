"""Where the patterns match in one side of one hunk, before anything is known of the rest of the file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from review_lsp.core import secrets
from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.hazards import SECRET, SECRET_PATTERNS
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import Pattern, Rule
from review_lsp.core.text import split_lines

CONTEXT = 3  # lines around a hunk: a change can empty a handler whose first line it leaves alone

_WORDS = bytes(ord(chr(byte).lower()) if byte < 128 and chr(byte).isalnum() else 32 for byte in range(256))


class Hit(NamedTuple):
    rule: Rule
    pattern: Pattern
    start: int  # lines, counted from the hunk's first
    end: int
    column: int
    name: str  # what the pattern captured, if anything
    text: int  # a hash of its lines without their spacing: equal after a move
    gist: int  # a hash of the match alone: equal after an edit elsewhere on its line
    body: int  # a hash of the lines below: equal after a renaming


class Patterns:
    """The patterns for one kind of file, indexed by the words that call for them."""

    def __init__(self, kinds: frozenset[str], additions: bool) -> None:
        self.additions = additions  # whether they include the rules that speak only of added code
        self.program = "source" in kinds and kinds.isdisjoint(("shell", "sql"))  # every literal has quotes
        self.aside = not kinds.isdisjoint(("test", "example", "prose"))
        self._by_word: dict[bytes, list[tuple[Rule, Pattern]]] = {}
        self._by_sign: list[tuple[bytes, Rule, Pattern]] = []
        for rule in RULES:
            if (self.aside and rule.in_tests == "off") or (rule.on == "added" and not additions):
                continue
            for pattern in rule.patterns:
                wanted, _, barred = pattern.files.partition("!")
                if kinds.isdisjoint(wanted.split()) or not kinds.isdisjoint(barred.split()):
                    continue
                for word in pattern.words.encode("latin-1").split() or [b""]:
                    if word.isalnum():
                        self._by_word.setdefault(word, []).append((rule, pattern))
                    else:
                        self._by_sign.append((word, rule, pattern))
        self._words = frozenset(self._by_word)

    def called_for(self, text: bytes) -> dict[Pattern, Rule]:
        called = {pattern: rule for sign, rule, pattern in self._by_sign if text.find(sign) >= 0}
        for word in sorted(self._words.intersection(text.translate(_WORDS).split())):
            called.update((pattern, rule) for rule, pattern in self._by_word[word])
        return called


@cache
def patterns_for(kinds: frozenset[str], additions: bool) -> Patterns:
    return Patterns(kinds, additions)


@cache
def compiled(regex: str) -> re.Pattern[bytes]:
    return re.compile(regex.encode(), re.MULTILINE)


@remembered
def find_hits(patterns: Patterns, window: bytes, first: int, count: int) -> tuple[Hit, ...]:
    """The hits that involve the `count` lines from line `first` of `window`."""
    window = window.replace(b"\r\n", b"\n")
    lines = split_lines(window)
    starts = [0, *accumulate(map(len, lines))]
    hashes: dict[tuple[int, int], int] = {}  # a minified line may hold thousands of hits

    def squeezed(start: int, end: int) -> int:
        if (start, end) not in hashes:
            hashes[start, end] = hash(b"".join(b"".join(lines[start:end]).split()))
        return hashes[start, end]

    hits = []
    for rule, pattern, begin, stop, name in _matches(patterns, window, starts[first], starts[first + count]):
        start, end = bisect_right(starts, begin) - 1, bisect_right(starts, stop - 1)
        if start < first + count and first < end:
            # A decorator that went from one test to another has not just moved.
            decorates = window.startswith((b"@", b"#["), begin)
            text = hash(name) if name else squeezed(start, end + decorates)
            gist = 0 if rule.counted else hash(b"".join(window[begin:stop].split()))
            body = squeezed(end, end + 2) if name else 0
            column = begin - starts[start]
            hits.append(Hit(rule, pattern, start - first, end - first, column, name, text, gist, body))
    return tuple(hits)


def _matches(patterns: Patterns, window: bytes, begin: int, stop: int) -> Iterator[tuple[Rule, Pattern, int, int, str]]:
    for pattern, rule in patterns.called_for(window).items():
        regex = compiled(pattern.regex)
        for found in regex.finditer(window) if r"\n" in pattern.regex else regex.finditer(window, begin, stop):
            name = found["name"] if regex.groupindex else b""
            yield rule, pattern, found.start(), found.end(), name.decode(errors="replace")
    found_secrets = secrets.find(window, program=patterns.program) if patterns.additions else []
    for kind, run in groupby(found_secrets, lambda secret: secret.kind):
        spans = [(secret.start, secret.end) for secret in run]
        if kind in SECRET_PATTERNS:
            for start, end in [(spans[0][0], spans[-1][1])] if kind == "key" else spans:
                yield SECRET, SECRET_PATTERNS[kind], start, end, ""
