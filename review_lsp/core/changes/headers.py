"""A hunk's header: the name of the function, class or section that holds it. Found by indentation and patterns."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.line_structure import MARKDOWN, LineStructure
from review_lsp.core.changes.versions import text_of
from review_lsp.core.lexing import extension_of, language_of
from review_lsp.core.notebooks.display import cell_name
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.core.paths import is_notebook
from review_lsp.core.text import readable

MAX_LINE = 300  # bytes of a line that are searched for a name
MAX_NAMES = 4  # the innermost ones

_CONTROL = r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|return|new|throw|using|lock|try|await)\b)"
_TYPE = r"(?:[\w@]+\s+)*?(?:class|struct|interface|enum|record|union|object|trait)\s+(?:class\s+)?(\w+)(?![^(]*[*;])"
_FUNCTION = r"(?:(\w+)(?:<[^>]*>)?::)?(~?\w+)(?:<[^>]*>)?\s*\("
# Each pattern matches the start of a line, after its indentation. Its groups are the parts of the name.
_DEFINITIONS = {
    "python": [r"(?:async\s+)?(?:def|class)\s+(\w+)"],
    "ruby": [r"(?:private\s+)?def\s+(?:self\.)?([\w.]+[?!=]?)", r"(?:class|module)\s+([\w:]+)"],
    "go": [r"func\s+\((?:\w+\s+)?\*?(\w+)[^)]*\)\s*(\w+)", r"(?:func|type)\s+(\w+)"],
    "rust": [
        r"""(?:pub(?:\([^)]*\))?\s+)?(?:(?:const|async|unsafe|extern|"C")\s+)*(?:fn|struct|enum|trait|mod)\s+(\w+)""",
        r"(?:unsafe\s+)?impl\b.*\sfor\s+&?(?:\w+::)*(\w+)",
        r"(?:unsafe\s+)?impl(?:<.*?>)?\s+(?:\w+::)*(\w+)",
        r"macro_rules!\s*(\w+)",
    ],
    "js": [
        r"(?:\w+\s+)*?(?:function\b\s*\*?|(?:class|interface|enum|namespace|type)\s)\s*(?!extends\b)([\w$]+)",
        # const total = (items) => {        total: function () {
        r"(?:\w+\s+)*([\w$.]+)\s*(?::[^=]*)?[=:]\s*(?:async\s+)?(?:function\b|.*=>\s*[{(]?\s*$|\(\s*$)",
        # async total(items): number {
        rf"{_CONTROL}(?:\w+\s+)*\*?(?!function\b)(#?[\w$]+)\s*(?:<.*>)?\((?:\s*$|(?!.*\bfunction\b).*\)[^=]*\{{\s*$)",
    ],
    "c": [
        _TYPE,
        # static int *Cart::total(int x,
        rf"{_CONTROL}(?:[\w:<>,\[\]*&?.@]++\s++)+[*&]*{_FUNCTION}[^;]*$",
        # Cart(int x) {
        rf"{_CONTROL}{_FUNCTION}[^;]*\)[\w\s,]*\{{?$",
    ],
}
_DEFINITIONS["java"] = _DEFINITIONS["c"]
# Lines that stand at the indentation of a definition without ending it: a brace, the end of a signature, a label.
_NOT_AN_OPENER = re.compile(rb"[{)\]>#]|//|/\*|\*|--|where\b|\w+:\s*$")
_PYTHON_NOT_AN_OPENER = re.compile(rb"[)\]#]")
_HEADING = re.compile(rb" {0,3}#{1,6}[ \t]+(.*)")


def hunk_headers(change: FileChange) -> list[str]:
    """For each hunk a name such as "Cart.total", or "" if nothing holds it. Mask secrets in it before showing it."""
    if change.old and is_notebook(change.path) and (notebook := read_notebook(change.path, text_of(change.new))):
        return [cell_name(notebook, hunk.new.start) if hunk.kind == "text" else "" for hunk in change.hunks]
    is_markdown = extension_of(change.path) in MARKDOWN
    if not (change.old and change.new and (is_markdown or has_definitions(change.path))):
        return [""] * len(change.hunks)
    structure = LineStructure(change.path, text_of(change.new))
    finder = _Sections(structure) if is_markdown else _Definitions(structure)
    return [finder.header(hunk) if hunk.kind == "text" else "" for hunk in change.hunks]


class _Sections:
    def __init__(self, structure: LineStructure) -> None:
        self._headings = [
            (line, readable(found[1][:MAX_LINE]).rstrip("# \t"))
            for line, text in enumerate(structure.lines)
            if (found := _HEADING.match(text)) and not structure.in_string(line)
        ]

    def header(self, hunk: Hunk) -> str:
        above = bisect_right(self._headings, hunk.new.start - 1, key=lambda heading: heading[0])
        return self._headings[above - 1][1] if above else ""


class _Definitions:
    """Walks up from each hunk to lines with less indentation. That reads far less than a scan of the file would."""

    def __init__(self, structure: LineStructure) -> None:
        self._structure = structure
        self._skipped = _PYTHON_NOT_AN_OPENER if structure.language == "python" else _NOT_AN_OPENER
        self._walked_from = 0
        self._openers: list[tuple[int, list[str]]] = []  # above `_walked_from`: each one's indentation and name

    def header(self, hunk: Hunk) -> str:
        first = (hunk.added.strip() and hunk.added) or hunk.removed
        first = first.lstrip(b"\r\n")
        width = len(first) - len(first.lstrip())
        self._walk_to(min(hunk.new.start, len(self._structure.lines)))
        names = [name for indent, parts in self._openers if indent < width for name in parts]
        if hunk.removed and hunk.added:  # a changed signature is held by its own function
            names += self._name(first[:MAX_LINE].split(b"\n")[0].strip())
        return ".".join(names[-MAX_NAMES:])

    def _walk_to(self, end: int) -> None:
        if end < self._walked_from:
            self._walked_from, self._openers = 0, []
        found = list(self._less_indented(end))
        kept = [opener for opener in self._openers if not found or opener[0] < found[-1][0]]
        self._walked_from, self._openers = end, kept + found[::-1]

    def _less_indented(self, end: int) -> Iterator[tuple[int, list[str]]]:
        limit = MAX_LINE
        for line in reversed(self._structure.lines[self._walked_from : end]):
            text = line.lstrip()
            if text and (indent := len(line) - len(text)) < limit and not self._skipped.match(text):
                limit = indent
                yield indent, self._name(text)
                if indent == 0:
                    return

    def _name(self, text: bytes) -> list[str]:
        return definition_name(self._structure.language, text)


def has_definitions(path: str) -> bool:
    return language_of(path) in _DEFINITIONS


def definition_name(language: str, text: bytes) -> list[str]:
    """The parts of the name that a line defines, if it does. `text` is the line without its indentation."""
    line = text[:MAX_LINE].decode(errors="replace").rstrip()
    for pattern in _patterns(language):
        if found := pattern.match(line):
            return [part for part in found.groups() if part]
    return []


@cache
def _patterns(language: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _DEFINITIONS[language]]
