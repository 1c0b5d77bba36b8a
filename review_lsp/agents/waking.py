"""Waking an open agent that is idle.

Claude and OpenCode keep a hook of ours running, which listens for a bell. Codex has a command that queues a message.
Gemini offers neither.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from review_lsp.agents import presence
from review_lsp.agents.presence import OpenAgent

WAKE_PROMPT = "Act on the review batch."  # Codex's hook then adds the batch, as to any prompt
_INTERRUPTED = b'"text":"[Request interrupted by user'
_POLL = 0.3  # seconds
_QUEUE_LIMIT = 20


def can_wake(agent: OpenAgent) -> bool:
    if agent.name == "codex":
        return True
    try:
        with agent.listener_lock().acquire(blocking=False):
            return False
    except TimeoutError:
        return True


def wake(agent: OpenAgent) -> bool:
    """Returns whether it will come for its batch with no help from the person. A busy one does as its turn ends."""
    agent.bell.touch()
    if agent.is_busy or agent.name != "codex":
        return agent.is_busy or can_wake(agent)
    command = [agent.program, "queue", "--thread", agent.session, "--message", WAKE_PROMPT]
    env = os.environ | {"CODEX_HOME": agent.codex_home}
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_QUEUE_LIMIT, check=True
        )
        return True
    return False


def listen(session: str, pid: int) -> Iterator[tuple[Literal["rung", "interrupted"], OpenAgent]]:
    """What happens to the agent, for as long as it is our parent. Ends at once if another hook listens already."""
    for _attempt in range(30):  # the hook that makes the record runs beside this one
        if (agent := presence.find(session)) or os.getppid() != pid:
            break
        time.sleep(_POLL)
    if agent is None:
        return
    lock = agent.listener_lock()
    try:
        lock.acquire()
    except TimeoutError:
        return
    try:
        while (agent := presence.find(session)) and os.getppid() == pid:
            if agent.is_busy and _was_interrupted(agent):
                yield "interrupted", agent
            elif not agent.is_busy and agent.bell.exists():
                yield "rung", agent
            time.sleep(_POLL)
    finally:
        lock.release()


def _was_interrupted(agent: OpenAgent) -> bool:
    """Claude runs no hook when the person presses Escape, but notes it at the end of its transcript."""
    with suppress(OSError), open(agent.transcript, "rb") as transcript:
        transcript.seek(max(agent.transcript_size, os.fstat(transcript.fileno()).st_size - 16_384))
        return _INTERRUPTED in transcript.read()
    return False
