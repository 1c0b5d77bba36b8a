"""Sends requests to one agent process and waits for the answers, with time limits and cancellation."""

import asyncio
import contextvars
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from acp.connection import Connection, StreamDirection, StreamEvent
from acp.exceptions import RequestError

from review_lsp.agents import failures
from review_lsp.agents.audience import Audience, PermissionRequest
from review_lsp.agents.discovery import Agent
from review_lsp.agents.permissions import is_edit_inside, read_request
from review_lsp.agents.process import AgentProcess
from review_lsp.agents.transcript import Transcript
from review_lsp.agents.transport import Transport
from review_lsp.core.language import _

START_LIMIT = 120  # seconds of silence, for any request but a prompt
SILENCE_NOTICE = 30
CANCEL_LIMIT = 5
_POLL_SECONDS = 0.05


class Channel:
    """Built on the library's untyped connection: its typed one drops token counts and Gemini's models."""

    def __init__(self, agent: Agent, root: Path, process: AgentProcess, audience: Audience) -> None:
        self.transcript = Transcript()
        self._agent, self._root, self._process, self._audience = agent, root, process, audience
        self._in_turn = False
        self._last_message = time.monotonic()
        self._asking = asyncio.Lock()
        self._cancel_sent = asyncio.Event()
        self._transport = Transport(process)
        self._connection = Connection(self._serve, self._transport, observers=[self._observe])

    async def aclose(self) -> None:
        await self._connection.close()

    async def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self._in_turn = method == "session/prompt"
        answer = asyncio.create_task(self._connection.send_request(method, params))
        try:
            await self._wait(answer, params.get("sessionId"))
            result = answer.result()
        except RequestError as error:
            raise failures.refusal(self._agent, error.code, f"{error} {error.data or ''}") from error
        except ConnectionError as error:
            await self._process.end()
            if self._transport.fault:
                raise failures.unreadable(self._agent, str(self._transport.fault)) from error
            raise failures.process_ended(self._agent, self._process.stderr_tail()) from error
        finally:
            answer.cancel()
        return result if isinstance(result, dict) else {}

    async def _wait(self, answer: "asyncio.Task[Any]", session: str | None) -> None:
        limit = self._agent.config.silence_limit
        limit = limit if self._in_turn else min(limit, START_LIMIT)
        self._last_message, reported = time.monotonic(), None
        while not (await asyncio.wait([answer], timeout=_POLL_SECONDS))[0]:
            if self._audience.cancel.is_set():
                await self._cancel(answer, session)
                return
            if self._asking.locked():
                self._last_message = time.monotonic()
            silent = time.monotonic() - self._last_message
            if silent > limit:
                raise failures.timed_out(self._agent, silent)
            if silent > min(SILENCE_NOTICE, limit / 2) and reported != self._last_message:
                reported = self._last_message
                self._audience.notice(
                    _(
                        "{agent} has been silent for {seconds:.0f} seconds. It may be busy, or retrying after a "
                        "refused login or a usage limit, which agents do for minutes. You can cancel."
                    ).format(agent=self._agent.name, seconds=silent)
                )

    async def _cancel(self, answer: "asyncio.Task[Any]", session: str | None) -> None:
        if self._in_turn:
            # As a task, since an agent that no longer reads would block the sending too.
            sending = asyncio.create_task(self._connection.send_notification("session/cancel", {"sessionId": session}))
            sending.add_done_callback(lambda _task: self._cancel_sent.set())
            await asyncio.wait([answer], timeout=CANCEL_LIMIT)
            sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)
        if not answer.done():
            raise failures.Cancelled(
                _("{agent} was stopped before it answered.").format(agent=self._agent.name),
                hint=_("Start again when you are ready."),
            )

    def _observe(self, event: StreamEvent) -> None:
        # Observers run in the stream's order, so every update is recorded before the answer that follows it.
        if event.direction is StreamDirection.INCOMING:
            self._last_message = time.monotonic()
            match event.message:
                case {"method": "session/update", "params": {"update": dict(update)}}:
                    if (progress := self.transcript.add(update)) and self._in_turn:
                        self._audience.progress(progress)

    async def _serve(self, method: str, params: Any, is_notification: bool) -> dict[str, Any] | None:
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        call = self.transcript.merge_tool_call(params["toolCall"])
        request = read_request(self._agent.name, call, params["options"], self._root)
        async with self._asking:
            choice = await self._ask(request) or request.choice("reject_once")
        if self._in_turn and self._audience.cancel.is_set():
            with suppress(TimeoutError):  # or the agent would take the answer for a refusal, and go on
                await asyncio.wait_for(self._cancel_sent.wait(), CANCEL_LIMIT)
        if choice is None or self._audience.cancel.is_set():
            return {"outcome": {"outcome": "cancelled"}}
        return {"outcome": {"outcome": "selected", "optionId": choice}}

    async def _ask(self, request: PermissionRequest) -> str | None:
        permit = self._audience.permit
        if permit is None:
            if is_edit_inside(self._root, request):
                return request.choice("allow_once")
            self._audience.notice(
                _("Refused, because nobody can be asked for permission: {title}").format(
                    title=failures.gist(request.title)
                )
            )
            return None
        answer: Future[str | None] = Future()

        def ask() -> None:
            choice = None
            try:
                choice = permit(request)
            finally:
                answer.set_result(choice)

        # A daemon, so that a question which is never answered cannot block a cancelled turn.
        threading.Thread(target=contextvars.copy_context().run, args=(ask,), daemon=True).start()
        while not answer.done() and not self._audience.cancel.is_set():
            await asyncio.sleep(_POLL_SECONDS)
        return answer.result() if answer.done() else None
