"""One turn of an agent that we start ourselves."""

import asyncio
from pathlib import Path

from msgspec import structs

from review_lsp.agents.audience import Audience
from review_lsp.agents.conversation import Conversation, Reply, converse
from review_lsp.agents.discovery import Agent
from review_lsp.agents.failures import AgentFailed, AgentLost, Cancelled, gist
from review_lsp.core.handover.batches import Batch, State
from review_lsp.core.handover.outcomes import Outcome, read_outcomes
from review_lsp.core.handover.prompt import reminder, title
from review_lsp.core.language import _, sentences
from review_lsp.review.batches import states
from review_lsp.review.batches.timeline import unknown_note
from review_lsp.review.state.review import Review
from review_lsp.store import batches


class _Turn:
    def __init__(self, conversation: Conversation, prompt: str, ids: list[str]) -> None:
        self.conversation, self.prompt, self.ids = conversation, prompt, ids
        self.first_message = len(conversation.transcript.messages)
        self.reply: Reply | None = None
        self.failure: AgentFailed | None = None
        self.outcomes: dict[str, Outcome] = {}

    @property
    def said(self) -> str:
        return self.conversation.transcript.said_since(self.first_message)

    async def run(self, audience: Audience) -> None:
        try:
            self.reply = await self.conversation.say(self.prompt)
            self.outcomes = read_outcomes(self.reply.text, self.ids, prompt=self.prompt)
            missing = [key for key in self.ids if key not in self.outcomes]
            if missing and not audience.cancel.is_set():
                audience.notice(_("Asking once for the missing outcomes: {ids}.").format(ids=", ".join(missing)))
                answer = await self.conversation.say(reminder(missing))
                self.outcomes |= read_outcomes(answer.text, missing, prompt=self.prompt, need_heading=False)
        except AgentFailed as failure:
            self.failure = failure
            if isinstance(failure, AgentLost) and not self.reply:  # it may have said all before it died
                outcomes = read_outcomes(self.said, self.ids, prompt=self.prompt)
                self.outcomes = outcomes if len(outcomes) == len(self.ids) else {}

    def ending(self, audience: Audience) -> tuple[State, str]:
        if audience.cancel.is_set() and not (self.reply and len(self.outcomes) == len(self.ids)):
            return "cancelled", ""
        if self.failure and not self.outcomes:
            lost = isinstance(self.failure, AgentLost) and not self.reply
            return "unknown" if lost else "failed", self.failure.message
        if self.ids and not self.outcomes:
            words = self.reply and (gist(self.reply.text[-300:]) or self.reply.stop_reason)
            return "failed", _("The agent gave no outcome. It ended with: {words}").format(words=words)
        return "done", self.failure.message if self.failure else ""


async def drive(review: Review, key: str, agent: Agent, audience: Audience, *, fresh: bool) -> None:
    earlier = None if fresh else batches.last_sent(review.store, review.id, agent=agent.name)
    resume = earlier.conversation if earlier else None
    try:
        async with converse(agent, Path(review.repository.root), audience, resume=resume) as conversation:
            if audience.cancel.is_set():
                raise Cancelled(_("Cancelled before sending."), hint=_("The comments are queued again."))
            prompt = await asyncio.to_thread(states.depart, review, key, conversation.id)
            turn = _Turn(conversation, prompt, list(states.find(review, key).items))
            await turn.run(audience)
    except AgentLost as lost:
        if resume and not isinstance(lost, Cancelled):  # it may be the old conversation that it cannot bear
            lost.hint = sentences(lost.hint, _("`review-lsp submit --new` begins a new conversation."))
        raise
    # Only now that its processes are gone can the tree be trusted to hold still.
    state, problem = turn.ending(audience)
    with states.changing(review, key) as batch:
        states.keep_reply(review, batch, turn.said)
        _count(batch, conversation, earlier.conversation_cost if earlier and conversation.resumed else 0)
    batch = states.end(review, key, state, turn.outcomes, problem=problem)
    if turn.failure and state in ("failed", "unknown"):
        after = unknown_note(batch) if state == "unknown" else _("The comments are queued again.")
        raise type(turn.failure)(turn.failure.message, hint=f"{turn.failure.hint} {after}")


def _count(batch: Batch, conversation: Conversation, cost_before: float) -> None:
    total = conversation.usage.cost
    batch.conversation_cost = cost_before if total is None else total
    # A total below the last one means that this agent counts afresh in each process.
    cost = total - cost_before if total is not None and total > cost_before else total
    batch.usage = structs.replace(conversation.usage, cost=cost)


async def search_history(review: Review, batch: Batch, agent: Agent, audience: Audience) -> None:
    """Finding the batch proves that it arrived. Not finding it proves nothing: a killed agent may not have saved it."""
    quiet = Audience(cancel=audience.cancel, permit=lambda request: None)
    async with converse(agent, Path(review.repository.root), quiet, resume=batch.conversation) as conversation:
        reply = conversation.transcript.answer_to(title(batch.id), until=title("b"))
    if reply is None:
        with states.changing(review, batch.id) as stored:
            stored.searched = True
        return
    outcomes = read_outcomes(reply, batch.items, prompt=batches.prompt(review.store, batch.id))
    problem = "" if outcomes else _("The agent received it, but its turn was cut short.")
    states.end(review, batch.id, "failed" if problem else "done", outcomes, problem=problem, only_from="unknown")
