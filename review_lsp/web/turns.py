"""The agents' turns that were started from the page: their output, their questions, and how they ended."""

import os
import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from review_lsp.agents.audience import Audience, PermissionRequest, Progress
from review_lsp.commands.batches import Delivery
from review_lsp.commands.context import Job
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.batches.timeline import Receipt

MOST_PASSAGES = 200  # of each worktree's output
LONGEST_PASSAGE = 20_000

Results = Mapping[str, Receipt | ReviewError]  # by worktree


class Question(NamedTuple):
    root: str
    request: PermissionRequest
    answers: SimpleQueue[str | None]


class Turn(Job):
    """It goes on when the page is closed, and a question waits until one is opened again."""

    def __init__(self, send: Callable[[Job], Result], changed: Callable[[], None]) -> None:
        super().__init__()
        self.id = os.urandom(6).hex()
        self.output: dict[str, deque[Progress]] = {}
        self.questions: dict[str, Question] = {}
        self._cancels: dict[str, threading.Event] = {}  # by worktree, since each has its own agent
        self.results: Results | None = None
        self._changed = changed
        self._thread = threading.Thread(target=copy_context().run, args=[self._run, send])
        self._thread.start()

    def audience(self, root: str) -> Audience:
        output = self.output.setdefault(root, deque(maxlen=MOST_PASSAGES))
        cancel = self._cancels.setdefault(root, threading.Event())
        if self.cancel.is_set():
            cancel.set()
        return Audience(partial(self._hear, output), partial(self._ask, root), cancel)

    def answer(self, question: str, choice: str | None) -> None:
        if (asked := self.questions.pop(question, None)) is None:
            raise ReviewError(_("That question is no longer open."), hint=_("Reload the page."))
        asked.answers.put(choice if any(offered.id == choice for offered in asked.request.choices) else None)

    def stop(self, root: str | None = None) -> None:
        """The agent of one worktree, or all."""
        if root is None:
            self.cancel.set()
        for own, cancel in list(self._cancels.items()):
            if root in (None, own):
                cancel.set()
        self._refuse_cancelled()

    def is_stopped(self, root: str) -> bool:
        return root in self._cancels and self._cancels[root].is_set()

    def wait(self) -> None:
        self._thread.join()

    def _run(self, send: Callable[[Job], Result]) -> None:
        results: Results = {"": ReviewError(_("The turn broke off."), hint=_("The timeline shows what became of it."))}
        try:
            delivery = send(self)
            assert isinstance(delivery, Delivery)
            results = delivery.receipts
        except ReviewError as error:
            results = {"": error}
        finally:
            self.results = results
            self.stop()
            self._changed()

    def _hear(self, output: deque[Progress], progress: Progress) -> None:
        if progress.kind == "thought":
            return
        if progress.kind == "text" and output and output[-1].kind == "text":
            # One passage, not one for each line.
            output[-1] = Progress("text", (output[-1].text + progress.text)[-LONGEST_PASSAGE:])
        else:
            output.append(progress)
        self._changed()

    def _ask(self, root: str, request: PermissionRequest) -> str | None:
        answers: SimpleQueue[str | None] = SimpleQueue()
        self.questions[os.urandom(6).hex()] = Question(root, request, answers)
        self._refuse_cancelled()
        self._changed()
        return answers.get()

    def _refuse_cancelled(self) -> None:
        for key, question in list(self.questions.items()):
            if self.is_stopped(question.root) and self.questions.pop(key, None) is not None:
                question.answers.put(None)
