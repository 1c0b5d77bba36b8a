"""Tools to take a batch and report on it."""

import asyncio
import threading
from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from review_lsp.core.handover.outcomes import Outcome, OutcomeKind
from review_lsp.review.batches import pulling, timeline
from review_lsp.review.state.review import Review

GRACE = 60  # seconds for which an agent whose wait timed out is expected back
_REPORT = "\nAlso give the outcomes to report_outcomes: only then does the person see them."


class CommentOutcome(BaseModel):
    id: str
    outcome: Annotated[OutcomeKind, BeforeValidator(lambda word: str(word).lower())]
    detail: str = ""


class BatchTools:
    def __init__(self, opened: Callable[[], Review]) -> None:
        self._opened = opened
        self._waiter: pulling.Waiter | None = None
        self._leaving: asyncio.TimerHandle | None = None

    async def take_batch(self, wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 0) -> str:
        """Take the person's review comments and rejections, to act on them. Answer with report_outcomes.

        With wait_seconds, waits for the person to submit. A wait that times out loses nothing: call again.
        """
        review = await asyncio.to_thread(self._opened)
        prompt = await (self._wait(review, wait_seconds) if wait_seconds else asyncio.to_thread(pulling.take, review))
        if prompt is None:
            return "No batch yet. Nothing is lost: ask again later."
        return _page(prompt, 0) + (_REPORT if pulling.wants_report(prompt) else "")

    async def _wait(self, review: Review, seconds: float) -> str | None:
        waiter = self._waiter = self._waiter or pulling.Waiter(review)
        if self._leaving:
            self._leaving.cancel()
        cancel, grace = threading.Event(), 0
        try:
            prompt = await asyncio.to_thread(waiter.wait, seconds, cancel)
            grace = GRACE
            return prompt
        finally:
            cancel.set()
            self._leaving = asyncio.get_running_loop().call_later(grace, waiter.leave)

    def read_batch(self, batch: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> str:
        """Read again the prompt of a batch that was taken; by default, the newest."""
        return _page(timeline.prompt_of(self._opened(), batch), offset)

    def report_outcomes(self, outcomes: list[CommentOutcome], batch: str | None = None) -> str:
        """End your turn with an outcome for each comment of the batch. The detail becomes your reply in its thread.

        completed: done or answered. stale: no longer applies. failed: you tried. unresolved: you need a decision.
        """
        claims = [(each.id.strip().lower(), Outcome(each.outcome, each.detail)) for each in outcomes]
        receipt = pulling.report_outcomes(self._opened(), claims, batch)
        again = [] if receipt.complete else ["Report once more, for those with no outcome."]
        return "\n".join([receipt.message, *receipt.notes, *again])


def _page(prompt: str, offset: int) -> str:
    return pulling.page_of(prompt, "call read_batch with offset={offset}", offset)
