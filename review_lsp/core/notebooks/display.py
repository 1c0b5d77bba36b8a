"""A notebook's lines as people read them."""

import json
import re
from collections.abc import Sequence

from review_lsp.core.language import _
from review_lsp.core.notebooks.reading import Notebook
from review_lsp.core.paths import is_notebook

_PICTURE = re.compile(r'("(?:image/[\w.+-]+|application/pdf)": ?")([\w+/=\\]{200,})')
_QUOTED = re.compile(r'\s*"(.*)",?')
_STRING = re.compile(r'\s*"(?:[^"\\]|\\.)*+",?')
_ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)")  # half of a surrogate pair stays as it is


def without_pictures(path: str, lines: list[str]) -> list[str]:
    if not is_notebook(path):
        return lines
    words = _("({count} characters)")
    return [_PICTURE.sub(lambda found: found[1] + words.format(count=len(found[2])), line) for line in lines]


def unquoted(line: str, columns: Sequence[int] = ()) -> tuple[str, list[int]]:
    """A line of a cell's source without JSON's quoting, and where these columns of the JSON are in it."""
    quoted = _QUOTED.fullmatch(line)
    if quoted is None:
        return line, list(columns)
    source = _unescaped(quoted[1])
    before = (quoted[1][: max(column - quoted.start(1), 0)] for column in columns)
    return source, [min(len(_unescaped(text)), len(source)) for text in before]


def unquoted_with_marks(line: str, marks: Sequence[tuple[int, int]]) -> tuple[str, list[tuple[int, int]]]:
    source, columns = unquoted(line, [column for mark in marks for column in mark])
    return source, list(zip(columns[::2], columns[1::2], strict=True))


def is_string(line: str) -> bool:
    """Whether the line holds one string of a list, as a line of source does. For lines that are shown by themselves."""
    return bool(_STRING.fullmatch(line))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if len(escape[1]) > 1:
            return chr(int(escape[1][1:], 16))
        if escape[1] == "n" and escape.end() == len(text):
            return ""
        return {'"': '"', "\\": "\\", "t": "\t"}.get(escape[1], escape[0])

    return _ESCAPE.sub(character, text)


def source_in(lines: Sequence[str]) -> str | None:
    """The source, if these lines of the file are all of one cell's and nothing else."""
    try:
        members = json.loads("{" + "".join(lines).rstrip().removesuffix(",") + "}")
        return "".join(members["source"]) if members.keys() == {"source"} else None
    except (ValueError, TypeError, RecursionError):
        return None


def source_line_numbers(notebook: Notebook | None) -> set[int]:
    spans = map(notebook.source_lines, notebook.cells) if notebook else ()
    return {line for span in spans if span for line in range(*span)}


def output_line_numbers(notebook: Notebook | None) -> set[int]:
    """The lines that hold nothing but outputs."""
    if notebook is None:
        return set()
    spans = (notebook.lines_of(cell.members["outputs"]) for cell in notebook.cells if "outputs" in cell.members)
    return {line for span in spans for line in range(span.start + 1, span.end - 1)}


def cell_name(notebook: Notebook, line: int) -> str:
    """Of the cell that holds this line, counted from 1."""
    for number, cell in enumerate(notebook.cells, 1):
        first = min(member.start for member in cell.members.values())
        if notebook.line_of(first) - 1 <= line <= notebook.line_of(cell.closing):
            return _("cell {number}").format(number=number)
    return ""
