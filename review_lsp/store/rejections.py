"""Rejected hunks, queued so that the agent does not write them again."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from review_lsp.core.changes.hunks import Hunk
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store

_IN_FORCE = "EXISTS (SELECT 1 FROM in_force WHERE in_force.id = entry)"
_TO_SEND = f"{_IN_FORCE} AND NOT retyped AND NOT EXISTS (SELECT 1 FROM in_force WHERE in_force.id = accepted)"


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
    return _select(store, f"review = ? AND batch IS ? AND {_TO_SEND}", review, batch)


def standing(store: Store, review: int, paths: Collection[str]) -> list[Rejection]:
    """Those on these files that the person has not taken back, sent or not."""
    return _select(
        store, f"review = ? AND path IN (SELECT value FROM json_each(?)) AND {_TO_SEND}", review, json_list(paths)
    )


def count_queued(store: Store, review: int) -> int:
    return int(
        store.value(f"SELECT count(*) FROM rejections WHERE review = ? AND batch IS NULL AND {_TO_SEND}", review)
    )


def unsent(store: Store, review: int, paths: Collection[str]) -> list[Rejection]:
    """Those on these files that no finished batch has delivered, including withdrawn ones."""
    condition = f"""review = ? AND path IN (SELECT value FROM json_each(?)) AND {_IN_FORCE}
        AND (batch IS NULL OR batch IN (SELECT id FROM batches WHERE state != 'done'))"""
    return _select(store, condition, review, json_list(paths))


def _select(store: Store, condition: str, *values: object) -> list[Rejection]:
    sql = f"SELECT id, kind, path, line, removed, added, reason, entry FROM rejections WHERE {condition} ORDER BY id"
    return [Rejection(*row) for row in store.rows(sql, *values)]


def mark_accepted(store: Store, accepted: Iterable[Rejection], entry: int) -> None:
    sql = "UPDATE rejections SET accepted = ? WHERE id = ? AND (accepted IS NULL OR accepted NOT IN in_force)"
    store.many(sql, [(entry, rejection.id) for rejection in accepted])


def set_retyped(store: Store, changed: Iterable[Rejection], retyped: bool) -> None:
    store.many("UPDATE rejections SET retyped = ? WHERE id = ?", [(retyped, rejection.id) for rejection in changed])


def renew(store: Store, entry: int) -> None:
    """The entry was redone, so its rejections stand whatever the person typed before."""
    store.rows("UPDATE rejections SET retyped = 0 WHERE entry = ? AND retyped", entry)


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
