"""Reading coverage reports: LCOV, Cobertura and Go's cover profiles."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from xml.parsers import expat

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import DEEPEST, NestedTooDeeply
from review_lsp.core.text import Span

Blocks = dict[Span, bool]  # lines of code, and whether a test ran them

_LCOV_LINE = re.compile(r"(\d{1,9}),(-?[\d.]+(?:e\+?\d+)?)(?:,.*)?", re.IGNORECASE)
_GO_BLOCK = re.compile(r"(.+):(\d{1,9})\.\d+,(\d{1,9})\.(\d+) (\d+) (\d+)")


class CoverageReport(NamedTuple):
    files: dict[str, Blocks]  # by the name that the tool gave
    sources: Sequence[str] = ()  # folders that the names may count from


class _Malformed(Exception):
    """Its arguments are the line and the cause."""


def read(name: str, data: bytes) -> CoverageReport | None:
    """None if the file is in none of these formats."""
    encoding = json.detect_encoding(data)
    start = data[:4096].decode(encoding, errors="replace").lstrip().lower()
    for pattern, kind, parse in _FORMATS:
        if re.match(pattern, start):
            try:
                return parse(data.decode(encoding, errors="replace"))
            except _Malformed as error:
                line, cause = error.args
                message = _("{name}:{line} is not a valid {format} report: {cause}.")
                raise ReviewError(
                    message.format(name=name, line=line, format=kind, cause=cause),
                    hint=_("Run the tests again, and have the tool write the whole report to this file."),
                ) from None
    return None


def _add(blocks: Blocks, first: int, last: int, ran: bool) -> None:
    """Reports that were joined name a line several times. It ran if it did in any."""
    if first:  # an empty file has a line 0
        span = Span(first - 1, last)
        blocks[span] = ran or blocks.get(span, False)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, raw in enumerate(text.splitlines(), 1) if (line := raw.strip()))


def _lcov(text: str) -> CoverageReport:
    files: dict[str, Blocks] = {}
    blocks, number = None, 1
    for number, line in _lines(text):
        key, colon, value = line.partition(":")
        key = key.upper()
        if key == "SF":
            blocks = files.setdefault(value, {})
        elif key == "END_OF_RECORD":
            blocks = None
        elif key == "DA":
            found = _LCOV_LINE.fullmatch(value)
            if blocks is None or not found:
                raise _Malformed(number, _("expected {form}").format(form="SF:FILE, DA:LINE,COUNT"))
            _add(blocks, int(found[1]), int(found[1]), ran=_is_positive(found[2]))
        elif not colon and not line.startswith("#"):
            raise _Malformed(number, _("expected {form}").format(form="KEY:VALUE"))
    if blocks is not None:
        raise _Malformed(number, _("it is cut off before end_of_record"))
    return CoverageReport(files)


def _is_positive(count: str) -> bool:
    return count[0] != "-" and bool(count.strip("0."))


def _go(text: str) -> CoverageReport:
    files: dict[str, Blocks] = defaultdict(dict)
    for number, line in _lines(text):
        if line.lower().startswith("mode:"):
            continue
        found = _GO_BLOCK.fullmatch(line)
        if not found or int(found[3]) < int(found[2]):
            raise _Malformed(number, _("expected {form}").format(form="FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT"))
        name, first, last, end_column, statements, count = found.groups()
        if _is_positive(statements):
            # A block that ends before a line's first column has nothing on that line.
            end = max(int(last) - 1, int(first)) if end_column == "1" else int(last)
            _add(files[name], int(first), end, ran=_is_positive(count))
    return CoverageReport(dict(files))


class _Cobertura:
    """Reads the elements as they come, so that a large report needs no tree in memory."""

    def __init__(self) -> None:
        self._files: dict[str, Blocks] = {}
        self._sources: list[str] = []
        self._blocks: Blocks = {}
        self._open: list[str] = []
        self._blank_lines = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = lambda _name: self._open.pop()
        self._parser.CharacterDataHandler = self._text
        # No tool declares entities, and a few of them can expand to gigabytes.
        self._parser.EntityDeclHandler = lambda *_declaration: self._refuse(_("it declares XML entities"))

    def read(self, text: str) -> CoverageReport:
        self._blank_lines = text.count("\n", 0, text.index("<"))
        try:
            self._parser.Parse(text.lstrip(), True)
        except expat.ExpatError as error:
            raise _Malformed(error.lineno + self._blank_lines, expat.ErrorString(error.code)) from None
        return CoverageReport(self._files, [source.strip() for source in self._sources])

    def _refuse(self, cause: str) -> None:
        raise _Malformed(self._parser.CurrentLineNumber + self._blank_lines, cause)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.lower()
        self._open.append(name)
        if len(self._open) > DEEPEST:
            self._refuse(str(NestedTooDeeply()))
        elif self._open[0] != "coverage" or self._open[1:] == ["project"]:  # JaCoCo's and Clover's formats
            self._refuse(_("expected {form}").format(form="<coverage><packages>"))
        elif name == "source":
            self._sources.append("")
        elif name == "class":
            if not attributes.get("filename"):
                self._refuse(_("expected {form}").format(form='<class filename="FILE">'))
            self._blocks = self._files.setdefault(attributes["filename"], {})
        elif self._open[-3:] == ["class", "lines", "line"]:  # a method's lines only repeat them
            found = _LCOV_LINE.fullmatch(f"{attributes.get('number')},{attributes.get('hits')}")
            if found:
                _add(self._blocks, int(found[1]), int(found[1]), ran=_is_positive(found[2]))
            else:
                self._refuse(_("expected {form}").format(form='<line number="LINE" hits="COUNT">'))

    def _text(self, text: str) -> None:
        if self._open[-1] == "source":
            self._sources[-1] += text


_FORMATS: list[tuple[str, str, Callable[[str], CoverageReport]]] = [
    (r"(?:#.*\n\s*)*(?:tn|sf):", "LCOV", _lcov),
    (r"mode:", "Go cover", _go),
    (r"<", "Cobertura", lambda text: _Cobertura().read(text)),
]
