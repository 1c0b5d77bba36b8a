"""ACP's messages, one a line. The library's own transport fails with a traceback on deeply nested JSON."""

import json
from typing import Any

from review_lsp.agents.process import AgentProcess
from review_lsp.core.nesting import NestedTooDeeply, shallow


class Transport:
    def __init__(self, process: AgentProcess) -> None:
        self._process = process
        self.fault: NestedTooDeeply | None = None  # why reading stopped early

    async def send(self, message: dict[str, Any]) -> None:
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        await self._process.stdin.drain()

    async def receive(self) -> dict[str, Any] | None:
        """The next message, or None if no more will come."""
        while line := await self._process.stdout.readline():
            try:
                message = shallow(json.loads, line)
            except NestedTooDeeply as fault:
                self.fault = fault  # it may be the answer that we wait for, so it cannot be passed over
                break
            except ValueError:
                continue  # some agents print notices between their messages
            if isinstance(message, dict):
                return message
        return None

    async def close(self) -> None:
        """The process closes its own pipes."""
