"""A conversation with an agent over ACP.

async with converse(agent, root, audience) as conversation:
    reply = await conversation.say(prompt)
"""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from review_lsp import __version__
from review_lsp.agents.audience import Audience
from review_lsp.agents.discovery import Agent
from review_lsp.agents.failures import AgentFailed, AgentLost, gist, is_usage_limit_message, refusal
from review_lsp.agents.process import running
from review_lsp.agents.settings import Setting, offered
from review_lsp.agents.transcript import Transcript, tokens_of
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import N_, _

if TYPE_CHECKING:
    from review_lsp.agents.channel import Channel

ACP_VERSION = 1
_FALLBACKS = {
    "mode": N_("{agent} has no mode {wanted}, so it keeps its own. It offers: {values}."),
    "model": N_("{agent} has no model {wanted}, so it keeps its own. It offers: {values}."),
    "thought_level": N_("{agent} has no thinking level {wanted}, so it keeps its own. It offers: {values}."),
}


class Launch(Struct, frozen=True):
    """Extra arguments, environment and session options that confine an agent."""

    prefix: tuple[str, ...] = ()
    suffix: tuple[str, ...] = ()
    env: dict[str, str] = {}
    meta: dict[str, Any] = {}  # the session's `_meta`
    mode: str | None = None  # unlike the user's choice of mode, this one has no fallback


class Reply(Struct, frozen=True):
    text: str
    last: str  # its last message
    stop_reason: str  # end_turn, cancelled, max_tokens, refusal...; end_turn does not mean success


class Conversation:
    def __init__(self, agent: Agent, channel: "Channel", audience: Audience) -> None:
        self.agent = agent
        self.id = ""
        self.resumed = False
        self._channel, self._audience = channel, audience
        self._settings: dict[str, Setting] = {}
        self._tokens = 0

    @property
    def transcript(self) -> Transcript:
        """All messages, including the history of a resumed conversation and the start of a failed reply."""
        return self._channel.transcript

    @property
    def usage(self) -> Usage:
        """The tokens since the agent was started, and the cost as the agent totals it."""
        return Usage(self._tokens, self.transcript.cost, self.transcript.currency)

    async def say(self, text: str) -> Reply:
        """Run one turn. Raises AgentFailed, or its subclass AgentLost if it is unknown how the turn ended."""
        start = len(self.transcript.messages)
        self.transcript.start_turn(text)
        response = await self._request("session/prompt", prompt=[{"type": "text", "text": text}])
        self._tokens += tokens_of(response)
        spoken = (each.text for each in reversed(self.transcript.messages[start:]) if each.role == "agent")
        last = next(filter(str.strip, spoken), "")
        if is_usage_limit_message(last):
            raise refusal(self.agent, 429, last)
        return Reply(self.transcript.said_since(start), last, str(response.get("stopReason")))

    async def open(self, root: Path, launch: Launch, resume: str | None) -> None:
        client = {"name": "review-lsp", "version": __version__}
        initialized = await self._channel.request(
            "initialize", {"protocolVersion": ACP_VERSION, "clientCapabilities": {}, "clientInfo": client}
        )
        if (version := initialized.get("protocolVersion")) != ACP_VERSION:
            raise AgentFailed(
                _("{agent} speaks version {theirs} of ACP, and review-lsp speaks version {ours}.").format(
                    agent=self.agent.name, theirs=gist(str(version)), ours=ACP_VERSION
                ),
                hint=_("Update it, or choose another agent."),
            )
        place = {"cwd": str(root), "mcpServers": [], **({"_meta": launch.meta} if launch.meta else {})}
        session = await self._resume(resume, initialized, place) if resume else None
        if session is None:
            session = await self._channel.request("session/new", place)
            self.id = session["sessionId"]
        self._settings = offered(session)
        config = self.agent.config
        await self._prefer("model", config.model)
        await self._prefer("thought_level", config.effort)
        if launch.mode is None:
            await self._prefer("mode", config.mode)
        elif not await self._set("mode", launch.mode):
            raise AgentFailed(
                _("{agent} does not offer the mode {mode}.").format(agent=self.agent.name, mode=launch.mode),
                hint=_("Update it, or choose another agent."),
            )

    async def _resume(
        self, session_id: str, initialized: dict[str, Any], place: dict[str, Any]
    ) -> dict[str, Any] | None:
        if not (initialized.get("agentCapabilities") or {}).get("loadSession"):
            return None
        try:
            session = await self._channel.request("session/load", {**place, "sessionId": session_id})
        except AgentLost:
            raise
        except AgentFailed:
            self._audience.notice(
                _("{agent} no longer has the earlier conversation, so a new one begins.").format(agent=self.agent.name)
            )
            return None
        self.id, self.resumed = session_id, True
        return session

    async def _prefer(self, category: str, wanted: str | None) -> None:
        if wanted and not await self._set(category, wanted):
            values = ", ".join(self._settings[category].values) if category in self._settings else "-"
            self._audience.notice(
                _(_FALLBACKS[category]).format(agent=self.agent.name, wanted=wanted, values=gist(values))
            )

    async def _set(self, category: str, wanted: str) -> bool:
        setting = self._settings.get(category)
        if setting is None or (value := setting.find(wanted)) is None:
            return False
        # The thinking levels on offer depend on the model.
        self._settings |= offered(await self._request(setting.method, **setting.params, **{setting.field: value}))
        return True

    async def _request(self, method: str, **params: object) -> dict[str, Any]:
        return await self._channel.request(method, {"sessionId": self.id, **params})


@asynccontextmanager
async def converse(
    agent: Agent, root: Path, audience: Audience, *, resume: str | None = None, launch: Launch | None = None
) -> AsyncIterator[Conversation]:
    """Start the agent in `root`. If it cannot resume the conversation named, a new one begins."""
    launch = launch or Launch()
    command = (*launch.prefix, *agent.config.command, *launch.suffix)
    async with running(command, root, agent.config.env | launch.env) as process:
        # Imported here, so that the agent starts up during the second that the ACP library takes to import.
        from review_lsp.agents.channel import Channel

        async with aclosing(Channel(agent, root, process, audience)) as channel:
            conversation = Conversation(agent, channel, audience)
            try:
                await conversation.open(root, launch, resume)
            except (KeyError, TypeError, AttributeError) as error:
                raise AgentFailed(
                    _("{agent} gave an answer that is not valid ACP.").format(agent=agent.name),
                    hint=_("Update it, or choose another agent."),
                ) from error
            yield conversation
