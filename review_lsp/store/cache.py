"""Results that can be computed again, such as hunks and findings, kept by a hash of their inputs.

The cache's file may be deleted, damaged, locked or read-only at any moment. That only costs time.
"""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import TypeVar

from msgspec import msgpack

import review_lsp
from review_lsp.core.lru import LruCache
from review_lsp.core.pacing import give_way, is_background

Name = TypeVar("Name")
Result = TypeVar("Result")

MEMORY_LIMIT = 12 * 2**20
DISK_LIMIT = 128 * 2**20
_LOCK_TIMEOUT = 0.05  # seconds
_KEYS_PER_QUERY = 500

_memory = LruCache[bytes, bytes](MEMORY_LIMIT)  # keys name content, so all reviews of a process can share it


class Cache:
    """Safe to use from any thread and process."""

    def __init__(self, state_folder: str, *, writes_to_disk: bool) -> None:
        # In a folder of its own, because servers watch the state folder.
        self.file = os.path.join(state_folder, "cache", "results.sqlite3")
        self._writes_to_disk = writes_to_disk

    def get(self, kind: str, inputs: object, shape: type[Result], compute: Callable[[], Result]) -> Result:
        """The result of `compute()`.

        `inputs` must hold everything that the result depends on; name a text by its digest. msgspec must be able
        to encode the inputs, and to decode the result as `shape`.
        """
        return self.get_many(kind, {None: inputs}, shape, lambda _name: compute())[None]

    def get_many(
        self, kind: str, inputs: Mapping[Name, object], shape: type[Result], compute: Callable[[Name], Result]
    ) -> dict[Name, Result]:
        """Like `get` for each name, with at most one read and one write of the disk."""

        def compute_all(missing: list[Name]) -> dict[Name, Result]:
            results = {}
            for name in missing:
                give_way()
                results[name] = compute(name)
            return results

        return self.get_batch(kind, inputs, shape, compute_all)

    def get_batch(
        self,
        kind: str,
        inputs: Mapping[Name, object],
        shape: type[Result],
        compute: Callable[[list[Name]], Mapping[Name, Result]],
    ) -> dict[Name, Result]:
        """Like `get_many`, where computing all the missing results together is quicker."""
        give_way()
        encode = msgpack.Encoder(order="deterministic").encode
        prefix = encode((_code_version(), kind))
        keys = {name: sha256(prefix + encode(each)).digest() for name, each in inputs.items()}
        known = {key: data for key in keys.values() if (data := _memory.get(key))}
        from_disk = self._read([key for key in keys.values() if key not in known])
        known |= from_disk
        missing = [name for name, key in keys.items() if key not in known]
        computed = compute(missing) if missing else {}
        encoded = {keys[name]: _encoded(computed[name]) for name in missing}
        for key, data in (from_disk | encoded).items():
            _memory.put(key, data, len(data))
        if encoded and (self._writes_to_disk or is_background.get()):
            self._write(encoded)
        decode = msgpack.Decoder(shape).decode
        return {name: decode(known[key]) if key in known else computed[name] for name, key in keys.items()}

    def clear(self) -> None:
        """Delete the cache's file."""
        for file in (self.file, self.file + "-journal"):
            with suppress(OSError):
                os.unlink(file)

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        rows = []
        if keys and os.path.exists(self.file):
            with self._ignoring_errors(), closing(self._connect()) as connection:
                for start in range(0, len(keys), _KEYS_PER_QUERY):
                    part = keys[start : start + _KEYS_PER_QUERY]
                    query = f"SELECT key, data, checksum FROM results WHERE key IN ({','.join('?' * len(part))})"
                    rows += connection.execute(query, part).fetchall()
        # A damaged result could hide a hunk.
        return {key: data for key, data, checksum in rows if type(data) is bytes and checksum == _checksum(key, data)}

    def _write(self, results: Mapping[bytes, bytes]) -> None:
        rows = [(key, data, _checksum(key, data)) for key, data in results.items()]
        with self._ignoring_errors():
            with suppress(FileExistsError):
                os.mkdir(os.path.dirname(self.file), 0o700)
            with suppress(FileExistsError):
                os.close(os.open(self.file, os.O_CREAT | os.O_EXCL, 0o600))
            with closing(self._connect()) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute("PRAGMA auto_vacuum = FULL")
                connection.execute("BEGIN IMMEDIATE")
                connection.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, data BLOB, checksum INT)")
                connection.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
                while connection.execute(_USED_BYTES).fetchone()[0] > DISK_LIMIT:
                    if not connection.execute(_DELETE_OLDER_HALF).rowcount:
                        break
                connection.commit()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.file, timeout=_LOCK_TIMEOUT, isolation_level=None)

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote damaged bytes
            if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY and self._writes_to_disk:
                self.clear()


_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_DELETE_OLDER_HALF = "DELETE FROM results WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM results)"


def _encoded(result: object) -> bytes:
    """Copied, because the encoder's own buffer has room to spare, which would be kept too."""
    return bytes(memoryview(msgpack.encode(result)))


def _checksum(key: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key))


@cache
def _code_version() -> str:
    """With the time of the newest source file, since an install from git changes without a new version number."""
    return f"{review_lsp.__version__} {max(_source_times(os.path.dirname(review_lsp.__file__)))}"


def _source_times(folder: str) -> Iterator[int]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".mo", ".toml")):
            yield entry.stat().st_mtime_ns
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _source_times(entry.path)
