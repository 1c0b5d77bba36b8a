"""A notebook's lines in the terminal: its cells' source, without the JSON around it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from review_lsp.cli.code_output import MARGIN, changed_row
from review_lsp.cli.terminal import plain
from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.notebooks.display import output_line_numbers, source_in, source_line_numbers, unquoted
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.core.text import readable, split_lines
from review_lsp.review.views.hunks import ChangedView, HunkView


class NotebookRows:
    """Lines count from zero."""

    def __init__(self, change: FileChange) -> None:
        versions = {"old": change.old, "new": change.new}
        notebooks = {side: read_notebook(change.path, text_of(version)) for side, version in versions.items()}
        self._is_valid = {side: notebook is not None for side, notebook in notebooks.items()}
        self._sources = {side: source_line_numbers(notebook) for side, notebook in notebooks.items()}
        self.outputs = {side: output_line_numbers(notebook) for side, notebook in notebooks.items()}

    def is_source(self, side: str, number: int) -> bool:
        """All of a broken notebook is."""
        return number in self._sources[side] or not self._is_valid[side]

    def row(self, side: str, number: int, line: str, marks: Sequence[ChangedView]) -> tuple[str, list[ChangedView]]:
        if number not in self._sources[side]:
            return line, list(marks)
        source, columns = unquoted(line, [column for mark in marks for column in (mark.start, mark.end)])
        places = zip(marks, columns[::2], columns[1::2], strict=True)
        return source, [replace(mark, start=start, end=end) for mark, start, end in places]


def whole_source_rows(hunk: HunkView) -> list[str]:
    """For a hunk that replaces all of a cell's source, as when a tool writes it as one string. Otherwise none."""
    old, new = source_in(hunk.removed), source_in(hunk.added)
    return [] if old is None or new is None or old == new else list(_compared(old, new))


def _compared(old: str, new: str) -> Iterator[str]:
    before, after = (f"{source}\n".encode(errors="backslashreplace") for source in (old, new))
    removed, added = ([readable(line) for line in split_lines(text)] for text in (before, after))
    done = 0
    for gone, came in diff(before, after):
        yield from (f"{MARGIN} {plain(line)}" for line in added[done : came.start])
        yield from (changed_row("old", None, line) for line in removed[slice(*gone)])
        yield from (changed_row("new", None, line) for line in added[slice(*came)])
        done = came.end
    yield from (f"{MARGIN} {plain(line)}" for line in added[done:])
