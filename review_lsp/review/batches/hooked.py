"""The turns of an agent that the person opened, as its hooks tell of them."""

import time

from review_lsp.agents.failures import gist
from review_lsp.agents.hook_events import CONTEXT_SIZE
from review_lsp.agents.presence import OpenAgent
from review_lsp.core.handover.batches import Batch
from review_lsp.core.handover.outcomes import read_outcomes
from review_lsp.core.language import _
from review_lsp.review.batches import prompting, pulling, states, trees
from review_lsp.review.state.review import Review
from review_lsp.store import batches

_READ_ON = "call review-lsp's tool read_batch with offset={offset} (or " + pulling.READ_ON + ")"


def prompted(review: Review, agent: OpenAgent, prompt: str) -> str | None:
    """Returns a batch's prompt, if one goes along with the person's."""
    turn = _turn(review, agent)
    if turn and turn.route != "typed":
        return None  # our own prompt, or the person's word on it
    if turn:
        states.end_typed(review, turn, on_time=False)  # no hook told of its end
    if delivered := deliver(review, agent):
        return delivered
    _begin_typed(prompting.on_disk(review), agent, prompt)
    return None


def ended(review: Review, agent: OpenAgent, reply: str, *, is_interrupted: bool) -> None:
    turn = _turn(review, agent)
    if turn is None:
        return
    if turn.route == "typed":
        states.end_typed(review, turn)
        return
    outcomes = read_outcomes(reply, turn.items, prompt=batches.prompt(review.store, turn.id), need_heading=False)
    states.keep_reply(review, turn, reply)
    if outcomes or not (turn.items or is_interrupted):
        states.end(review, turn.id, "done", outcomes, only_from="sent")
    elif is_interrupted:
        states.end(review, turn.id, "cancelled", only_from="sent")
    else:
        problem = _("The agent gave no outcome. It ended with: {words}").format(words=gist(reply[-300:]))
        states.end(review, turn.id, "failed", problem=problem, only_from="sent")


def deliver(review: Review, agent: OpenAgent) -> str | None:
    """Begin the turn of the batch that was submitted to this agent. Its bell stays while another turn is in the way."""
    agent.bell.unlink(missing_ok=True)
    for offer in states.recover(review):
        if states.is_offered(offer) and offer.session == agent.session:
            with states.owning(review, offer.id):
                if states.find(review, offer.id).state != "waiting":
                    return None
                if states.start(review, offer.id):
                    agent.bell.touch()
                    return None
                prompt = states.depart(review, offer.id)
                if any(batch.continues == offer.id for batch in states.live(review)):
                    agent.bell.touch()
                return pulling.page_of(prompt, _READ_ON, size=CONTEXT_SIZE)
    return None


def _turn(review: Review, agent: OpenAgent) -> Batch | None:
    out = batches.still_open(review.store, review.repository.name)
    return next((batch for batch in out if batch.session == agent.session and batch.state == "sent"), None)


def _begin_typed(review: Review, agent: OpenAgent, prompt: str) -> None:
    place = (review.id, review.repository.name)
    turn = Batch(states.new_id(), *place, time.time(), "typed", "sent", agent.name, gist(prompt), {})
    turn.session = agent.session
    before = trees.read_before(review, turn)
    with review.store.transaction():
        states.note_overlap(review, turn)
        batches.save(review.store, turn)
        trees.keep_before(review, turn, before)
