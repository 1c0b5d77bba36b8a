"""Threads that take work off the one that reads the editor's messages."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


class Lane:
    """Does one thing at a time, in order, in the language of whoever asked."""

    def __init__(self, name: str) -> None:
        self._pool = ThreadPoolExecutor(1, name)

    def put(self, work: Callable[[], T]) -> "Future[T]":
        return self._pool.submit(copy_context().run, work)

    def finish(self) -> None:
        self.put(lambda: None).result()


def aside(work: Callable[[], T]) -> "Future[T]":
    """On a thread of its own, for work that waits for a person or an agent."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future


def later(seconds: float, work: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, copy_context().run, [work])
    timer.daemon = True
    timer.start()
