"""One file's review at one moment, made within a keystroke."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from review_lsp.core.anchors.unchanged import common_ends
from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.paths import within
from review_lsp.core.text import Span
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.listing.changes import file_change
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.remarks.comments import Thread, comments_written_on, place_comments
from review_lsp.review.remarks.findings import Finding, findings_in
from review_lsp.review.session.snapshots import ReviewSnapshot, count_accepted
from review_lsp.review.state.editor import Buffer
from review_lsp.review.state.review import Review
from review_lsp.review.status import count_queued, review_mode
from review_lsp.review.views.groups import GroupView
from review_lsp.review.views.hunks import HunkView, PartView, part_views, since_look_views
from review_lsp.store import rejections

TOP = Span(0, 0)
_KEYSTROKE = 4  # bytes


class OpenFile(NamedTuple):
    buffer: Buffer | None  # None: the file is not text to git, or too large, so the disk's version is reviewed
    disk: Version | None


@dataclass(frozen=True, eq=False)
class FileSnapshot:
    review: Review
    path: str
    data: bytes  # the text that the person sees
    change: FileChange
    threads: list[Thread]
    mode: bool  # whether review mode is on
    queued: int  # the comments and rejections of the whole review
    related: frozenset[str]  # this file, and those that its code has moved to or from
    buffer: Buffer | None  # if `data` is the editor's
    provisional: bool  # made while typing, so threads may only be shifted; the next listing replaces it
    grouped: ReviewSnapshot | None  # the one in which groups were last found, if this file is in any
    accepted_by: Mapping[str, list[str]]  # by hunk, who accepted it in another clone

    @property
    def hunks(self) -> tuple[Hunk, ...]:
        """Those to show."""
        return self.change.hunks if self.mode else ()

    @cached_property
    def findings(self) -> list[Finding]:
        """Computed on first use, so that lenses need not wait for the rules."""
        changes, buffers = [self.change] if self.mode else [], {self.path: self.data} if self.buffer else None
        found = findings_in(self.review, changes, {*self.related, self.change.old_path}, buffers, nearby=self.related)
        return [finding for finding in found if finding.path == self.path and self.review.covers(self.path)]

    @cached_property
    def groups(self) -> list[GroupView]:
        return [group for group in self.grouped.groups if self.path in group.paths] if self.grouped else []

    def group_of(self, hunk: Hunk) -> GroupView | None:
        """The first group that explains it, if it holds nothing but groups."""
        return self._groups_by_hunk.get(hunk.id)

    @cached_property
    def _groups_by_hunk(self) -> dict[str, GroupView]:
        return {key: group for group in reversed(self.groups) for key in group.hunks}

    @cached_property
    def parts(self) -> list[PartView]:
        """The definitions in its long hunks."""
        return part_views(self.change) if self.mode else []

    @cached_property
    def since_look(self) -> list[HunkView]:
        return since_look_views(self.review, [self.change]).get(self.path, []) if self.hunks else []

    @cached_property
    def accepted(self) -> int:
        return count_accepted(self.review, [self.change.old_path]).get(self.change.old_path, 0)

    @cached_property
    def rejected(self) -> int:
        """The hunks that were rejected since the last submit."""
        return len(rejections.unsent(self.review.store, self.review.id, [self.path]))

    @cached_property
    def shown(self) -> str:
        """Names the hunks that a verdict on the whole file may cover."""
        return " ".join(hunk.id for hunk in self.hunks)

    @property
    def is_unsaved(self) -> bool:
        return bool(self.buffer and self.buffer.unsaved)

    @property
    def can_reject(self) -> bool:
        return self.review.scope.can_reject and not self.change.conflicted

    def describe(self, hunk: Hunk) -> str:
        return describe_hunk(self.change, hunk, self.accepted_by.get(hunk.id, ()))

    def span_of(self, thing: Hunk | PartView | Thread | Finding) -> Span:
        """Its lines in `data`."""
        if isinstance(thing, Hunk):
            return follow(self._drift, thing.new) if self._drift else thing.new
        if isinstance(thing, PartView):
            return follow(self._drift, thing.span)
        if isinstance(thing, Finding) and thing.claim.source == "rule":
            return follow(self._drift, thing.shown_at)
        return thing.shown_at or TOP

    @cached_property
    def _drift(self) -> list[Edit]:
        """The edits from the scope's new side to `data`. There are some only if that side is the index or a commit."""
        new = text_of(self.change.new)
        return [] if new == self.data else diff(new, self.data)


@dataclass
class _Kept:
    file: OpenFile
    state: object  # the review, and the generation of its store
    snapshot: FileSnapshot | None = None
    is_stale: bool = False


class FileSnapshots:
    """Keeps the latest snapshot of each open file."""

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._related: Mapping[str, frozenset[str]] | None = None  # None until the whole review was listed
        self._findings: set[tuple[str, str]] = set()  # of the last listing: each one's path and id
        self.grouped: ReviewSnapshot | None = None

    def knows_disk(self, path: str, file: OpenFile) -> bool:
        return path in self._kept and self._kept[path].file.disk == file.disk

    def invalidate(self, written: Collection[str]) -> None:
        """`written` are files or folders."""
        for path, kept in self._kept.copy().items():
            if written and within(path, written):
                kept.is_stale = True

    def set_related(self, related: Mapping[str, frozenset[str]]) -> None:
        """Call it after each listing of the whole review. Provisional snapshots are then made again."""
        earlier, self._related = self._related or {}, related
        for path, kept in self._kept.copy().items():
            may_have_moved = related is not earlier and (path in related or path in earlier)
            if may_have_moved or kept.snapshot is None or kept.snapshot.provisional:
                kept.is_stale = True

    def set_findings(self, findings: Collection[Finding]) -> None:
        """A listing runs the rules that compare files, so an unchanged file may gain or lose findings."""
        earlier, self._findings = self._findings, {(finding.path, finding.id) for finding in findings}
        self.invalidate({path for path, _key in earlier ^ self._findings})

    def set_grouped(self, snapshot: ReviewSnapshot) -> None:
        """`snapshot` has found its groups."""
        earlier, self.grouped = self.grouped, snapshot
        if snapshot is not earlier:
            self.invalidate(_grouped_paths(earlier) | _grouped_paths(snapshot))

    def get(self, review: Review, path: str, file: OpenFile | None) -> FileSnapshot:
        if file is None:
            self._kept.pop(path, None)
            return self._make(review, path, None, None)
        state, kept = (review, review.store.generation()), self._kept.get(path)
        if kept and kept.snapshot and kept.file is file and kept.state == state and not kept.is_stale:
            return kept.snapshot
        fresh = self._kept[path] = _Kept(file, state)  # kept first, so that a write meanwhile makes it stale
        earlier = kept.snapshot if kept and kept.state == state and not kept.is_stale else None
        fresh.snapshot = self._make(review, path, file.buffer, earlier)
        return fresh.snapshot

    def _make(self, review: Review, path: str, buffer: Buffer | None, earlier: FileSnapshot | None) -> FileSnapshot:
        """`earlier` is the last snapshot, if only the buffer has changed since."""
        known, data = self._related, buffer.data if buffer else None
        grouped = self.grouped
        related = frozenset([path, *(known or {}).get(path, ())])
        change = file_change(review, path, data, nearby=None if known is None else related)
        shifted = _shift_threads(review, earlier, data) if earlier and data else None
        buffers = None if data is None else {path: data}
        threads = shifted or comments_written_on(review, {*related, change.old_path}, buffers, nearby=related)
        return FileSnapshot(
            review=review,
            path=path,
            data=text_of(change.new) if data is None else data,
            change=change,
            threads=[thread for thread in threads if thread.path == path],
            mode=earlier.mode if earlier else review_mode(review),
            queued=earlier.queued if earlier else count_queued(review),
            related=related,
            buffer=buffer,
            provisional=earlier is not None,
            grouped=grouped if grouped and any(path in group.paths for group in grouped.groups) else None,
            accepted_by=earlier.accepted_by if earlier else accepting_names(review, [change]),
        )


def _grouped_paths(snapshot: ReviewSnapshot | None) -> set[str]:
    return {path for group in snapshot.groups for path in group.paths} if snapshot else set()


def _shift_threads(review: Review, earlier: FileSnapshot, data: bytes) -> list[Thread] | None:
    """After one keystroke, comments far from it only shift. Placing each costs a diff, which can wait for a pause."""
    if abs(len(data) - len(earlier.data)) > _KEYSTROKE or not earlier.threads:
        return None
    ends = common_ends(earlier.data, data)
    if max(ends.old, ends.new) - ends.head - ends.tail > 2:
        return None
    threads = []
    for thread in earlier.threads:
        moved = thread.shown_at and ends.follow(thread.shown_at)
        if thread.candidates or (thread.shown_at and not moved):
            threads += place_comments(review, [thread.comment], {earlier.path: data}, nearby=earlier.related)
        else:
            threads.append(replace(thread, shown_at=moved, span=moved if thread.side == "new" else thread.span))
    return threads
