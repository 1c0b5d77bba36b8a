"""Long work in a worktree: its progress, its live output, and stopping it."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from review_lsp.core.secrets import mask
from review_lsp.core.text import spelled_out
from review_lsp.lsp.client import Client
from review_lsp.lsp.lanes import later
from review_lsp.review.state.review import Review

if TYPE_CHECKING:
    from review_lsp.review.remarks.verification import Verification

_STALLED = 0.7  # seconds


class Job:
    def __init__(self, client: Client, root: str, name: str) -> None:
        self.name = name
        self.token = f"review-lsp-{os.urandom(4).hex()}"
        self.cancel = threading.Event()
        self._client, self._root = client, root
        self._has_progress = False
        self._unfinished = "text", ""
        self._waiting = False  # for the unfinished line to stall
        self._lock = threading.RLock()

    def begin(self, title: str) -> None:
        self._has_progress = self._client.create_progress(self.token)
        self._progress(kind="begin", title=title, cancellable=True)
        self._send("start", title)
        if not (self._has_progress or self._client.has_plugin):
            self._client.say(title + "…")

    def in_worktree(self, root: str) -> "Job":
        """Its part in another worktree, with a stream of its own."""
        if os.path.realpath(root) == os.path.realpath(self._root):
            return self
        part = Job(self._client, root, self.name)
        part.token, part.cancel, part._has_progress = self.token, self.cancel, self._has_progress
        return part

    def output(self, kind: str, text: str) -> None:
        """Streams go out by whole lines, so that a secret is recognised."""
        with self._lock:
            earlier, rest = self._unfinished
            if rest and earlier != kind:
                self._send(earlier, rest + "\n")
                rest = ""
            if kind in ("text", "thought"):
                lines, newline, rest = (rest + text).rpartition("\n")
                text = lines + newline
            self._unfinished = kind, rest
            if rest and not self._waiting:
                self._waiting = True
                later(_STALLED, partial(self._flush, self._unfinished))
            if text:
                self._send(kind, text)

    def _flush(self, then: tuple[str, str]) -> None:
        """Show an unfinished line once the stream has stalled on it."""
        with self._lock:
            kind, rest = now = self._unfinished
            self._waiting = bool(rest) and now is not then
            if self._waiting:
                later(_STALLED, partial(self._flush, now))
            elif rest:
                self._unfinished = kind, ""
                self._send(kind, rest)

    def report(self, message: str, percentage: int | None = None) -> None:
        self._progress(kind="report", message=message[:120], **{"percentage": percentage} if percentage else {})

    def end(self, message: str) -> None:
        self.output("end", message)
        self._progress(kind="end", message=message[:120])

    def _send(self, kind: str, text: str) -> None:
        text = spelled_out(mask(text.replace("\r\n", "\n")))
        self._client.tell_plugin("output", {"root": self._root, "job": self.name, "kind": kind, "text": text})
        if kind in ("text", "tool", "notice") and (line := text.strip().rpartition("\n")[2]):
            self.report(line)
            if not self._client.has_plugin:
                self._client.log(text.rstrip())

    def _progress(self, **value: object) -> None:
        if self._has_progress:
            self._client.tell(types.PROGRESS, {"token": self.token, "value": value})


class Jobs:
    def __init__(self, client: Client, root: str, changed: Callable[[], None]) -> None:
        self._client, self._root, self._changed = client, root, changed
        self._running: list[Job] = []
        self.verified: Verification | None = None  # in memory only: output may hold anything
        self._verified_stale = False

    @contextmanager
    def run(self, name: str, title: str) -> Iterator[Job]:
        job = Job(self._client, self._root, name)
        self._running.append(job)
        self._changed()
        try:
            job.begin(title)
            yield job
        except BaseException as error:
            job.end(str(error))
            raise
        finally:
            self._running.remove(job)
            self._changed()

    def running(self) -> list[str]:
        return [job.name for job in self._running]

    def cancel(self, token: object = None) -> int:
        """All of them, or the one whose progress has this token. Returns how many."""
        chosen = [job for job in list(self._running) if token in (None, job.token)]
        for job in chosen:
            job.cancel.set()
        return len(chosen)

    def wait(self, until: float) -> None:
        while self._running and time.monotonic() < until:
            time.sleep(0.02)

    def keep(self, result: "Verification") -> None:
        self.verified, self._verified_stale = result, False

    def went_stale(self, review: Review) -> bool:
        """Whether the files have only now left the state that the last verification saw."""
        if self.verified is None or self._verified_stale:
            return False
        from review_lsp.review.remarks.verification import is_stale

        self._verified_stale = is_stale(review, self.verified)
        return self._verified_stale

    def verification(self) -> dict[str, object] | None:
        if (result := self.verified) is None:
            return None
        return {"title": result.claim.title, "passed": result.passed, "stale": self._verified_stale}
