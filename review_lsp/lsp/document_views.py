"""A file's snapshot, laid over the lines of the editor's document."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from lsprotocol.types import Range

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.text import Span
from review_lsp.lsp.client import Client
from review_lsp.lsp.line_index import LineIndex
from review_lsp.lsp.uris import join_uri
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.file_snapshots import FileSnapshot
from review_lsp.review.views.hunks import PartView

Marked = TypeVar("Marked", Hunk, Thread, Finding)


@dataclass(frozen=True)
class DocumentView:
    """All that lenses, actions, hovers and diagnostics are made from."""

    client: Client
    uri: str
    version: int | None  # None if the file is not open
    index: LineIndex
    file: FileSnapshot
    has_jobs: bool

    def uri_of(self, path: str) -> str:
        """Of another file in the same worktree."""
        root = self.uri.rsplit("/", self.file.path.count("/") + 1)[0]
        return self.uri if path == self.file.path else join_uri(root, path)

    def range_of(self, thing: Hunk | PartView | Thread | Finding) -> Range:
        return self.index.range(self.file.span_of(thing))

    def rows_of(self, thing: Hunk | PartView | Thread | Finding) -> tuple[int, int]:
        return self.index.rows(self.file.span_of(thing))

    def among(self, things: Iterable[Marked], lines: Span) -> list[Marked]:
        """Those that are marked on any of `lines`."""
        first, last = self.index.rows(lines)
        rows = ((thing, self.rows_of(thing)) for thing in things)
        return [thing for thing, (top, bottom) in rows if top <= last and first <= bottom]

    def hunks_at(self, lines: Span) -> list[Hunk]:
        """A deletion lies between two lines, so it is also found from the line above it."""
        hunks, below = self.file.hunks, Span(lines.end, lines.end)
        return self.among(hunks, lines) or [hunk for hunk in hunks if self.file.span_of(hunk) == below]
