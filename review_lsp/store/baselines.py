"""What was accepted, where commits came from, and the numbering of each baseline's lines."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.history.reflogs import Origin
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion, kept

# After this long, the same edit in another scope is more likely a new one than the one that was accepted.
CARRIES_FOR = 30 * 86400
_AMONG = "IN (SELECT value FROM json_each(?))"
_decode_numbering = msgspec.msgpack.Decoder(Numbering).decode


class Accepted(NamedTuple):
    id: int
    entry: int
    scope: str
    base: StoredVersion | None
    version: StoredVersion | None
    absorbed: bool
    time: float


def accepted(store: Store, review: int, scope: str, paths: Collection[str]) -> dict[str, list[Accepted]]:
    """For each path, oldest first: the scope's own last acceptance, and those made since in other scopes."""
    rows = store.rows(
        "SELECT max(a.id), entry, path, scope, base_mode, base, mode, text, absorbed, time FROM accepted a"
        f" JOIN journal j ON j.id = entry WHERE a.review = ? AND path {_AMONG}"
        " AND j.state IN ('done', 'skipped') AND (scope = ? OR time > ?)"
        " GROUP BY path, scope, iif(scope = ?, NULL, base) ORDER BY 1",
        *(review, json_list(paths), scope, time.time() - CARRIES_FOR, scope),
    )
    found: dict[str, list[Accepted]] = {}
    for path, row in map(_accepted, rows):
        found[path] = [row] if row.scope == scope else [*found.get(path, ()), row]
    return found


def ever_accepted(store: Store, review: int, path: str) -> list[StoredVersion | None]:
    """Each version of the file that was accepted and not undone, also those that a later one replaced."""
    rows = store.rows(
        "SELECT DISTINCT mode, text FROM accepted a JOIN journal j ON j.id = entry"
        " WHERE a.review = ? AND path = ? AND j.state IN ('done', 'skipped')",
        *(review, path),
    )
    return [kept(mode, text) for mode, text in rows]


def copy_from_other_reviews(store: Store, review: int, paths: Collection[str]) -> None:
    """Let what other reviews accepted in these files count here too, as if accepted in another scope."""
    store.rows(
        "INSERT INTO accepted (entry, review, scope, path, base_mode, base, mode, text)"
        " SELECT entry, ?1, 'review:' || review || ':' || scope, path, base_mode, base, mode, text FROM accepted other"
        " WHERE id IN (SELECT max(a.id) FROM accepted a JOIN journal j ON j.id = entry"
        "  WHERE a.review != ?1 AND path IN (SELECT value FROM json_each(?2)) AND scope NOT LIKE 'review:%'"
        "  AND j.state IN ('done', 'skipped') AND time > ?3 GROUP BY a.review, path, scope, base)"
        " AND NOT EXISTS (SELECT 1 FROM accepted WHERE review = ?1 AND path = other.path AND entry = other.entry)"
        " ORDER BY id",
        *(review, json_list(paths), time.time() - CARRIES_FOR),
    )


def verdicts_mark(store: Store) -> int:
    """Differs whenever text is accepted in any review, or an acceptance is undone."""
    sql = (
        "SELECT total(id * id) FROM in_force WHERE id IN (SELECT entry FROM approved_commits)"
        " OR EXISTS (SELECT 1 FROM accepted WHERE entry = in_force.id)"
    )
    return int(store.value(sql))


def in_force(store: Store, entries: Collection[int]) -> set[int]:
    return {key for (key,) in store.rows(f"SELECT id FROM in_force WHERE id {_AMONG}", json_list(entries))}


def recent_paths(store: Store, review: int, *, absorbed_too: bool) -> list[str]:
    """The paths with text that was accepted in any scope, recently enough to count in the others."""
    rows = store.rows(
        "SELECT path, absorbed, max(a.id) FROM accepted a JOIN journal j ON j.id = entry"
        " WHERE a.review = ? AND time > ? AND j.state IN ('done', 'skipped') GROUP BY path",
        *(review, time.time() - CARRIES_FOR),
    )
    return [path for path, absorbed, _key in rows if absorbed_too or not absorbed]


def scopes(store: Store, review: int) -> list[str]:
    """Those in which text was accepted that no base holds yet."""
    sql = "SELECT DISTINCT scope FROM accepted WHERE review = ? AND NOT absorbed"
    return [scope for (scope,) in store.rows(sql, review)]


def _accepted(columns: Sequence[Any]) -> tuple[str, Accepted]:
    key, entry, path, scope, base_mode, base, mode, text, absorbed, when = columns
    return path, Accepted(key, entry, scope, kept(base_mode, base), kept(mode, text), bool(absorbed), when)


def overtaken(store: Store, entry: int) -> list[tuple[str, StoredVersion | None, Accepted, Accepted]]:
    """The entry's acceptances that a later one builds on: the path, the baseline before, that row, and the latest."""
    rows = (
        "SELECT a.id, entry, path, scope, base_mode, base, mode, text, absorbed, time FROM accepted a"
        " JOIN journal j ON j.id = entry WHERE a.review = j.review AND "
    )
    of_file = "a.review = (SELECT review FROM journal WHERE id = ?1) AND path = ?2 AND scope = ?3"
    has_later = "EXISTS (SELECT 1 FROM accepted b WHERE b.review = a.review AND b.path = a.path AND b.id > a.id)"
    found = []
    for path, own in map(_accepted, store.rows(f"{rows} entry = ? AND {has_later}", entry)):
        sql = f"{rows} {of_file} AND entry != ?1 AND j.state IN ('done', 'skipped') ORDER BY a.id"
        others = [row for _path, row in map(_accepted, store.rows(sql, entry, path, own.scope))]
        earlier = [row for row in others if row.id < own.id and row.base == own.base]
        if others and others[-1].id > own.id:
            found.append((path, earlier[-1].version if earlier else own.base, own, others[-1]))
    return found


def accepted_paths(store: Store, review: int, scope: str) -> list[str]:
    """The paths with text that was accepted in this scope, and that the base does not hold yet."""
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
    """Copy the parent's baselines as they were at the time `before`, which may be up to a second late."""
    store.rows(
        "INSERT INTO accepted (entry, review, scope, path, base_mode, base, mode, text)"
        " SELECT entry, ?1, scope, path, base_mode, base, mode, text FROM accepted WHERE id IN"
        " (SELECT max(a.id) FROM accepted a JOIN journal j ON j.id = entry WHERE a.review = ?2 AND time < ?3"
        " AND j.state IN ('done', 'skipped') GROUP BY scope, path) AND (NOT absorbed OR absorbed > ?3 - 1) ORDER BY id",
        *(review, parent, before),
    )
    store.rows(
        "INSERT INTO numberings SELECT ?, path, key, numbering FROM numberings WHERE rowid IN"
        " (SELECT max(rowid) FROM numberings WHERE review = ? GROUP BY path)",
        *(review, parent),
    )


def approve_commits(store: Store, entry: int, commits: Iterable[str]) -> None:
    store.many("INSERT OR IGNORE INTO approved_commits VALUES (?, ?)", [(commit, entry) for commit in commits])


def approvals(store: Store, among: Collection[str]) -> dict[int, set[str]]:
    """The approvals in force that cover any of these commits, each with all the commits that it covers."""
    rows = store.rows(
        "SELECT entry, oid FROM approved_commits WHERE entry IN in_force"
        f" AND entry IN (SELECT entry FROM approved_commits WHERE oid {_AMONG})",
        json_list(among),
    )
    found: dict[int, set[str]] = {}
    for entry, commit in rows:
        found.setdefault(entry, set()).add(commit)
    return found


def approved_commits(store: Store, among: Collection[str]) -> set[str]:
    return {commit for commits in approvals(store, among).values() for commit in commits if commit in among}


def origins(store: Store, among: Collection[str]) -> dict[str, Origin]:
    return dict(store.rows(f"SELECT oid, origin FROM commit_origins WHERE oid {_AMONG}", json_list(among)))


def add_origins(store: Store, found: Mapping[str, Origin]) -> None:
    """The first record of a commit stands: later reflogs know less."""
    store.many("INSERT OR IGNORE INTO commit_origins VALUES (?, ?)", found.items())


def numberings(store: Store, review: int, wanted: Collection[tuple[str, str]]) -> dict[tuple[str, str], Numbering]:
    """The numberings that are stored for these pairs of a path and a baseline's key."""
    rows = store.rows(
        "SELECT n.path, n.key, numbering FROM json_each(?) asked CROSS JOIN numberings n ON n.review = ?"
        " AND n.path = json_extract(asked.value, '$[0]') AND n.key = json_extract(asked.value, '$[1]')",
        *(json_list(wanted), review),
    )
    return {(path, key): _decode_numbering(numbering) for path, key, numbering in rows}


def add_numberings(store: Store, review: int, numbered: Mapping[tuple[str, str], Numbering]) -> None:
    store.many(
        "INSERT OR REPLACE INTO numberings (review, path, key, numbering) VALUES (?, ?, ?, ?)",
        [(review, path, key, msgspec.msgpack.encode(numbering)) for (path, key), numbering in numbered.items()],
    )


def json_list(values: Collection[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def latest_on_each_base(store: Store, review: int) -> list[tuple[str, Accepted]]:
    """For each path, and each base that it had, the last acceptance in force."""
    rows = store.rows(
        "SELECT max(a.id), entry, path, scope, base_mode, base, mode, text, absorbed, time FROM accepted a"
        " JOIN journal j ON j.id = entry WHERE a.review = ? AND j.state IN ('done', 'skipped') GROUP BY path, base",
        review,
    )
    return [_accepted(row) for row in rows]


def has_received_verdicts(store: Store, review: int) -> bool:
    """Whether `sync` brought any from other clones."""
    sql = "SELECT 1 FROM channels c JOIN channel_records ON channel = c.id WHERE review = ?"
    return bool(store.value(f"{sql} AND subject GLOB 'file:*' AND state = 'received' LIMIT 1", review))
