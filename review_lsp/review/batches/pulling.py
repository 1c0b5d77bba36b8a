"""Batches that an agent pulls or a person pastes, and the reports that end them."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import Batch
from review_lsp.core.handover.outcomes import Outcome, read_outcomes
from review_lsp.core.handover.paging import PAGE_SIZE, text_page
from review_lsp.core.language import _
from review_lsp.review.batches import queue, states
from review_lsp.review.batches.timeline import Receipt, receipt
from review_lsp.review.state.review import Review
from review_lsp.store import batches, comments, rejections

POLL = 0.2  # seconds
READ_ON = "run `review-lsp batch show --prompt --offset {offset}`"
REPORT_LIMIT = 5 * 2**20  # characters


def hand_over(review: Review, key: str) -> str:
    prompt = states.depart(review, key)
    if not states.find(review, key).items:
        states.end(review, key, "done")  # rejections alone get no report
    return prompt


def page_of(prompt: str, how: str, offset: int = 0, size: int = PAGE_SIZE) -> str:
    """As much as an agent keeps. `how` tells it how to get the rest, from `{offset}`."""
    page, rest = text_page(prompt, offset, size)
    if rest is None:
        return page
    return f"{page}\n[This batch goes on. Before you act, {how.format(offset=rest)} for the rest.]\n"


def wants_report(prompt: str) -> bool:
    return "COMMENT OUTCOMES" in prompt


def take(review: Review, *, submitted_only: bool = False) -> str | None:
    """The prompt for what was submitted or, failing that, for what is queued. None if there is nothing."""
    out = states.recover(review)
    offer = next((batch for batch in out if states.is_offered(batch) and batch.review == review.id), None)
    turn = states.turn_of([batch for batch in out if batch.route != "typed"])
    if turn and turn.route == "pulled":
        raise ReviewError(
            _("Batch {id} is out, and has no report yet.").format(id=turn.id),
            hint=_("Report on it first; read_batch or `review-lsp batch show --prompt` gives it again."),
        )
    if turn or (submitted_only and not offer):
        return None
    key = offer.id if offer else states.new_id()
    with states.owning(review, key):
        try:
            with review.store.transaction():  # the claim counts only with the turn
                if offer is None:
                    states.claim(review, key, "pulled")
                if states.find(review, key).state != "waiting" or states.start(review, key):
                    raise states.NothingQueued
                with states.changing(review, key) as taken:
                    taken.agent = taken.session = ""  # whoever it was meant for
            for typed in (batch for batch in out if batch.route == "typed"):
                states.end_typed(review, typed)  # the prompt that told the agent to take it
            return hand_over(review, key)
        except states.NothingQueued:
            return None


class Waiter:
    """An agent that waits for the person to submit. While it does, a submit leaves the batch to it."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._lock = queue.waiting_lock(review)

    def wait(self, seconds: float, cancel: threading.Event) -> str | None:
        """Return the next prompt. What is queued at the start is taken at once; later comments need a submit."""
        deadline = time.monotonic() + seconds
        review = self._review.reopened()
        prompt = take(review, submitted_only=self._lock.is_locked or not _has_news(review))
        while prompt is None:
            if not self._lock.is_locked:
                with suppress(TimeoutError):  # another agent waits too
                    self._lock.acquire(blocking=False)
            if time.monotonic() >= deadline:
                return None
            if cancel.wait(POLL):
                break
            if any(map(states.is_offered, batches.still_open(review.store, review.repository.name))):
                prompt = take(review.reopened(), submitted_only=True)
        self.leave()
        return prompt

    def leave(self) -> None:
        self._lock.release(force=True)


def _has_news(review: Review) -> bool:
    """Whether anything new is queued. A comment that a turn left undone is not new, or the agent would loop on it."""
    for comment in comments.load(review.store, review.id):
        if comment.status == "queued":
            last = batches.last_sent(review.store, review.id, comment=comment.id)
            if last is None or last.items[comment.id].revision != comment.revision:
                return True
    return bool(rejections.count_queued(review.store, review.id))


def report_reply(review: Review, reply: str, key: str | None = None) -> Receipt:
    """Read the outcomes in an agent's reply. With no id, the reply's own comment ids tell which batch it is for."""
    if len(reply) > REPORT_LIMIT:
        raise ReviewError(
            _("The reply is over {size} MB.").format(size=REPORT_LIMIT >> 20), hint=_("Give only its outcome lines.")
        )

    def read(batch: Batch) -> Mapping[str, Outcome]:
        prompt = batches.prompt(review.store, batch.id)
        return read_outcomes(reply, batch.unanswered, prompt=prompt, need_heading=False)

    return _report(review, key, read)


def report_outcomes(review: Review, outcomes: list[tuple[str, Outcome]], key: str | None = None) -> Receipt:
    results: dict[str, set[str]] = {}
    for comment, outcome in outcomes:
        results.setdefault(comment, set()).add(outcome.result)
    clear = {comment: outcome for comment, outcome in outcomes if len(results[comment]) == 1}
    return _report(review, key, lambda batch: {key: clear[key] for key in batch.unanswered if key in clear})


def _report(review: Review, key: str | None, read: Callable[[Batch], Mapping[str, Outcome]]) -> Receipt:
    out = states.recover(review)
    named = states.find(review, key).id if key else None
    # The newest batch may still be told what its first report left out.
    last = batches.last_submitted(review.store, review.repository.name)
    newest = [last] if last and last.state == "done" else []
    awaited = [batch for batch in reversed(out) if batch.commit and not states.needs_owner(batch)] + newest
    awaited = [batch for batch in awaited if batch.unanswered and named in (None, batch.id)]
    if not awaited:
        driven = any(batch.state == "sent" and batch.route == "driven" for batch in out)
        hint = _("A driven agent ends its reply with the outcomes.") if driven else _("See `review-lsp batch list`.")
        raise ReviewError(_("No such batch is waiting for a report."), hint=hint)
    for batch in awaited:
        if outcomes := read(batch):
            return receipt(states.end(review, batch.id, "done", outcomes, only_from=batch.state))
    raise ReviewError(
        _("There is no clear outcome for any of {ids}.").format(ids=", ".join(awaited[0].unanswered)),
        hint=_("Give one line for each, such as `- {id} | COMPLETED | detail`.").format(id="ID"),
    )
