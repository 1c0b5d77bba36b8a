"""What an agent's hook does. Outside a review it only notes that the agent is open, without git or the store."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from review_lsp.agents import hook_events, presence
from review_lsp.agents.hook_events import HookEvent
from review_lsp.agents.presence import OpenAgent
from review_lsp.store.location import store_exists

if TYPE_CHECKING:
    from review_lsp.review.state.review import Review

Opener = Callable[[str], "Review"]


def handle(name: str, event: HookEvent, opened: Opener) -> str:
    """Returns the answer for the agent, if there is one."""
    moment, root = hook_events.EVENTS[name].get(event.hook_event_name), _worktree_of(event.cwd)
    if moment is None or event.agent_id:
        return ""
    if moment in ("opened", "prompted"):
        if root is None:
            return ""
        agent = presence.arrive(name, event.session_id, root, os.getppid())
        agent.transcript = event.transcript_path or ""
        if not agent.is_busy:
            agent.root = root
        if moment == "opened":
            agent.save()
            return ""
        prompt = _prompted(agent, event.prompt, opened)
        return hook_events.added_to_prompt(event, prompt) if prompt else ""
    if (known := presence.find(event.session_id)) is None:
        return ""
    if moment == "closed":
        presence.leave(known.session)  # whoever next opens the review settles what it left
        return ""
    _ended(known, event.reply, opened, is_interrupted=moment == "interrupted")
    if (
        moment == "answered"
        and known.bell.exists()
        and not _is_left_to_listener(known)
        and (prompt := _deliver(known, opened))
    ):
        return hook_events.as_next_prompt(prompt)
    return ""


def listen(event: HookEvent, opened: Opener) -> str:
    """Wait until a batch is submitted to the idle agent, and return its prompt. Empty if the agent has gone."""
    from review_lsp.agents import waking

    if event.agent_id or _worktree_of(event.cwd) is None:
        return ""
    for news, agent in waking.listen(event.session_id, os.getppid()):
        if news == "interrupted":
            _ended(agent, "", opened, is_interrupted=True)
        elif prompt := _deliver(agent, opened):
            return prompt
    return ""


def _is_left_to_listener(agent: OpenAgent) -> bool:
    """Claude drops the ninth answer in a row that keeps a turn going, but can be woken any number of times."""
    from review_lsp.agents import waking

    return agent.name == "claude" and waking.can_wake(agent)


def _prompted(agent: OpenAgent, prompt: str, opened: Opener) -> str | None:
    _begin_work(agent)
    if not _has_review(agent.root):
        return None
    from review_lsp.review.batches import hooked

    return hooked.prompted(opened(agent.root), agent, prompt)


def _ended(agent: OpenAgent, reply: str, opened: Opener, *, is_interrupted: bool) -> None:
    try:
        if _has_review(agent.root):
            from review_lsp.review.batches import hooked

            hooked.ended(opened(agent.root), agent, reply, is_interrupted=is_interrupted)
    finally:
        agent.is_busy = False
        agent.save()


def _deliver(agent: OpenAgent, opened: Opener) -> str | None:
    from review_lsp.review.batches import hooked

    prompt = hooked.deliver(opened(agent.root), agent)
    if prompt:
        _begin_work(agent)
    return prompt


def _begin_work(agent: OpenAgent) -> None:
    agent.is_busy, agent.transcript_size = True, 0
    with suppress(OSError):
        agent.transcript_size = os.path.getsize(agent.transcript)
    agent.save()


def _worktree_of(folder: str) -> str | None:
    start = Path(os.path.realpath(folder))
    return next((str(each) for each in (start, *start.parents) if (each / ".git").exists()), None)


def _has_review(root: str) -> bool:
    """Follows a linked worktree's `.git` file by hand, since starting git would double the hook's time."""
    folder = Path(root, ".git")
    if folder.is_file():
        folder = Path(root, os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip())
    if (link := folder / "commondir").exists():
        folder /= os.fsdecode(link.read_bytes()).strip()
    return store_exists(os.path.realpath(folder))
