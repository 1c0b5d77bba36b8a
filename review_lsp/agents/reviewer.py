"""Sends one prompt to a new, confined agent and reads its reply."""

import asyncio
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from review_lsp.agents.audience import Audience, Progress
from review_lsp.agents.confinement import confine, permit
from review_lsp.agents.conversation import Conversation, converse
from review_lsp.agents.discovery import Agent
from review_lsp.agents.failures import AgentFailed, Cancelled
from review_lsp.core.checks import prompts
from review_lsp.core.checks.replies import Unreadable
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import _

T = TypeVar("T")


class Answer(Generic[T]):
    """Filled in as the agent goes, so that a failure still shows what it cost."""

    def __init__(self) -> None:
        self.value: T | None = None  # None if there is an error
        self.error: ReviewError | None = None
        self.reply = ""
        self.usage = Usage()
        self.notices: list[str] = []


async def ask(
    agent: Agent,
    prompt: str,
    read: Callable[[str], T],
    *,
    key: str | None,
    copy: Path,
    protected: Sequence[Path],
    tools: Sequence[str],
    seconds: float,
    cancel: threading.Event,
) -> Answer[T]:
    """Send `prompt` to `agent`, working in `copy`. If `read` raises Unreadable, ask once more.

    If `key` is given, the reply must end with a JSON object that has this key.
    """
    answer: Answer[T] = Answer()
    conversation = None

    def on_progress(progress: Progress) -> None:
        if progress.kind == "notice" and conversation is None:  # during set-up, such as an unknown model
            answer.notices.append(progress.text)

    async def say(conversation: Conversation, text: str) -> str:
        reply = await conversation.say(text)
        if reply.stop_reason == "cancelled" and cancel.is_set():
            raise cancelled()
        if reply.stop_reason != "end_turn":  # what came before the stop is a draft, however complete it looks
            raise Unreadable(f"it stopped early ({reply.stop_reason})")
        if key and f'"{key}"' not in reply.last:  # an answer before a tool call is a draft too
            raise Unreadable(f'its last message has no JSON object with a "{key}" list')
        return reply.text.replace(f"{copy}/", "")  # paths in the copy are useless once it is removed

    audience = Audience(on_progress, lambda request: permit(request, tools, copy), cancel)
    try:
        with tempfile.TemporaryDirectory(dir=copy.parent, ignore_cleanup_errors=True) as scratch:
            launch = confine(agent, tools, [*protected, Path(scratch)], Path(scratch))
            async with asyncio.timeout(seconds), converse(agent, copy, audience, launch=launch) as conversation:
                try:
                    answer.reply = await say(conversation, prompt)
                    answer.value = read(answer.reply)
                except Unreadable as unreadable:
                    answer.reply = await say(conversation, prompts.retry(unreadable.cause))
                    answer.value = read(answer.reply)
    except TimeoutError:
        answer.error = AgentFailed(
            _("{agent} did not finish within {seconds:.0f} seconds.").format(agent=agent.name, seconds=seconds),
            hint=_("Raise `task_seconds` under [check], or choose a faster model."),
        )
    except ReviewError as error:
        answer.error = error
    if conversation:
        answer.usage = conversation.usage
    return answer


def cancelled() -> Cancelled:
    return Cancelled(_("Cancelled."), hint=_("Run it again: finished tasks are remembered."))
