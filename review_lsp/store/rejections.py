"""Rejected hunks, queued so that the agent does not write them again."""

from collections.abc import Iterable

from msgspec import Struct

from review_lsp.core.changes.hunks import Hunk
from review_lsp.store.database import Store

_IN_FORCE = "EXISTS (SELECT 1 FROM in_force WHERE in_force.id = entry)"


class Rejection(Struct, frozen=True):
    id: int
    kind: str
    path: str
    line: int  # from zero, when it was rejected
    removed: bytes  # what the agent had removed, and is back
    added: bytes  # what the agent had written, and is gone
    reason: str
    entry: int  # in the journal


def add(store: Store, entry: int, review: int, hunks: Iterable[tuple[str, Hunk]], reason: str) -> None:
    store.many(
        "INSERT INTO rejections (entry, review, hunk, kind, path, line, removed, added, reason)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(entry, review, h.id, h.kind, path, h.new.start, h.removed, h.added, reason) for path, h in hunks],
    )


def queued(store: Store, review: int, batch: str | None = None) -> list[Rejection]:
    """Those in the queue or, given a batch, those that it has claimed."""
    sql = "SELECT id, kind, path, line, removed, added, reason, entry FROM rejections WHERE review = ? AND batch IS ?"
    return [Rejection(*row) for row in store.rows(f"{sql} AND {_IN_FORCE} ORDER BY id", review, batch)]


def count_queued(store: Store, review: int) -> int:
    return int(
        store.value(f"SELECT count(*) FROM rejections WHERE review = ? AND batch IS NULL AND {_IN_FORCE}", review)
    )


def by_path(store: Store, review: int) -> dict[str, dict[str, int]]:
    """Each file's rejected hunks: their ids, and the last entry that rejected each."""
    found: dict[str, dict[str, int]] = {}
    sql = f"SELECT path, hunk, entry FROM rejections WHERE review = ? AND {_IN_FORCE} ORDER BY entry"
    for path, hunk, entry in store.rows(sql, review):
        found.setdefault(path, {})[hunk] = entry
    return found


def inherit(store: Store, review: int, parent: int, before: float) -> None:
    store.rows(
        "UPDATE rejections SET review = ? WHERE review = ? AND batch IS NULL"
        " AND (SELECT time FROM journal WHERE journal.id = entry) < ?",
        *(review, parent, before),
    )
