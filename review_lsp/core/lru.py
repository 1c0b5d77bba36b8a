"""A mapping that stays within a size in bytes."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_OVERHEAD = 200  # bytes that Python needs for any entry


class LruCache(Generic[Key, Value]):
    """Drops the least recently used entries first. Safe to use from any thread."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._size = 0
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Key, value: Value, size: int) -> None:
        with self._lock:
            self._remove(key)
            self._entries[key] = value, size
            self._size += size + _OVERHEAD
            while self._size > self._limit:
                self._remove(next(iter(self._entries)))

    def discard(self, key: Key) -> None:
        with self._lock:
            self._remove(key)

    def items(self) -> list[tuple[Key, Value]]:
        with self._lock:
            return [(key, value) for key, (value, _size) in self._entries.items()]

    def _remove(self, key: Key) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= entry[1] + _OVERHEAD
