"""Reading JSON and TOML that others wrote, however deeply it is nested.

Parsers recurse, and so does code that walks what they return. Every such text is read through `shallow`.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from review_lsp.core.language import _

T = TypeVar("T")

DEEPEST = 100
# tomllib needs time and memory in the square of a key's length: a.b.c.d… = 1
_LONG_KEY = rf"""(?m)(?:^|[{{,])[ \t\[]*+(?:(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{DEEPEST}}}"""


class NestedTooDeeply(msgspec.DecodeError):
    """Whoever catches malformed text catches this too."""

    def __init__(self) -> None:
        super().__init__(_("it is nested more than {limit} levels deep").format(limit=DEEPEST))


def shallow(parse: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """What `parse` returns, unless its lists and tables go deeper than the limit."""
    try:
        value = parse(*arguments, **options)
    except RecursionError:
        raise NestedTooDeeply from None
    level: list[Any] = [value]
    for _depth in range(DEEPEST + 1):
        containers = [item for item in level if isinstance(item, dict | list | tuple)]
        if not containers:
            return value
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    raise NestedTooDeeply


def read_toml(text: str) -> dict[str, Any]:
    """Raises ValueError if it is malformed."""
    if text.count(".") >= DEEPEST and re.search(_LONG_KEY, text):
        raise NestedTooDeeply
    settings: dict[str, Any] = shallow(msgspec.toml.decode, text)
    return settings
