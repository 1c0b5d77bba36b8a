"""The editor's state changes on the event loop only. Work that blocks runs on these executors."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")

_tasks: set[asyncio.Task[None]] = set()  # the loop itself holds them only weakly


class Executor:
    def __init__(self, name: str, threads: int = 1) -> None:
        """With one thread, it works in the order of the calls."""
        self._pool = ThreadPoolExecutor(threads, name)

    def run(self, work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        """The work speaks the caller's language."""
        return asyncio.wrap_future(self._pool.submit(copy_context().run, work, *arguments))

    async def finish_queued(self) -> None:
        await self.run(lambda: None)


READS = Executor("reads", threads=4)  # of the whole review
WAITS = Executor("waits", threads=64)  # commands that wait for a person or an agent


def in_background(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    task = asyncio.create_task(work)
    _tasks.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[None]) -> None:
    _tasks.discard(task)
    if not task.cancelled() and task.exception():
        logging.error("A background task failed", exc_info=task.exception())
