"""Recognising an agent's shell by the variables that agents set in it."""

import os
import sys
from contextlib import suppress

MARKS = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "GEMINI_CLI",
    "OPENCODE",
    "CURSOR_AGENT",
    "AI_AGENT",
    "AGENT",
)


def present_marks() -> dict[str, str]:
    return {name: value for name in MARKS if (value := os.environ.get(name, "")) not in ("", "0", "false")}


def is_persons_terminal(marks: dict[str, str]) -> bool:
    """Whether we were typed into a terminal that merely inherited the marks, from an agent that opened it.

    Some agents give their commands a terminal too. But an agent adds its marks for each command, whereas an editor or
    a terminal program that inherited them has had them since it started.
    """
    if sys.platform == "win32" or not (sys.stdin and sys.stdin.isatty()):  # Windows does not tell a process's terminal
        return False
    import psutil

    with suppress(psutil.Error):
        own = psutil.Process()
        family = [own, *own.parents()]
        terminal = own.terminal()
        outside = next((number for number, each in enumerate(family) if each.terminal() != terminal), 0)
        if outside > 1:
            shell, provider = family[outside - 1], family[outside]
            return _is_interactive(shell.cmdline()) and marks.items() <= provider.environ().items()
    return False


def _is_interactive(command: list[str]) -> bool:
    """A shell that was given a command to run, as with `bash -lc`, is not."""
    return not any(word.startswith("-") and not word.startswith("--") and "c" in word for word in command[1:])
