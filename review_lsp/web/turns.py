"""The agents' turns that were started from the page: their output, their questions, and how they ended."""

import os
import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextvars import copy_context
from queue import SimpleQueue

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


class Turn(Job):
    """It goes on when the page is closed, and a question waits until one is opened again."""

    def __init__(self, send: Callable[[Job], Result], changed: Callable[[], None]) -> None:
        super().__init__()
        self.id = os.urandom(6).hex()
        self.output: dict[str, deque[Progress]] = {}
        self.questions: dict[str, tuple[PermissionRequest, SimpleQueue[str | None]]] = {}
        self.results: Results | None = None
        self._changed = changed
        self._thread = threading.Thread(target=copy_context().run, args=[self._run, send])
        self._thread.start()

    def audience(self, root: str) -> Audience:
        output = self.output.setdefault(root, deque(maxlen=MOST_PASSAGES))
        return Audience(lambda progress: self._hear(output, progress), self._ask, self.cancel)

    def answer(self, question: str, choice: str | None) -> None:
        if (asked := self.questions.pop(question, None)) is None:
            raise ReviewError(_("That question is no longer open."), hint=_("Reload the page."))
        request, answers = asked
        answers.put(choice if any(offered.id == choice for offered in request.choices) else None)

    def stop(self) -> None:
        self.cancel.set()
        self._refuse_all()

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

    def _ask(self, request: PermissionRequest) -> str | None:
        answers: SimpleQueue[str | None] = SimpleQueue()
        self.questions[os.urandom(6).hex()] = request, answers
        if self.cancel.is_set():
            self._refuse_all()
        self._changed()
        return answers.get()

    def _refuse_all(self) -> None:
        for question in list(self.questions):
            if asked := self.questions.pop(question, None):
                asked[1].put(None)
