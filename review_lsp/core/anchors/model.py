"""The inputs and results of placing an anchor."""

from typing import Literal, NamedTuple

import msgspec

from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.text import Span


class Location(NamedTuple):
    path: str
    span: Span


class Placement(msgspec.Struct, frozen=True):
    """Where an anchor is now. Only `exact` (the same text, apart from line ends) allows a fix to be applied."""

    state: Literal["exact", "edited", "ambiguous", "outdated"]
    location: Location  # if ambiguous or outdated, the nearest sensible place; Span(0, 0) in a missing or empty file
    candidates: tuple[Location, ...] = ()  # when ambiguous


class Neighbour(NamedTuple):
    """Another changed file, to which code may have moved."""

    path: str
    old: Version | None  # at the review's base; None for a new or renamed file
    new: Version

    @classmethod
    def of(cls, path: str, before: bytes, now: bytes) -> "Neighbour":
        return cls(path, Version(FILE, before), Version(FILE, now))

    @property
    def before(self) -> bytes:
        return self.old.peek() if self.old and self.old.is_text else b""

    @property
    def now(self) -> bytes:
        return self.new.peek() if self.new.is_text else b""
