"""What the agents' hooks are told, and what they may answer. The four use nearly the same JSON."""

import json
from typing import Literal

from msgspec import Struct

Moment = Literal["opened", "prompted", "answered", "interrupted", "closed"]

EVENTS: dict[str, dict[str, Moment]] = {
    "claude": {
        "SessionStart": "opened",
        "UserPromptSubmit": "prompted",
        "Stop": "answered",
        "StopFailure": "interrupted",
        "SessionEnd": "closed",
    },
    "codex": {
        "SessionStart": "opened",
        "UserPromptSubmit": "prompted",
        "Stop": "answered",
        "Interrupt": "interrupted",
        "SessionEnd": "closed",
    },
    "gemini": {"SessionStart": "opened", "BeforeAgent": "prompted", "AfterAgent": "answered", "SessionEnd": "closed"},
    # Our plugin sends these.
    "opencode": {"prompted": "prompted", "answered": "answered", "interrupted": "interrupted", "closed": "closed"},
}
CONTEXT_SIZE = 8500  # bytes. Agents keep less of a hook's text than of a tool's output.


class HookEvent(Struct, frozen=True):
    hook_event_name: str
    session_id: str
    cwd: str
    transcript_path: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None
    prompt_response: str | None = None  # Gemini's name for that
    agent_id: str | None = None  # set for a subagent

    @property
    def reply(self) -> str:
        return self.last_assistant_message or self.prompt_response or ""


def added_to_prompt(event: HookEvent, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.hook_event_name, "additionalContext": text}})


def as_next_prompt(text: str) -> str:
    """At the end of a turn: go on with this."""
    return json.dumps({"decision": "block", "reason": text})
