"""What stands in a secret's place: `********[3fa9c2d1]`.

The fingerprint tells two secrets apart. It is keyed, so a reader cannot test guesses against it.
"""

import os
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2b

MASK = b"********"
KEY_SIZE = 32


def _temporary_key() -> bytes:
    return os.urandom(KEY_SIZE)


_key = cache(_temporary_key)


def use_key(load: Callable[[], bytes]) -> None:
    """Take the key from `load`, once a mask needs it. Without this, fingerprints hold only within the process."""
    global _key
    _key = cache(load)


def mask_for(secret: bytes) -> bytes:
    return b"%b[%b]" % (MASK, blake2b(secret, key=_key(), digest_size=4).hexdigest().encode())


def hide(data: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """`data` with a mask for each of `spans`, which are in order, apart, and each within one line."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [data[position:start], mask_for(data[start:end])]
        position = end
    return b"".join([*pieces, data[position:]])
