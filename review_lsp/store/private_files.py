"""Files that only their owner could read when we deleted them, so that undo does not lay them open."""

from collections.abc import Iterable

from review_lsp.store.database import Store


def add(store: Store, paths: Iterable[str]) -> None:
    store.many("INSERT OR IGNORE INTO private_files VALUES (?)", [(path,) for path in paths])


def has(store: Store, path: str) -> bool:
    return bool(store.value("SELECT 1 FROM private_files WHERE path = ?", path))
