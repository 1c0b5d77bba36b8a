"""What a command answers."""

from collections.abc import Sequence

from msgspec import Struct


class Result(Struct, frozen=True):
    message: str  # what was done, in words for the person
    notes: Sequence[str] = ()  # what else they should know
    id: str | None = None  # of the comment, batch or run that it made
    text: str | None = None
    format: str | None = None  # of `text`, as a file's extension
    worktree: str | None = None  # the root of another one, which the person may want to open
    path: str | None = None  # where to take the person
    line: int | None = None  # from 1


class Created(Result, frozen=True):
    """A result that scripts want the `id` of."""
