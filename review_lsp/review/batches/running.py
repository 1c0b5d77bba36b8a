"""Running a claimed batch's turn apart from whoever submitted it. All that it shows and asks goes to its log."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial

from msgspec import structs

from review_lsp.agents import discovery
from review_lsp.agents.audience import Audience, PermissionRequest
from review_lsp.agents.failures import Cancelled
from review_lsp.agents.output import MaskedOutput
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.handover.batches import Batch
from review_lsp.core.language import _, sentences, use_language
from review_lsp.review.batches import driving, pulling, recovery, states
from review_lsp.review.batches.turn_log import Answered, Asked, Ended, Said, TurnLog
from review_lsp.review.state.review import Review
from review_lsp.system.processes import start_detached

POLL = 0.05  # seconds


def start_process(review: Review, key: str) -> None:
    """Returns once the process has the turn, which it tells by printing a line."""
    start_detached([sys.executable, "-P", "-m", "review_lsp", "run-turn", key], review.repository.root)


@contextmanager
def on_thread(review: Review, key: str) -> Iterator[None]:
    """For a command in a terminal, which is a process of the turn's own already."""
    started = threading.Event()
    thread = threading.Thread(target=copy_context().run, args=[run_turn, review, key, started.set])
    thread.start()
    while thread.is_alive() and not started.wait(POLL):
        pass
    try:
        yield
    finally:
        thread.join()


def run_turn(review: Review, key: str, started: Callable[[], object]) -> None:
    log = TurnLog(review.store, key)
    with log.driving():
        started()
        try:
            with states.failing_unsent(review, key), _cancellation(log) as cancel:
                _drive(review, log, cancel)
        except ReviewError as error:
            log.append(Ended(error.message, error.hint, isinstance(error, BadInput)))
        except Exception as error:  # nobody reads this process's own errors
            log.append(Ended(f"{type(error).__name__}: {error}", _("The timeline shows what became of it.")))
        else:
            log.append(Ended())


def _drive(review: Review, log: TurnLog, cancel: threading.Event) -> None:
    plan, name = log.plan(), states.find(review, log.key).agent
    use_language(plan.language)
    agent = discovery.choose(name, review.user_config.agents, model=plan.model, effort=plan.effort)
    output = MaskedOutput(lambda progress: log.append(Said(progress)))
    audience = Audience(output.write, cancel=cancel)
    if plan.attended:
        audience = structs.replace(audience, permit=partial(_ask, log, audience, agent.config.silence_limit))
    try:
        wait_for_turn(review, log.key, audience)
        # After the claim, so that what this gives back to the queue does not leave again unseen.
        for settled in recovery.settle(review, audience):
            audience.notice(sentences(settled.message, *settled.notes))
        asyncio.run(driving.drive(review, log.key, agent, audience, fresh=plan.fresh))
    finally:
        output.end_line()


@contextmanager
def _cancellation(log: TurnLog) -> Iterator[threading.Event]:
    cancel = threading.Event()

    def watch() -> None:
        while not cancel.wait(POLL):
            if log.is_cancelled():
                cancel.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cancel
    finally:
        cancel.set()


def _ask(log: TurnLog, audience: Audience, patience: float, request: PermissionRequest) -> str | None:
    """Waits as long as somebody could see the question, and `patience` seconds more."""
    question = os.urandom(6).hex()
    log.mark_followed()
    log.append(Asked(question, request))
    try:
        while not audience.cancel.wait(POLL):
            with suppress(FileNotFoundError):
                choice = log.read_answer(question)
                return choice if any(offered.id == choice for offered in request.choices) else None
            if log.seconds_unfollowed() > patience:
                audience.notice(_("Nobody was there to answer the agent's question, so its turn is cancelled."))
                audience.cancel.set()
        return None
    finally:
        log.append(Answered())


def wait_for_turn(review: Review, key: str, audience: Audience) -> None:
    told = None
    while ahead := states.start(review, key):
        if ahead.id != told:
            told = ahead.id
            audience.notice(describe_wait(key, ahead))
        if audience.cancel.wait(pulling.POLL) or audience.leave.is_set():
            raise Cancelled(_("Cancelled before sending."), hint=_("The comments are queued again."))
        states.recover(review)


def describe_wait(key: str, ahead: Batch) -> str:
    words = [_("Batch {id} goes when the turn of batch {ahead} ends.")]
    if ahead.route == "pulled":
        words.append(_("If its agent has stopped, run `review-lsp batch release {ahead}`."))
    return sentences(*words).format(id=key, ahead=ahead.id)
