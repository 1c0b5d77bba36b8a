"""A notebook's lines in the terminal: its cells' source, without the JSON around it."""

from collections.abc import Sequence

from msgspec.structs import replace

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.notebooks.display import output_line_numbers, source_line_numbers, unquoted
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.review.views.hunks import ChangedView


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
