"""One file's review, laid over the text that the editor shows."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from review_lsp.core.anchors.unchanged import common_ends
from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.text import Span
from review_lsp.lsp.pages import Page
from review_lsp.review.listing.changes import file_change
from review_lsp.review.remarks.comments import Thread, comments_written_on, place_comments
from review_lsp.review.remarks.findings import Finding, findings_in
from review_lsp.review.session.overview import count_accepted
from review_lsp.review.state.review import Review

TOP = Span(0, 0)
_KEYSTROKE = 4  # bytes
Marked = TypeVar("Marked", Hunk, Thread, Finding)


class Facts(NamedTuple):
    """What every file's picture shows of the whole review."""

    mode: bool
    queued: int  # comments and rejections
    running: bool  # a job of this server


class Picture:
    def __init__(
        self,
        review: Review,
        facts: Facts,
        uri: str,
        path: str,
        version: int | None,
        page: Page,
        data: bytes | None,
        related: frozenset[str] | None,
        earlier: "Picture | None" = None,
    ) -> None:
        """`data` is the page as the file's bytes. `related` are the files that code has moved to or from, if known.

        `earlier` is the last picture, if nothing but the page has changed since.
        """
        self.review, self.facts, self.uri, self.path, self.version, self.page = review, facts, uri, path, version, page
        nearby = related | {path} if related else frozenset()
        self.change: FileChange = file_change(review, path, data, nearby=None if related is None else nearby)
        self.data = text_of(self.change.new) if data is None else data
        paths, shown = {path, self.change.old_path, *(related or ())}, None if data is None else {path: data}
        carried = _carried(review, earlier, data, nearby) if earlier and data else None
        self.provisional = bool(carried)
        threads = comments_written_on(review, paths, shown, nearby=nearby) if carried is None else carried
        self.threads: list[Thread] = [thread for thread in threads if thread.path == path]
        self.hunks = self.change.hunks if facts.mode else ()
        self._find = partial(findings_in, review, [self.change] * facts.mode, paths, shown, nearby=nearby)

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for finding in self._find() if finding.path == self.path and self.review.covers(self.path)]

    @cached_property
    def accepted(self) -> int:
        return count_accepted(self.review, [self.change.old_path]).get(self.change.old_path, 0)

    @cached_property
    def shown(self) -> str:
        """Names what a verdict on the whole file may cover."""
        return " ".join(hunk.id for hunk in self.hunks)

    @cached_property
    def _drift(self) -> list[Edit]:
        """From the scope's new side to the page, where that side is the index or a commit."""
        return diff(text_of(self.change.new), self.data)

    def span_of(self, thing: Hunk | Thread | Finding) -> Span:
        """Its lines in the page's file."""
        if isinstance(thing, Hunk):
            return follow(self._drift, thing.new) if self._drift else thing.new
        if isinstance(thing, Finding) and thing.claim.source == "rule":
            return follow(self._drift, thing.shown_at)
        return thing.shown_at or TOP

    def among(self, things: Iterable[Marked], lines: Span) -> list[Marked]:
        """Those that are marked on any of `lines`."""
        first, last = self.page.rows(lines)
        rows = ((thing, self.page.rows(self.span_of(thing))) for thing in things)
        return [thing for thing, (top, bottom) in rows if top <= last and first <= bottom]

    def hunks_at(self, lines: Span) -> list[Hunk]:
        """A deletion lies between two lines, so it also answers to the one above it."""
        marked = self.among(self.hunks, lines)
        return marked or [hunk for hunk in self.hunks if self.span_of(hunk) == Span(lines.end, lines.end)]


def _carried(review: Review, earlier: Picture, data: bytes, nearby: frozenset[str]) -> list[Thread] | None:
    """After one keystroke, comments far from it only shift: placing each costs a diff, which can wait for a pause."""
    if abs(len(data) - len(earlier.data)) > _KEYSTROKE or not earlier.threads:
        return None
    ends = common_ends(earlier.data, data)
    if max(ends.old, ends.new) - ends.head - ends.tail > 2:
        return None
    threads = []
    for thread in earlier.threads:
        moved = thread.shown_at and ends.follow(thread.shown_at)
        if thread.candidates or (thread.shown_at and not moved):
            threads += place_comments(review, [thread.comment], {earlier.path: data}, nearby=nearby)
        else:
            threads.append(replace(thread, shown_at=moved, span=moved if thread.side == "new" else thread.span))
    return threads
