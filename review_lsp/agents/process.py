"""Starts an agent's process, and always ends it afterwards."""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path

from review_lsp.core.settings.agent_config import DRIVEN
from review_lsp.system.processes import OWN_GROUP, ending

LONGEST_MESSAGE = 2**30  # bytes; asyncio's own limit on a line is 64 KiB


def supervised(command: Sequence[str]) -> list[str]:
    """`command` wrapped in the supervisor, which ends all the processes that it starts."""
    return [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py")), str(os.getpid()), *command]


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.stdin, self.stdout = process.stdin, process.stdout
        self._process = process
        self._stderr = b""
        # An unread pipe would block the agent.
        self._reading = asyncio.create_task(self._read(process.stderr))

    async def _read(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(65536):
            self._stderr = (self._stderr + chunk)[-4000:]

    def stderr_tail(self) -> str:
        """The end of what it wrote to standard error."""
        return self._stderr.decode(errors="replace").strip()

    async def end(self) -> None:
        # Give it a moment to exit by itself, so that it can save the conversation.
        self.stdin.close()
        await asyncio.wait([self._reading], timeout=1)
        if not self._reading.done():
            with ending(self._process.pid):
                await asyncio.wait([self._reading], timeout=5)
            self._reading.cancel()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), 5)


@contextlib.asynccontextmanager
async def running(command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> AsyncIterator[AgentProcess]:
    pipe = asyncio.subprocess.PIPE
    process = AgentProcess(
        await asyncio.create_subprocess_exec(
            *supervised(command),
            cwd=cwd,
            env={**os.environ, "PWD": str(cwd), **env, DRIVEN: "1"},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=LONGEST_MESSAGE,
            **OWN_GROUP,  # so Ctrl-C becomes a cancellation
        )
    )
    try:
        yield process
    finally:
        await process.end()
