"""Following, answering and cancelling a driven turn, whoever started it."""

import threading
from collections import deque
from contextvars import copy_context

from review_lsp.agents.audience import Audience, Progress
from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import Batch
from review_lsp.core.language import _
from review_lsp.review.batches import states
from review_lsp.review.batches.timeline import Receipt, receipt
from review_lsp.review.batches.turn_log import Answered, Asked, Ended, Said, TurnLog, read_on
from review_lsp.review.state.review import Review
from review_lsp.store import batches

POLL = 0.05  # seconds
MOST_PASSAGES = 200
LONGEST_PASSAGE = 20_000  # characters


class Turn:
    """A turn as far as its log has been read."""

    def __init__(self, log: TurnLog) -> None:
        self.id = log.key
        self.output: deque[Progress] = deque(maxlen=MOST_PASSAGES)  # its end, without thoughts
        self.question: Asked | None = None
        self.is_over = False
        self.error: ReviewError | None = None
        self._log, self._file = log, log.open()

    def read_on(self) -> list[Progress]:
        """Catch up, and return the new output."""
        is_driven = self._log.is_driven()  # first, so that the last entries are not missed
        news = []
        for entry in read_on(self._file):
            match entry:
                case Said(progress):
                    news.append(progress)
                    self._keep(progress)
                case Asked():
                    self.question = entry
                case Answered():
                    self.question = None
                case Ended():
                    self.is_over, self.error = True, entry.error
        if not is_driven:
            self.is_over = True
        if self.is_over:
            self.question = None
        return news

    def _keep(self, progress: Progress) -> None:
        if progress.kind == "text" and self.output and self.output[-1].kind == "text":
            # One passage, not one for each line.
            self.output[-1] = Progress("text", (self.output[-1].text + progress.text)[-LONGEST_PASSAGE:])
        elif progress.kind != "thought":
            self.output.append(progress)

    def batch(self) -> Batch | None:
        return batches.find(self._log.store, self.id)

    def attend(self) -> None:
        """Say that somebody can see its question."""
        if self.question:
            self._log.mark_followed()

    def answer(self, question: str, choice: str | None) -> None:
        if not (self.question and self.question.id == question):
            raise ReviewError(_("That question is no longer open."), hint=_("Reload the page."))
        self._log.answer(question, choice)

    def cancel(self) -> None:
        self._log.cancel()

    def put_away(self) -> None:
        """The person has seen how it ended."""
        if not self._log.is_driven() or self.is_over:
            self._log.remove()

    def close(self) -> None:
        self._file.close()


def running_here(review: Review) -> list[str]:
    """The ids of the worktree's driven turns, the one at work first."""
    out = batches.still_open(review.store, review.repository.name)
    return [batch.id for batch in out if states.needs_owner(batch) and TurnLog(review.store, batch.id).is_driven()]


def is_asking(review: Review) -> bool:
    """Whether an agent in the worktree waits for a permission."""
    for key in running_here(review):
        if turn := open_turn(review, key):
            turn.read_on()
            turn.close()
            if turn.question:
                return True
    return False


def on_record(review: Review) -> list[str]:
    """The ids of all worktrees' turns that run, or whose end nobody has seen."""
    return [log.key for log in TurnLog.all_in(review.store)]


def open_turn(review: Review, key: str) -> Turn | None:
    """None if it is not on record, or is only just being started."""
    log = TurnLog(review.store, key)
    if not log.is_driven() and states.has_owner(review.store, key):
        return None
    try:
        return Turn(log)
    except FileNotFoundError:
        return None


def follow(review: Review, actor: Actor, key: str, audience: Audience) -> Receipt:
    """Show the turn from its start, until it ends or the audience leaves. Raises if the agent fails."""
    actor.require_person()
    turn = open_turn(review, key)
    return show_turn(review, turn, audience) if turn else receipt(states.find(review, key))


def show_turn(review: Review, turn: Turn, audience: Audience) -> Receipt:
    asking = _Asking(turn, audience)
    try:
        while not audience.leave.is_set():
            for progress in turn.read_on():
                audience.progress(progress)
            if turn.is_over:
                break
            if audience.cancel.is_set():
                turn.cancel()
            asking.update()
            audience.leave.wait(POLL)
    finally:
        audience.withdrawn.set()
        turn.close()
    if turn.is_over:
        states.recover(review)
        turn.put_away()
    if turn.error:
        raise turn.error
    return receipt(states.find(review, turn.id))


class _Asking:
    """Puts the turn's open question to the audience, and takes it away once it is answered elsewhere."""

    def __init__(self, turn: Turn, audience: Audience) -> None:
        self._turn, self._audience = turn, audience
        self._shown: Asked | None = None
        self._thread: threading.Thread | None = None

    def update(self) -> None:
        if self._audience.permit is None:
            return
        self._turn.attend()
        if self._turn.question is self._shown:
            return
        self._audience.withdrawn.set()
        if self._thread and self._thread.is_alive():
            return
        self._shown = self._turn.question
        if self._shown:
            self._audience.withdrawn.clear()
            self._thread = threading.Thread(target=copy_context().run, args=[self._ask, self._shown], daemon=True)
            self._thread.start()

    def _ask(self, question: Asked) -> None:
        assert self._audience.permit
        choice = self._audience.permit(question.request)
        if not (self._audience.withdrawn.is_set() or self._audience.leave.is_set()):
            self._turn.answer(question.id, choice)


def cancel(review: Review, actor: Actor, key: str | None = None) -> list[str]:
    """Ask the turn of that batch, or all of the worktree's, to stop. Returns their ids."""
    actor.require_person()
    wanted = states.find(review, key).id if key else None
    chosen = [each for each in running_here(review) if wanted in (None, each)]
    if not chosen:
        raise ReviewError(
            _("No agent that review-lsp started is at work here."),
            hint=_("Stop an agent of your own in its own window, or release its batch."),
        )
    for each in chosen:
        TurnLog(review.store, each).cancel()
    return chosen
