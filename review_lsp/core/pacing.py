"""Background work gives way to a keystroke or a command, because Python runs one thread at a time."""

import time
from contextvars import ContextVar

is_background = ContextVar("is_background", default=False)

KEYSTROKE = 0.025  # seconds in which one is answered
COMMAND = 0.3  # seconds, at most
_NAP = 0.005  # seconds
_held_until = 0.0


def hold_background(seconds: float) -> None:
    global _held_until
    _held_until = max(_held_until, time.monotonic() + seconds)


def release_background(after: float = 0) -> None:
    global _held_until
    _held_until = time.monotonic() + after


def give_way() -> None:
    """Call it between the steps of long work. It waits out only one hold, so the work ends however fast keys come."""
    if is_background.get():
        latest = _held_until
        while (left := min(latest, _held_until) - time.monotonic()) > 0:
            time.sleep(min(left, _NAP))
