"""Long computations, shared with a second core."""

import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeVar

import msgspec

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_A_FORK = 0.03  # seconds of work left


def in_halves(work: Callable[[Item], Result], items: Sequence[Item], shape: type[list[Result]]) -> list[Result]:
    """`work` for each item, in order. Once that proves long, a forked process works back from the end.

    So `work` must not use the store, and nothing but its result may matter.
    """
    done: list[Result] = []
    start = time.thread_time()
    for item in items:
        done.append(work(item))
        spent, left = time.thread_time() - start, len(items) - len(done)
        if left > 1 and spent > WORTH_A_FORK / 10 and spent / len(done) * left > WORTH_A_FORK and _can_fork():
            return done + _forked(work, items[len(done) :], shape)
    return done


def _can_fork() -> bool:
    """Only in a command that runs alone, never in a server: a fork copies other threads' locks as they are."""
    return sys.platform == "linux" and threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


def _forked(work: Callable[[Item], Result], items: Sequence[Item], shape: type[list[Result]]) -> list[Result]:
    reading, writing = os.pipe()
    with open(reading, "rb") as answer, open(writing, "wb") as report, mmap.mmap(-1, len(items)) as taken:

        def take(numbers: Iterable[int]) -> list[Result]:
            """Until the two meet. At worst, both take the same item there."""
            done = []
            for number in takewhile(lambda number: not taken[number], numbers):
                taken[number] = 1
                done.append(work(items[number]))
            return done

        try:
            child = os.fork()
        except OSError:
            return [*map(work, items)]
        if not child:
            try:
                answer.close()
                report.write(msgspec.msgpack.encode(take(reversed(range(len(items))))))
                report.close()
            finally:
                os._exit(0)
        report.close()
        try:
            first, reported = take(range(len(items))), answer.read()
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # our parent may have told the system to reap it
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    try:
        last = msgspec.msgpack.decode(reported, type=shape)
    except msgspec.DecodeError:  # it failed: doing its part here raises the cause, if that lasts
        return [*first, *map(work, items[len(first) :])]
    return first + last[: len(items) - len(first)][::-1]
