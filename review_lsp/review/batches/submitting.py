"""What the person does to send the queue: submit it, here or in every worktree, or print it for pasting."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from typing import NamedTuple

from msgspec import Struct, structs

from review_lsp.agents import discovery, waking
from review_lsp.agents.audience import Audience
from review_lsp.agents.failures import gist
from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import Batch, Route
from review_lsp.core.language import _, language, sentences
from review_lsp.review.batches import following, pulling, queue, recovery, running, states
from review_lsp.review.batches.timeline import Receipt, receipt, unknown_note
from review_lsp.review.batches.turn_log import Plan, TurnLog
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
    """Blocks for the whole turn of an agent that we start, and any before it, unless the audience leaves.

    Raises if the agent fails; the batch is in order by then.
    """
    actor.require_person()
    key, note, out = states.new_id(), _note(order.note), states.recover(review)
    _point_out_unsaved(review, audience)
    taker = require_recipient(review, order)
    try:
        if taker.kind in ("waiting", "open"):
            return _offer(review, key, taker, note, audience, states.turn_of(out))
        return _drive(review, key, taker, note, audience, order)
    except states.NothingQueued:
        if settled := recovery.settle(review, audience):
            return settled[-1]
        raise


def _drive(review: Review, key: str, taker: queue.Recipient, note: str, audience: Audience, order: Order) -> Receipt:
    with ExitStack() as thread:
        with states.owning(review, key):
            _claim(review, key, "driven", taker.agent, note, audience)
            if audience.in_process or taker.is_second:  # an editor or the page has named it already
                audience.notice(taker.text)
            log = _new_log(review, key, Plan(order.model, order.effort, order.fresh, bool(audience.permit), language()))
            turn = following.Turn(log)
            if audience.in_process:
                thread.enter_context(running.on_thread(review, key))
            else:
                running.start_process(review, key)
        return following.show_turn(review, turn, audience)


def _offer(
    review: Review, key: str, taker: queue.Recipient, note: str, audience: Audience, turn: Batch | None
) -> Receipt:
    """Leave the batch to an agent that is already running."""
    agent = queue.open_agent(review, taker.agent) if taker.kind == "open" else None
    offer = receipt(_claim(review, key, "pulled", taker.agent, note, audience, agent.session if agent else ""))
    if agent:
        words = queue.describe_waking(agent, waking.wake(agent))
    else:
        words = running.describe_wait(key, turn) if turn and turn.route != "typed" else taker.text
    return structs.replace(offer, message=sentences(offer.message, words))


def _new_log(review: Review, key: str, plan: Plan) -> TurnLog:
    """It takes the place of those of the worktree's turns that have ended."""
    for earlier in TurnLog.all_in(review.store):
        batch = batches.find(review.store, earlier.key)
        is_here = batch is None or batch.worktree == review.repository.name
        if is_here and not states.has_owner(review.store, earlier.key):
            earlier.remove()
    log = TurnLog(review.store, key)
    log.create(plan)
    return log


def require_recipient(review: Review, order: Order) -> queue.Recipient:
    """Raises if no agent could take a batch, so that nobody is told that one is working."""
    taker = queue.recipient(review, order.agent, needs_new=bool(order.model or order.effort or order.fresh))
    if taker.kind == "nobody":
        discovery.choose(order.agent or queue.default_agent(review), review.user_config.agents)  # raises the reason
    return taker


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
        running.wait_for_turn(review, key, audience)
        prompt = pulling.hand_over(review, key)
    for batch in out:
        if batch.state == "unknown":
            audience.notice(unknown_note(batch))
    return Printed(prompt, receipt(states.find(review, key)))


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


def _claim(
    review: Review, key: str, route: Route, agent: str, note: str, audience: Audience, session: str = ""
) -> Batch:
    batch = states.claim(review, key, route, agent, note, session)
    if batch.note and not note:
        audience.notice(_("Your earlier note goes along: {note}").format(note=gist(batch.note)))
    return batch


def _note(note: str) -> str:
    return note.strip() and require_text(note)


def _point_out_unsaved(review: Review, audience: Audience) -> None:
    if unsaved := queue.unsaved(review):
        audience.notice(_("The agent will not see the unsaved edits to {paths}.").format(paths=", ".join(unsaved)))
