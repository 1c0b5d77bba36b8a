"""Finds a model's quote in the code. Models often get line numbers wrong, but they copy text accurately."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from review_lsp.core.checks.subjects import Subject
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span

_GUTTER = re.compile(r"^ *\d+(?: [-+ ]| ?$)", re.MULTILINE)
_TOKEN = re.compile(r"[A-Za-z0-9_]+|\S")
_SIGN = re.compile(r"^[-+]", re.MULTILINE)
_FENCE = re.compile(r"\A\s*```[\w+#-]*\r?\n(.*?)[ \t]*```\s*\Z", re.DOTALL)


class QuoteLocation(NamedTuple):
    side: Side
    span: Span
    whole_lines: bool


def locate(subject: Subject, quote: str, line: int | None = None, side: str = "") -> QuoteLocation | None:
    """Find `quote` in the new text or the removed lines. `line` and `side` only choose among several matches."""

    def rank(place: QuoteLocation) -> tuple[int, ...]:
        distance = 0 if line is None else max(place.span.start - line, line + 1 - place.span.end, 0)
        named = line is not None and distance == 0 and place.side == (side or "new")
        other_side = side in ("old", "new") and place.side != side
        return not named, other_side, not place.whole_lines, place.side == "old", not _changed(subject, place), distance

    for reading in _readings(quote):
        places = [QuoteLocation("new", *found) for found in _occurrences(subject.new_lines, reading)]
        removed = (QuoteLocation("old", *found) for found in _occurrences(subject.old_lines, reading))
        places += [place for place in removed if _changed(subject, place)]
        if places:
            return min(places, key=rank)
    return None


def unfenced(code: str) -> str:
    return _FENCE.sub(r"\1", code)


def _changed(subject: Subject, place: QuoteLocation) -> bool:
    spans = (edit.old if place.side == "old" else edit.new for edit in subject.edits)
    return any(span.start < span.end and span.touches(place.span) for span in spans)


def _readings(quote: str) -> Iterator[str]:
    """The quote as given, and then without the fences, line numbers and diff signs that models copy with code."""
    yield quote
    quote = unfenced(quote).strip().strip("`")
    yield quote
    yield _GUTTER.sub("", quote)
    signed = re.sub(r"(?m)^ *\d+ (?=[-+ ])", "", quote)
    for other in "-+":  # a piece of the diff holds both sides
        yield _SIGN.sub("", "\n".join(line for line in signed.split("\n") if not line.startswith(other)))


def _occurrences(lines: Sequence[str], quote: str) -> Iterator[tuple[Span, bool]]:
    """Compares tokens: indentation and wrapping don't matter, but `x = 1` is not in `max = 10`."""
    needle = _tokens(quote)
    if not needle:
        return
    text, starts = _searchable(tuple(lines))
    at = text.find(needle + " ")
    while at >= 0:
        end = at + len(needle)
        first, last = bisect_right(starts, at) - 1, bisect_right(starts, end - 1) - 1
        yield Span(first, last + 1), starts[first] == at and starts[last + 1] == end
        at = text.find(needle + " ", starts[first + 1])


@lru_cache(maxsize=2)  # one reply's findings are mostly about the two sides of one file
def _searchable(lines: tuple[str, ...]) -> tuple[str, list[int]]:
    """The tokens of all lines as one text, and where each line starts in it."""
    tokens = [_tokens(line) for line in lines]
    return "".join(tokens) + " ", list(accumulate(map(len, tokens), initial=0))


def _tokens(text: str) -> str:
    return "".join(f" {token}" for token in _TOKEN.findall(text))
