"""What a search for credentials gives back."""

import re
from functools import cache
from typing import Literal, NamedTuple

Kind = Literal[
    "token",  # in a vendor's own format
    "key",  # a private key
    "named",  # a value that its place calls a credential
    "doubtful",  # the same, but it may be mere words
    "fragment",  # a line that may come from the middle of a key: worth hiding, but not worth a finding
]


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


@cache
def compiled(pattern: str) -> re.Pattern[bytes]:
    """Compiled on first use, since most commands need few of the patterns."""
    return re.compile(pattern.encode(), re.MULTILINE | re.VERBOSE)
