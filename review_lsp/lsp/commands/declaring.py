"""The list of commands, and what they answer."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import Struct

from review_lsp.lsp.calls import Call, Needs
from review_lsp.review.verdicts.journal import Outcome


class Result(Struct, omit_defaults=True):
    message: str
    notes: Sequence[str]
    id: str | None = None
    text: str | None = None
    format: str | None = None  # of `text`, as a file's extension
    uri: str | None = None  # another worktree, which the person may want to open


Handler = TypeVar("Handler", bound=Callable[..., Result | Outcome | None])

COMMANDS: dict[str, Call[Result | Outcome | None]] = {}


def command(needs: Needs = "anywhere", *, waits: bool = False) -> Callable[[Handler], Handler]:
    """`accept_file` becomes `acceptFile`, and its docstring its entry in docs/protocol.md."""

    def declare(function: Handler) -> Handler:
        verb = re.sub("_(.?)", lambda found: found[1].upper(), function.__name__)
        COMMANDS[verb] = Call(function, needs, waits)
        return function

    return declare


def done(message: str, key: str | None = None) -> Result:
    return Result(message, (), key)
