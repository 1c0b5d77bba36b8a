"""Keeps the whole review current in the background: unopened files' diagnostics, the status and its warnings."""

import asyncio
import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from lsprotocol.types import Diagnostic

from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.pacing import is_background
from review_lsp.lsp import diagnostics, shapes
from review_lsp.lsp.executors import READS, in_background
from review_lsp.lsp.line_index import LineIndex
from review_lsp.lsp.messages import Status
from review_lsp.lsp.publisher import DiagnosticsPublisher
from review_lsp.lsp.turns import TurnWatcher
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.batches.resuming import resume
from review_lsp.review.inbox import WorktreeSummary, inbox
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.session import ChangeEvent
from review_lsp.review.session.snapshots import ReviewSnapshot

T = TypeVar("T")

_AFTER_EVENT, _LONGEST_WAIT = 0.02, 3.0  # seconds
_LONGEST_TYPING = 20.0  # seconds: the typed file is kept current by itself, so the rest can wait for a pause
_INBOX_PAUSE = 5.0  # seconds
_INBOX_RATIO = 30  # of the pause to the time that reading the inbox took
FILES_WITH_FINDINGS = 200  # unopened ones that get diagnostics, worst first: each costs Neovim a hidden buffer


class _Refreshed(NamedTuple):
    snapshot: ReviewSnapshot
    status: Status
    diagnostics: dict[str, list[Diagnostic]]


def _giving_way(work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
    """Only for work that no keystroke waits for: threads and tasks inherit the mark."""

    def marked() -> T:
        is_background.set(True)
        return work(*arguments)

    return READS.run(marked)


class BackgroundRefresh:
    def __init__(self, worktree: Worktree) -> None:
        self.publisher = DiagnosticsPublisher(worktree)
        self._worktree, self._client = worktree, worktree.client
        self._wanted = asyncio.Event()
        self._written: set[str] = set()  # since the last refresh began
        self._due = math.inf  # when the next one begins, even without a pause
        self._has_started_watch = self._has_taken_drafts = False
        self._grouping_time = 0.0
        self._turns = TurnWatcher(worktree)
        worktree.listeners.append(self._schedule)
        self._inbox_task: asyncio.Task[None] | None = None
        self.task = in_background(self._run())
        self.task.add_done_callback(lambda _task: self._inbox_task and self._inbox_task.cancel())

    def _schedule(self, event: ChangeEvent) -> None:
        self._written |= event.paths
        self._due = min(self._due, time.monotonic() + (_LONGEST_TYPING if event.in_editor else _LONGEST_WAIT))
        self._worktree.postpone_background(_AFTER_EVENT)
        self._wanted.set()

    async def _run(self) -> None:
        worktree = self._worktree
        while True:
            await self._wanted.wait()
            while (pause := min(worktree.quiet_at, self._due) - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            self._due = math.inf
            self._wanted.clear()
            self._written.clear()
            try:
                await self._refresh()
            except Exception as error:
                self._client.tell_plugin("statusChanged", shapes.failed_status(worktree, worktree.report_once(error)))

    async def _refresh(self) -> None:
        worktree = self._worktree
        if not self._has_started_watch:
            await READS.run(worktree.session.start_watching)
            self._has_started_watch = True
            if not worktree.session.is_watching:
                self._wanted.clear()  # the watch sends an event when it has begun, or has failed to
            return
        if not self._has_taken_drafts and worktree.session.is_watching:
            self._has_taken_drafts = True
            in_background(worktree.take_waiting_drafts())
        snapshot, status, found = await _giving_way(self._read)
        self.publisher.publish_unopened(found, but=self._written)
        self.publisher.schedule(ChangeEvent(everything=True))  # the listing may have found code that moved
        for warning in status.warnings:
            if warning not in worktree.reported and not self._client.has_plugin:
                self._client.warn(warning)
        worktree.reported = set(status.warnings)
        self._client.tell_plugin("statusChanged", status)
        if self._client.has_plugin and (self._inbox_task is None or self._inbox_task.done()):
            self._inbox_task = in_background(self._follow_inbox())
        await self._find_groups(snapshot)
        if not self._wanted.is_set():
            await _giving_way(self._release_memory, snapshot)

    async def _follow_inbox(self) -> None:
        """Other worktrees are not watched, so they are read now and then, for as long as there are any."""
        worktree = self._worktree
        while True:
            started = time.monotonic()
            try:
                found = await _giving_way(self._read_inbox)
            except ReviewError:  # the status reports it
                return
            if found != worktree.inbox:
                worktree.inbox = found
                self._wanted.set()
            if not found:
                return
            await asyncio.sleep(max(_INBOX_PAUSE, _INBOX_RATIO * (time.monotonic() - started)))

    def _read_inbox(self) -> list[WorktreeSummary]:
        review = self._worktree.session.review()
        self._worktree.use_language_of(review)
        return inbox(review) if review.repository.has_other_worktrees else []

    async def _find_groups(self, snapshot: ReviewSnapshot) -> None:
        """The longer that took last time, the longer the pause in which it is done."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), min(self._grouping_time, _LONGEST_WAIT))
        if self._wanted.is_set():
            return
        worktree, started = self._worktree, time.monotonic()
        worktree.use_language_of(snapshot.review)
        before = worktree.session.groups
        groups = await _giving_way(worktree.session.find_groups, snapshot)
        self._grouping_time = time.monotonic() - started
        if groups or before:
            self.publisher.schedule(ChangeEvent(everything=True))

    def _read(self) -> _Refreshed:
        """On an executor."""
        worktree = self._worktree
        review = worktree.session.review()
        worktree.use_language_of(review)
        self._turns.refresh(resume(review))
        snapshot = worktree.session.snapshot(synced=False)
        if worktree.jobs.went_stale(review) and not self._client.has_plugin:
            self._client.say(_("The files have changed, so the last verification is stale."))
        return _Refreshed(snapshot, shapes.status(worktree, snapshot), self._diagnostics(snapshot))

    def _diagnostics(self, snapshot: ReviewSnapshot) -> dict[str, list[Diagnostic]]:
        threads: dict[str, list[Thread]] = defaultdict(list)
        findings: dict[str, list[Finding]] = defaultdict(list)
        for thread in () if self._client.plugin.threads else snapshot.threads:
            if thread.path:
                threads[thread.path].append(thread)
        for finding in snapshot.findings:
            is_wanted = snapshot.mode or finding.claim.source != "rule"
            if is_wanted and (finding.path in findings or len(findings) < FILES_WITH_FINDINGS):
                findings[finding.path].append(finding)
        review, found = snapshot.review, {}
        for path, version in review.sides.current({*threads, *findings}).items():
            index = LineIndex.of_file(text_of(version), self._client.encoding)
            found[path] = diagnostics.of_unopened(review, index, threads[path], findings[path])
        return found

    def _release_memory(self, snapshot: ReviewSnapshot) -> None:
        snapshot.pack_texts(but=self._worktree.documents.states)
        if sys.platform == "linux":
            import ctypes

            with suppress(AttributeError):  # glibc keeps what was freed unless it is asked; other libraries do not
                ctypes.CDLL(None).malloc_trim(0)
