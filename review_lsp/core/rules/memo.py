"""Answers remembered between keystrokes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_GENERATION = 25_000  # answers, and the items in those that are lists


class _Memory:
    """Two generations: an answer that was not asked for during a whole one is dropped."""

    def __init__(self) -> None:
        self.recent: dict[int, Any] = {}
        self.older: dict[int, Any] = {}
        self._size = 0

    def keep(self, key: int, answer: object) -> None:
        self._size += 1 + (len(answer) if isinstance(answer, list) else 0)
        self.recent[key] = answer
        if self._size > _GENERATION:
            self.recent, self.older, self._size = {}, self.recent, 0


_memory = _Memory()


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Like `lru_cache`, but keeps the arguments' hash and not the arguments, which may be whole files."""

    def answer(*arguments: Hashable) -> T:
        key = hash((function, arguments))
        known: T | None = _memory.recent.get(key)
        if known is None:
            if (known := _memory.older.get(key)) is None:
                known = function(*arguments)
            _memory.keep(key, known)
        return known

    return answer
