"""What placement takes and gives."""

from typing import Literal, NamedTuple

import msgspec

from review_lsp.core.text import Span


class Location(NamedTuple):
    path: str
    span: Span


class Placement(msgspec.Struct, frozen=True):
    """Where an anchor is today. Only `exact`, the same text apart from line ends, may lead to a write."""

    state: Literal["exact", "edited", "ambiguous", "outdated"]
    location: Location  # if ambiguous or outdated, the nearest sensible place; Span(0, 0) in a missing or empty file
    candidates: tuple[Location, ...] = ()  # when ambiguous


class Neighbour(NamedTuple):
    """Another changed file, to which code may have moved."""

    path: str
    before: bytes  # at the review's base; empty for a new or renamed file
    now: bytes
