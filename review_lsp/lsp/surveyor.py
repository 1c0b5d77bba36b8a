"""Keeping the whole review current in the background: unopened files' diagnostics, the status and its warnings."""

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING

from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.lsp import remarks
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.pages import Page
from review_lsp.lsp.protocol import explained
from review_lsp.lsp.remarks import Diagnostic
from review_lsp.lsp.shapes import status_shape
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.live import News
from review_lsp.review.session.overview import Overview, shrink

if TYPE_CHECKING:
    from review_lsp.lsp.worktree import Worktree

# Seconds. Python runs one thread at a time, so a survey waits for a pause in typing, but not for ever.
_AFTER_NEWS, _AFTER_COMMAND, _AFTER_TYPING, _AT_LATEST = 0.02, 0.1, 0.25, 3.0
FILES_WITH_FINDINGS = 200  # unopened ones that get diagnostics, worst first: each costs Neovim a hidden buffer


class Surveyor:
    def __init__(self, worktree: "Worktree") -> None:
        self._worktree, self._client = worktree, worktree.client
        self._woken = threading.Condition()
        self._news: News | None = None
        self._not_before = time.monotonic() + _AFTER_TYPING  # the open file comes first
        self._closed = self._started = self._watching = self._drafts_taken = False
        self._said: set[str] = set()
        self._diagnostics: dict[str, tuple[object, list[Diagnostic]]] = {}

    def wake(self, news: News, *, typed: bool = False) -> None:
        with self._woken:
            self._news = self._news.plus(news) if self._news else news
            self._not_before = max(self._not_before, time.monotonic() + (_AFTER_TYPING if typed else _AFTER_NEWS))
            self._woken.notify()
            if not self._started:
                self._started = True
                aside(self._run)

    def hold(self) -> None:
        """A command is under way, and the editor will ask for lenses right after it."""
        self._not_before = max(self._not_before, time.monotonic() + _AFTER_COMMAND)

    def close(self) -> None:
        with self._woken:
            self._closed = True
            self._woken.notify()

    def complain(self, error: ReviewError) -> str:
        """Say it once for as long as it lasts. That a worktree was removed is no news to whoever removed it."""
        if (message := str(error)) not in self._said and os.path.lexists(os.path.join(self._worktree.root, ".git")):
            self._said.add(message)
            self._client.warn(message)
        return message

    def _run(self) -> None:
        while True:
            with self._woken:
                self._woken.wait_for(lambda: self._news is not None or self._closed)
            latest = time.monotonic() + _AT_LATEST
            while (pause := min(self._not_before, latest) - time.monotonic()) > 0:
                time.sleep(pause)
            with self._woken:
                if self._closed:
                    return
                self._news = None
            try:
                self._survey()
            except Exception as error:
                self._client.tell_plugin("statusChanged", status_shape(self._worktree, self.complain(explained(error))))

    def _survey(self) -> None:
        worktree = self._worktree
        if not self._watching:
            live = worktree.live()
            self._news, self._watching = None, True
            live.start()  # its first news brings us back
            return
        from review_lsp.review.batches.states import recover

        review = worktree.review(synced=False)
        if not self._drafts_taken and worktree.live().is_watching:
            self._drafts_taken = True
            worktree.take_drafts(review)
        recover(review)  # the batches of a process that was killed
        seen = worktree.live().overview(synced=False)
        worktree.painter.relate(_related(seen))
        found = self._unopened(seen, mode=worktree.facts(review).mode)
        worktree.painter.publish_unopened(found, lambda path: bool((news := self._news) and path in news.paths))
        if worktree.jobs.went_stale(review) and not self._client.has_plugin:
            self._client.say(_("The files have changed, so the last verification is stale."))
        for warning in seen.status.warnings:
            if warning not in self._said and not self._client.has_plugin:
                self._client.warn(warning)
        self._said = set(seen.status.warnings)
        if self._client.has_plugin:
            self._client.tell_plugin("statusChanged", status_shape(worktree, seen))
        if self._news is None:
            shrink(seen, but=worktree.documents)
            _release_memory()

    def _unopened(self, seen: Overview, *, mode: bool) -> dict[str, list[Diagnostic]]:
        threads: dict[str, list[Thread]] = defaultdict(list)
        findings: dict[str, list[Finding]] = defaultdict(list)
        for thread in () if self._client.plugin.threads else seen.threads:
            if thread.path:
                threads[thread.path].append(thread)
        for finding in seen.findings:
            wanted = mode or finding.claim.source != "rule"
            if wanted and (finding.path in findings or len(findings) < FILES_WITH_FINDINGS):
                findings[finding.path].append(finding)
        known, self._diagnostics = self._diagnostics, {}
        for path, version in seen.review.sides.current({*threads, *findings}).items():
            inputs = threads[path], findings[path], version
            if path not in known or known[path][0] != inputs:
                page = Page.of_file(text_of(version), self._client.encoding)
                known[path] = inputs, remarks.of_remarks(seen.review, page, threads[path], findings[path])
            self._diagnostics[path] = known[path]
        return {path: found for path, (_inputs, found) in self._diagnostics.items()}


def _release_memory() -> None:
    """glibc keeps what was freed unless it is asked."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def _related(seen: Overview) -> dict[str, frozenset[str]]:
    """For each file, the others that its code has moved to or come from."""
    groups = [{change.path, change.old_path} for change in seen.changes]
    groups += [{finding.path, finding.origin or finding.path} for finding in seen.findings]
    for thread in seen.threads:
        if thread.path and (anchor := thread.comment.anchor):
            groups.append({thread.path, anchor.path, *(candidate.path for candidate in thread.candidates)})
    related: dict[str, frozenset[str]] = {}
    for group in (group for group in groups if len(group) > 1):
        related.update({path: related.get(path, frozenset()) | group for path in group})
    return related
