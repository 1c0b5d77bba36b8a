"""The list of commands, and what they answer."""

import re
from collections.abc import Callable
from typing import TypeVar

from review_lsp.core.result import Result
from review_lsp.lsp.calls import Call, Needs

Handler = TypeVar("Handler", bound=Callable[..., Result | None])

COMMANDS: dict[str, Call[Result | None]] = {}


def command(needs: Needs = "anywhere", *, waits: bool = False) -> Callable[[Handler], Handler]:
    """`accept_file` becomes `acceptFile`, and its docstring its entry in docs/protocol.md."""

    def declare(function: Handler) -> Handler:
        verb = re.sub("_(.?)", lambda found: found[1].upper(), function.__name__)
        COMMANDS[verb] = Call(function, needs, waits)
        return function

    return declare


def done(message: str, key: str | None = None) -> Result:
    return Result(message, (), key)
