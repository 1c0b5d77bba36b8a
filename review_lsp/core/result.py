"""What a command answers."""

from collections.abc import Sequence

from msgspec import Struct


class Result(Struct, frozen=True):
    message: str  # what was done, in words for the person
    notes: Sequence[str] = ()  # what else they should know
    id: str | None = None  # of the comment, batch or run that it made
    text: str | None = None
    format: str | None = None  # of `text`, as a file's extension
    uri: str | None = None  # another worktree, which the person may want to open
