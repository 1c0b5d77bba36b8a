"""Where the results of the slow steps are kept."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

Name = TypeVar("Name")
Result = TypeVar("Result")


class Cache(Protocol):
    def get_many(
        self, kind: str, inputs: Mapping[Name, object], shape: type[Result], compute: Callable[[Name], Result]
    ) -> dict[Name, Result]:
        """`compute(name)` for each name, or what it gave for the same inputs before."""
