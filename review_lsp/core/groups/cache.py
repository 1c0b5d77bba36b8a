"""Results of the slow steps, by the content that they were computed from."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Protocol, TypeVar

from msgspec import msgpack

T = TypeVar("T")


class Cache(Protocol):
    """A dict will do. An entry holds for as long as our code stays the same, and may be dropped at any time."""

    def get(self, key: str, /) -> bytes | None: ...

    def __setitem__(self, key: str, value: bytes, /) -> None: ...


def cached(cache: Cache, inputs: object, result: type[T], compute: Callable[[], T]) -> T:
    key = blake2b(msgpack.encode(inputs), digest_size=16).hexdigest()
    if (stored := cache.get(key)) is not None:
        return msgpack.decode(stored, type=result)
    value = compute()
    cache[key] = msgpack.encode(value)
    return value
