"""The definitions in a long hunk, each of which can be read and decided by itself."""

from functools import lru_cache
from typing import NamedTuple

from review_lsp.core.changes.headers import definition_name, has_definitions
from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.changes.line_structure import LineStructure
from review_lsp.core.text import Span

LONG = 40  # added lines
_DEEPEST = 3  # a method, in a class, in a namespace
_BELONGS_BELOW = (b"@", b"#", b"//", b"/*", b"*", b"[")  # decorators, attributes and comments


class Part(NamedTuple):
    name: str  # empty for the lines above the first definition. Mask secrets in it before showing it.
    span: Span


class _Start(NamedTuple):
    line: int
    indent: int
    name: str


def is_long(hunk: Hunk) -> bool:
    return hunk.kind == "text" and hunk.new.end - hunk.new.start > LONG


def parts_of(path: str, hunk: Hunk) -> list[Part]:
    """They cover all of the hunk's new lines. There are none if it is short, or holds just one."""
    if not (is_long(hunk) and has_definitions(path)):
        return []
    top = hunk.new.start
    return [Part(name, Span(top + start, top + end)) for name, (start, end) in _parts(path, hunk.added)]


@lru_cache(maxsize=16)
def _parts(path: str, text: bytes) -> list[Part]:
    structure = LineStructure(path, text)
    lines, starts = structure.lines, []
    for number, line in enumerate(lines):
        stripped = line.lstrip()
        if stripped and (name := definition_name(structure.language, stripped)) and not structure.in_string(number):
            first = number
            while first and lines[first - 1].lstrip().startswith(_BELONGS_BELOW):
                first -= 1
            starts.append(_Start(first, len(line) - len(stripped), ".".join(name)))
    parts = _divide(Part("", Span(0, text.count(b"\n", 0, -1) + 1)), starts, _DEEPEST)
    if len(parts) > 1 and not b"".join(lines[: parts[0].span.end]).strip():  # only blank lines come first
        parts[:2] = [Part(parts[1].name, Span(0, parts[1].span.end))]
    return parts if len(parts) > 1 else []


def _divide(whole: Part, starts: list[_Start], depth: int) -> list[Part]:
    """`starts` are the definitions inside `whole`. One that is long itself is divided again."""
    if not (starts and depth) or whole.span.end - whole.span.start <= LONG:
        return [whole]
    outer: list[tuple[_Start, list[_Start]]] = []
    for start in starts:
        if outer and (start.indent > outer[-1][0].indent or start.line <= outer[-1][0].line):
            outer[-1][1].append(start)
        else:
            outer.append((start, []))
    first = outer[0][0].line
    parts = [Part(whole.name, Span(whole.span.start, first))] if first > whole.span.start else []
    ends = [*(start.line for start, _inner in outer[1:]), whole.span.end]
    for (start, inner), end in zip(outer, ends, strict=True):
        name = f"{whole.name}.{start.name}" if whole.name else start.name
        parts += _divide(Part(name, Span(start.line, end)), inner, depth - 1)
    return parts
