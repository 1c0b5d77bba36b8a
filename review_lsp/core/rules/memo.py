"""Answers remembered between keystrokes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_LIMIT = 50_000


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Like `lru_cache`, but keeps the arguments' hash and not the arguments, which may be whole files."""
    answers: dict[int, Any] = {}

    def answer(*arguments: Hashable) -> T:
        key = hash(arguments)
        known: T | None = answers.get(key)
        if known is None:
            if len(answers) >= _LIMIT:
                answers.clear()
            known = answers[key] = function(*arguments)
        return known

    return answer
