"""Batches of unknown fate, and the ways to end them."""

from typing import Literal

from msgspec import Struct

from review_lsp.agents import discovery
from review_lsp.agents.audience import Audience
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.batches import queue, states
from review_lsp.review.batches.timeline import Receipt, receipt
from review_lsp.review.state.review import Review
from review_lsp.store import batches


class Choice(Struct, frozen=True):
    command: Literal["settle", "release"]  # takes the batch as `id`
    label: str


class StuckBatch(Struct, frozen=True):
    id: str
    text: str
    choices: list[Choice]


def stuck_batches(review: Review, *, everywhere: bool = False) -> list[StuckBatch]:
    stuck = []
    for batch in batches.unknown(review.store):
        if everywhere or batch.worktree == review.repository.name:
            text = _("The turn of {agent} on batch {id} broke off, and its outcomes are not known.")
            choices = [] if batch.searched else [Choice("settle", _("Look in the agent's history"))]
            choices.append(Choice("release", _("Queue the comments again")))
            stuck.append(StuckBatch(batch.id, text.format(agent=batch.agent, id=batch.id), choices))
    return stuck


def review_of(review: Review, key: str | None) -> Review:
    """The review of the worktree that has this batch. Failing that, `review` itself."""
    batch = batches.find(review.store, key.strip().lower()) if key else None
    if batch is None or batch.worktree == review.repository.name:
        return review
    return next((other for other in queue.worktree_reviews(review) if other.repository.name == batch.worktree), review)


def settle(review: Review, audience: Audience, key: str | None = None) -> list[Receipt]:
    """Look for that batch, or each of unknown fate, in its agent's history. Nothing is sent."""
    import asyncio

    from review_lsp.review.batches import driving

    wanted = states.find(review, key).id if key else None
    unknown = [batch for batch in states.recover(review) if batch.state == "unknown" and wanted in (None, batch.id)]
    for batch in unknown:
        if not batch.searched:
            try:
                agent = discovery.choose(batch.agent, review.user_config.agents)
                asyncio.run(driving.search_history(review, batch, agent, audience))
            except ReviewError as error:
                audience.notice(str(error))
    return [receipt(states.find(review, batch.id)) for batch in unknown]
