"""Background work gives way to a keystroke, because Python runs one thread at a time."""

import time
from contextvars import ContextVar

is_background = ContextVar("is_background", default=False)

_KEYSTROKE = 0.025  # seconds in which one is answered
_held_until = 0.0


def hold_background() -> None:
    global _held_until
    _held_until = time.monotonic() + _KEYSTROKE


def give_way() -> None:
    """Call it between the steps of long work. It waits only once, so that the work ends however fast the keys come."""
    if is_background.get() and (pause := _held_until - time.monotonic()) > 0:
        time.sleep(pause)
