"""Runs a command under the same supervisor as an agent, so that all its child processes end with it."""

import os
import selectors
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from typing import Literal, NamedTuple

from review_lsp.agents.process import supervised
from review_lsp.system.processes import OWN_GROUP, ending, kill_group

Ending = Literal["exited", "timeout", "cancelled"]


class CommandResult(NamedTuple):
    ending: Ending
    status: int | None  # only if it exited
    output: bytes  # the end of standard output and error, as they were interleaved
    seconds: float


def run_command(command: Sequence[str], folder: str, seconds: float, keep: int, cancel: Event) -> CommandResult:
    """Run it with no shell and no input. At most the last `keep` bytes of its output are ever held."""
    start, output = time.monotonic(), b""
    supervisor = subprocess.Popen(
        supervised(command),
        cwd=folder,
        env={**os.environ, "PWD": folder},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **OWN_GROUP,
    )
    assert supervisor.stdout
    with supervisor.stdout as pipe, selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        try:
            # Wait for the process and not for the pipe, which a background process may keep open.
            while supervisor.poll() is None and not cancel.is_set() and time.monotonic() - start < seconds:
                if selector.select(0.05):
                    output = (output + os.read(pipe.fileno(), keep))[-keep:]
            status = supervisor.poll()
        finally:
            _end(supervisor)
        drained = time.monotonic() + 1
        while selector.select(0) and time.monotonic() < drained and (rest := os.read(pipe.fileno(), keep)):
            output = (output + rest)[-keep:]
    ending: Ending = "exited" if status is not None else "cancelled" if cancel.is_set() else "timeout"
    return CommandResult(ending, status, output, time.monotonic() - start)


def _end(supervisor: "subprocess.Popen[bytes]") -> None:
    if supervisor.poll() is None:
        with ending(supervisor.pid), suppress(subprocess.TimeoutExpired):
            supervisor.wait(5)
    else:
        kill_group(supervisor.pid)
    supervisor.wait()
