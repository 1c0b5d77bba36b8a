"""Long work in a worktree: its progress, its live output, and stopping it."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

from review_lsp.agents.audience import Audience, PermissionRequest, Progress
from review_lsp.commands.context import Job
from review_lsp.core.errors import CannotAsk
from review_lsp.core.secrets import mask
from review_lsp.core.text import spelled_out
from review_lsp.lsp.client import Client
from review_lsp.lsp.messages import Output, OutputKind, Verified
from review_lsp.review.state.review import Review

if TYPE_CHECKING:
    from review_lsp.review.remarks.verification import Verification

MOST_DIFF_LINES = 30  # in a permission request: an editor's message box does not scroll


class EditorJob(Job):
    def __init__(self, client: Client, root: str, name: str, *, is_silent: bool = False) -> None:
        super().__init__()
        self.name = name
        self.token = f"review-lsp-{os.urandom(4).hex()}"
        self._client, self._root = client, root
        self._has_progress = False
        self.is_guest = False  # it follows a turn that was started elsewhere
        self._is_silent = is_silent  # another job shows its turn, so this one is only counted and can be stopped
        self._attended: list[str] = []

    def begin(self, title: str) -> None:
        if self._is_silent:
            return
        self._has_progress = self._client.create_progress(self.token)
        self._progress(types.WorkDoneProgressBegin(title, cancellable=True))
        self.output("start", title)
        if not (self._has_progress or self._client.has_plugin):
            self._client.say(title + "…")

    def audience(self, root: str) -> Audience:
        if self._is_silent:
            return Audience(cancel=self.cancel, leave=self.leave)
        is_here = not root or os.path.realpath(root) == os.path.realpath(self._root)
        root = self._root if is_here else root
        if not is_here:
            self._attended.append(real := os.path.realpath(root))
            self._client.attended.append(real)

        def show(progress: Progress) -> None:
            self.output(progress.kind, progress.text, root)
            if progress.kind == "notice" and not self._client.has_plugin:
                self._client.warn(progress.text)

        withdrawn = threading.Event()
        return Audience(show, partial(self._permit, root, withdrawn), self.cancel, withdrawn, self.leave)

    def _permit(self, root: str, withdrawn: threading.Event, request: PermissionRequest) -> str | None:
        from review_lsp.agents.permissions import is_edit_inside

        choices = sorted(request.choices, key=lambda each: each.kind != "allow_once")  # the first is the default button
        question = spelled_out("\n".join(request.question(MOST_DIFF_LINES)))
        try:
            chosen = self._client.choose(question, [each.label for each in choices], withdrawn)
        except CannotAsk:
            if self.is_guest:
                withdrawn.wait()  # leave the question to whoever started the turn
            return request.choice("allow_once") if is_edit_inside(Path(root), request) else None  # nobody attends
        if self._client.is_gone:
            self.leave.set()  # that was no refusal
        return None if chosen is None else choices[chosen].id

    def report(self, message: str, percentage: int | None = None) -> None:
        self._progress(types.WorkDoneProgressReport(message=message[:120], percentage=percentage or None))

    def end(self, message: str) -> None:
        self.output("end", message)
        self._progress(types.WorkDoneProgressEnd(message=message[:120]))

    def close(self) -> None:
        for root in self._attended:
            self._client.attended.remove(root)

    def output(self, kind: OutputKind, text: str, root: str = "") -> None:
        if self._is_silent:
            return
        text = spelled_out(mask(text.replace("\r\n", "\n")))
        self._client.tell_plugin("output", Output(root or self._root, self.name, kind, text))
        if kind in ("text", "tool", "notice") and (line := text.strip().rpartition("\n")[2]):
            self.report(line)
            if not self._client.has_plugin:
                self._client.log(text.rstrip())

    def _progress(self, value: object) -> None:
        if self._has_progress:
            self._client.progress(self.token, value)


class Jobs:
    def __init__(self, client: Client, root: str, changed: Callable[[], None]) -> None:
        self._client, self._root, self._changed = client, root, changed
        self._running: list[EditorJob] = []
        self.verified: Verification | None = None  # in memory only: output may hold anything
        self._verified_stale = False

    @contextmanager
    def run(self, name: str, title: str, *, is_silent: bool = False) -> Iterator[EditorJob]:
        job = EditorJob(self._client, self._root, name, is_silent=is_silent)
        self._running.append(job)
        self._changed()
        try:
            job.begin(title)
            yield job
        except BaseException as error:
            job.end(str(error))
            raise
        finally:
            job.close()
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

    def close(self) -> None:
        """An agent's turn goes on without this editor. All other work stops."""
        for job in list(self._running):
            (job.leave if job.name == "submit" else job.cancel).set()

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

    def verification(self) -> Verified | None:
        if (result := self.verified) is None:
            return None
        return Verified(result.claim.title, result.passed, self._verified_stale)
