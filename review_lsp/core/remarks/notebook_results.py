"""Ruff's results for a notebook. Its lines count in the code cells laid end to end, not in the file."""

import json
import keyword
import re
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.changes.merge import splice
from review_lsp.core.notebooks.reading import Cell, Notebook
from review_lsp.core.remarks import sarif
from review_lsp.core.remarks.findings import Match, Reach
from review_lsp.core.text import Span, split_lines

# Ruff leaves out a cell in another language: one with any other cell magic, or that starts like `pip install`.
_OTHER_LANGUAGE = re.compile(r"^\s*%%(?!(?:capture|debug|ipytest|prun|pypy|python3?|time|timeit)\b)", re.MULTILINE)
_BARE_COMMAND = re.compile(r"\s*(\w+)[ \t]+(?:(\w+)|[-~/.]\S)")
_MAY_BE_COMMAND = re.compile(r"\s*\w+[ \t]*(?:\n|\Z)")


class _CodeCell(NamedTuple):
    cell: Cell
    span: Span  # in the code
    is_certain: bool  # that ruff has it at those lines too


class NotebookCode:
    def __init__(self, notebook: Notebook, lines: list[bytes]) -> None:
        """`lines` are the file's."""
        self._notebook, self._file = notebook, lines
        self._code: list[bytes] = []
        self._cells: list[_CodeCell] = []
        is_certain = True
        for cell in notebook.cells:
            if cell.get("cell_type") != "code" or _OTHER_LANGUAGE.search(cell.source) or not _is_marked_python(cell):
                continue
            is_command = _is_command(cell.source)
            is_certain &= not (is_command or _MAY_BE_COMMAND.match(cell.source))
            if not is_command:
                start = len(self._code)
                self._code += split_lines(cell.source.encode(errors="replace") + b"\n")
                self._cells.append(_CodeCell(cell, Span(start, len(self._code)), is_certain))

    def match_of(self, result: sarif.SarifResult, *, fixes: bool) -> Match | None:
        """The result on the file's lines. None if no cell has its place."""
        span = sarif.lines_of(result.region, self._code)
        holder = next((each for each in self._cells if span and span.start in range(*each.span)), None)
        if not (span and holder):
            return None
        own = self._notebook.source_lines(holder.cell)
        if own is None:
            return Match(result.claim, self._notebook.lines_of(holder.cell.members["source"]))
        start = min(span.start - holder.span.start + own.start, own.end - 1)
        in_file = Span(start, min(start + span.end - span.start, own.end))
        found = sarif.match_of(result, span, self._code).claim
        if not (fixes and holder.is_certain and found.fix is not None):
            return Match(result.claim, in_file)
        if found.reach:
            first = span.start - found.reach.above
            span = Span(first, first + len(split_lines(found.reach.text.encode())))
        if span.start < holder.span.start or span.end > holder.span.end:
            return Match(result.claim, in_file)
        within = Span(span.start - holder.span.start, span.end - holder.span.start)
        source = splice(b"".join(self._code[slice(*holder.span)]), [(within, found.fix.encode())]).decode()
        reach = Reach(in_file.start - own.start, b"".join(self._file[slice(*own)]).decode(errors="replace"))
        fix = _as_json(source.removesuffix("\n"), holder.cell, reach.text)
        return Match(structs.replace(result.claim, fix=fix, reach=reach), in_file)


def _is_marked_python(cell: Cell) -> bool:
    metadata = cell.get("metadata")
    editor = metadata.get("vscode") if isinstance(metadata, dict) else None
    return not isinstance(editor, dict) or editor.get("languageId", "python") == "python"


def _is_command(source: str) -> bool:
    words = _BARE_COMMAND.match(source)
    return bool(words and not any(keyword.iskeyword(word) or keyword.issoftkeyword(word) for word in words.groups("")))


def _as_json(source: str, cell: Cell, written: str) -> str:
    """The lines of the file for this source. Those that the cell had are spelled as they were `written`."""
    lines = written.removesuffix("\n").split("\n")
    indent = lines[0].removesuffix(lines[0].lstrip())
    spelled = {value: line.strip().removesuffix(",") for value, line in zip(cell.get("source"), lines, strict=True)}
    values = re.findall(r"[^\n]*\n|[^\n]+", source)
    return ",\n".join(indent + spelled.get(value, json.dumps(value, ensure_ascii=False)) for value in values)
