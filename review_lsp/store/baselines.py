"""What was accepted, and the numbering of each baseline's lines."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from review_lsp.core.changes.numbering import Numbering
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion, kept

# After this long, the same edit in another scope is more likely a new one than the one that was accepted.
CARRIES_FOR = 30 * 86400
_AMONG = "IN (SELECT value FROM json_each(?))"
_decode_numbering = msgspec.msgpack.Decoder(Numbering).decode


class Accepted(NamedTuple):
    id: int
    scope: str
    base: StoredVersion | None
    version: StoredVersion | None
    absorbed: bool
    time: float


class Numbered(NamedTuple):
    key: str
    text: str | None  # its digest, if the store has the text; otherwise git has, under `key`
    numbering: Numbering


def accepted(store: Store, review: int, scope: str, paths: Collection[str]) -> dict[str, list[Accepted]]:
    """For each path, oldest first: the scope's own last acceptance, and those made since in other scopes."""
    rows = store.rows(
        "SELECT max(a.id), path, scope, base_mode, base, mode, text, absorbed, time FROM accepted a"
        f" JOIN journal j ON j.id = entry WHERE a.review = ? AND path {_AMONG}"
        " AND j.state IN ('done', 'skipped') AND (scope = ? OR time > ?)"
        " GROUP BY path, scope, iif(scope = ?, NULL, base) ORDER BY 1",
        *(review, json_list(paths), scope, time.time() - CARRIES_FOR, scope),
    )
    found: dict[str, list[Accepted]] = {}
    for key, path, its_scope, base_mode, base, mode, text, absorbed, when in rows:
        row = Accepted(key, its_scope, kept(base_mode, base), kept(mode, text), bool(absorbed), when)
        found[path] = [row] if its_scope == scope else [*found.get(path, ()), row]
    return found


def accepted_elsewhere(
    store: Store, but: int, paths: Collection[str]
) -> dict[tuple[str, StoredVersion | None, StoredVersion | None], int]:
    """Each other review's last acceptance of each path, with its base and its text: the entry that made it."""
    rows = store.rows(
        "SELECT max(a.id), entry, path, base_mode, base, mode, text FROM accepted a JOIN journal j ON j.id = entry"
        f" WHERE a.review != ? AND path {_AMONG} AND j.state IN ('done', 'skipped') AND time > ?"
        " GROUP BY a.review, path",
        *(but, json_list(paths), time.time() - CARRIES_FOR),
    )
    return {(path, kept(*sides[:2]), kept(*sides[2:])): entry for _key, entry, path, *sides in rows}


def accepted_paths(store: Store, review: int, scope: str) -> list[str]:
    """The paths whose baseline may differ from the base even where the current version does not."""
    rows = store.rows(
        "SELECT path, absorbed, max(a.id) FROM accepted a JOIN journal j ON j.id = entry"
        " WHERE a.review = ? AND scope = ? AND j.state IN ('done', 'skipped') GROUP BY path",
        *(review, scope),
    )
    return [path for path, absorbed, _key in rows if not absorbed]


def add(
    store: Store,
    entry: int,
    review: int,
    scope: str,
    rows: Iterable[tuple[str, StoredVersion | None, StoredVersion | None]],
) -> None:
    store.many(
        "INSERT INTO accepted (entry, review, scope, path, base_mode, base, mode, text)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(entry, review, scope, path, *(base or (None, None)), *(new or (None, None))) for path, base, new in rows],
    )


def mark_absorbed(store: Store, rows: Iterable[int]) -> None:
    store.many("UPDATE accepted SET absorbed = ? WHERE id = ?", [(time.time(), key) for key in rows])


def inherit(store: Store, review: int, parent: int, before: float) -> None:
    store.rows(
        "INSERT INTO accepted (entry, review, scope, path, base_mode, base, mode, text)"
        " SELECT entry, ?1, scope, path, base_mode, base, mode, text FROM accepted WHERE id IN"
        " (SELECT max(a.id) FROM accepted a JOIN journal j ON j.id = entry WHERE a.review = ?2 AND time < ?3"
        " AND j.state IN ('done', 'skipped') GROUP BY scope, path) AND (NOT absorbed OR absorbed > ?3) ORDER BY id",
        *(review, parent, before),
    )
    store.rows(
        "INSERT INTO numberings SELECT ?, path, key, text, numbering FROM numberings WHERE rowid IN"
        " (SELECT max(rowid) FROM numberings WHERE review = ? GROUP BY path)",
        *(review, parent),
    )


def approve_commits(store: Store, entry: int, commits: Iterable[str]) -> None:
    store.many("INSERT OR IGNORE INTO approved_commits VALUES (?, ?)", [(commit, entry) for commit in commits])


def approved_commits(store: Store, among: Collection[str]) -> set[str]:
    sql = f"SELECT oid FROM approved_commits WHERE oid {_AMONG} AND EXISTS (SELECT 1 FROM in_force WHERE id = entry)"
    return {oid for (oid,) in store.rows(sql, json_list(among))}


def numberings(store: Store, review: int, keys: dict[str, str]) -> dict[str, Numbered]:
    """For each path, the numbering of its baseline with that key or, failing that, its latest."""
    rows = store.rows(
        "SELECT n.path, n.key, text, numbering FROM json_each(?2) asked JOIN numberings n ON n.rowid = coalesce("
        " (SELECT rowid FROM numberings WHERE review = ?1 AND path = asked.key AND key = asked.value),"
        " (SELECT max(rowid) FROM numberings WHERE review = ?1 AND path = asked.key))",
        *(review, msgspec.json.encode(keys).decode()),
    )
    return {path: Numbered(key, text, _decode_numbering(numbering)) for path, key, text, numbering in rows}


def add_numberings(store: Store, review: int, numbered: dict[str, Numbered]) -> None:
    store.many(
        "INSERT OR REPLACE INTO numberings VALUES (?, ?, ?, ?, ?)",
        [
            (review, path, key, text, msgspec.msgpack.encode(numbering))
            for path, (key, text, numbering) in numbered.items()
        ],
    )


def json_list(values: Collection[str]) -> str:
    return msgspec.json.encode(list(values)).decode()
