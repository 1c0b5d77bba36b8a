"""What the person does to send the queue: submit it, here or in every worktree, or print it for pasting."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import NamedTuple

from msgspec import Struct, structs

from review_lsp.agents import discovery
from review_lsp.agents.audience import Audience
from review_lsp.agents.failures import Cancelled, gist
from review_lsp.agents.output import MaskedOutput
from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import Batch, Route
from review_lsp.core.language import _, sentences
from review_lsp.review.batches import driving, pulling, queue, states
from review_lsp.review.batches.timeline import Receipt, receipt, unknown_note
from review_lsp.review.remarks.comments import require_text
from review_lsp.review.state.review import Review
from review_lsp.store import batches


class Order(Struct, frozen=True):
    note: str = ""
    agent: str | None = None  # by default, one that waits for a batch; failing that, the usual one
    model: str | None = None
    effort: str | None = None
    fresh: bool = False  # begin a new conversation


class Printed(NamedTuple):
    prompt: str
    receipt: Receipt


def submit(review: Review, actor: Actor, order: Order, audience: Audience) -> Receipt:
    """Blocks for the whole turn, and any before it. Raises if the agent fails; the batch is in order by then."""
    actor.require_person()
    key, note, out = states.new_id(), _note(order.note), states.recover(review)
    _point_out_unsaved(review, audience)
    if order == Order(order.note) and queue.agent_waiting(review, turn := states.turn_of(out)):
        offer = _claim(review, key, "pulled", "", note, audience)
        audience.notice(_behind(key, turn) if turn else _("An agent that is already running takes this batch."))
        return receipt(offer)
    name = order.agent or queue.default_agent(review)
    agent = discovery.choose(name, review.user_config.agents, model=order.model, effort=order.effort)
    with states.owning(review, key):
        try:
            _claim(review, key, "driven", agent.name, note, audience)
        except states.NothingQueued:
            if settled := settle(review, audience):
                return settled[-1]
            raise
        _wait_for_turn(review, key, audience)
        # After the claim, so that what this gives back to the queue does not leave again unseen.
        for settled_one in settle(review, audience):
            audience.notice(sentences(settled_one.message, *settled_one.notes))
        output = MaskedOutput(audience.progress)
        try:
            masked = structs.replace(audience, progress=output.write)
            asyncio.run(driving.drive(review, key, agent, masked, fresh=order.fresh))
        finally:
            output.end_line()
    return receipt(states.find(review, key))


def require_recipient(review: Review, order: Order) -> None:
    """Raises if no agent could take a batch, so that nobody is told that one is working."""
    if not (order == Order(order.note) and queue.agent_waiting(review, states.turn_of(states.recover(review)))):
        discovery.choose(order.agent or queue.default_agent(review), review.user_config.agents)


def print_prompt(review: Review, actor: Actor, note: str, audience: Audience) -> Printed:
    """With nothing new queued, the prompt of the pasted batch that is still out."""
    actor.require_person()
    key, out = states.new_id(), states.recover(review)
    _point_out_unsaved(review, audience)
    with states.owning(review, key):
        try:
            _claim(review, key, "pasted", "", _note(note), audience)
        except states.NothingQueued:
            for batch in reversed(out):
                if (batch.route, batch.state, batch.review) == ("pasted", "sent", review.id) and not note:
                    return Printed(batches.prompt(review.store, batch.id), receipt(batch))
            raise
        _wait_for_turn(review, key, audience)
        prompt = pulling.hand_over(review, key)
    for batch in out:
        if batch.state == "unknown":
            audience.notice(unknown_note(batch))
    return Printed(prompt, receipt(states.find(review, key)))


def settle(review: Review, audience: Audience) -> list[Receipt]:
    """Look for each batch of unknown fate in its agent's history. Nothing is sent."""
    unknown = [batch for batch in states.recover(review) if batch.state == "unknown"]
    for batch in unknown:
        if not batch.searched:
            try:
                agent = discovery.choose(batch.agent, review.user_config.agents)
                asyncio.run(driving.search_history(review, batch, agent, audience))
            except ReviewError as error:
                audience.notice(str(error))
    return [receipt(states.find(review, batch.id)) for batch in unknown]


def submit_everywhere(
    review: Review, actor: Actor, order: Order, audience_for: Callable[[str], Audience]
) -> dict[str, Receipt | ReviewError]:
    """Each worktree's queue to an agent in that worktree, side by side. By root; without those that had nothing."""
    actor.require_person()

    def attempt(other: Review) -> Receipt | ReviewError:
        try:
            return submit(other, actor, order, audience_for(other.repository.root))
        except ReviewError as error:
            return error

    seen = ((other, queue.preview(other)) for other in queue.worktree_reviews(review))
    reviews = [other for other, queued in seen if queued.comments or queued.rejections]
    if not reviews:
        raise states.NothingQueued
    with ThreadPoolExecutor(len(reviews)) as pool:
        turns = {other.repository.root: pool.submit(copy_context().run, attempt, other) for other in reviews}
    return {root: turn.result() for root, turn in turns.items()}


def _claim(review: Review, key: str, route: Route, agent: str, note: str, audience: Audience) -> Batch:
    batch = states.claim(review, key, route, agent, note)
    if batch.note and not note:
        audience.notice(_("Your earlier note goes along: {note}").format(note=gist(batch.note)))
    return batch


def _note(note: str) -> str:
    return note.strip() and require_text(note)


def _point_out_unsaved(review: Review, audience: Audience) -> None:
    if unsaved := queue.unsaved(review):
        audience.notice(_("The agent will not see the unsaved edits to {paths}.").format(paths=", ".join(unsaved)))


def _behind(key: str, ahead: Batch) -> str:
    words = [_("Batch {id} goes when the turn of batch {ahead} ends.")]
    if ahead.route == "pulled":
        words.append(_("If its agent has stopped, run `review-lsp batch release {ahead}`."))
    return sentences(*words).format(id=key, ahead=ahead.id)


def _wait_for_turn(review: Review, key: str, audience: Audience) -> None:
    told = None
    while ahead := states.start(review, key):
        if ahead.id != told:
            told = ahead.id
            audience.notice(_behind(key, ahead))
        if audience.cancel.wait(pulling.POLL):
            raise Cancelled(_("Cancelled before sending."), hint=_("The comments are queued again."))
        states.recover(review)
