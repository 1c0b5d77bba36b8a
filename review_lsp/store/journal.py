"""The journal: what was done, by whom, and the bytes before and after."""

import time
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, json

from review_lsp.core.language import spoken
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, decode_pin
from review_lsp.store.texts import StoredVersion, kept

State = Literal["pending", "done", "undone", "skipped", "failed", "interrupted"]
Destination = Literal["file", "index"]


class JournalEntry(Struct, frozen=True):
    id: int
    time: float
    verb: str
    front_end: str
    summary: str
    state: State
    target: int | None


class StoredWrite(NamedTuple):
    place: Destination
    path: str
    before: StoredVersion | None
    after: StoredVersion | None
    before_permissions: int | None = None
    after_permissions: int | None = None  # None: as they were, or the default for a new file

    def reversed(self) -> "StoredWrite":
        return StoredWrite(self.place, self.path, self.after, self.before, None, self.before_permissions)


class Position(NamedTuple):
    path: str
    line: int  # from zero


def add(
    store: Store,
    review: int,
    verb: str,
    front_end: str,
    author: int | None,
    summary: Mapping[str, str],
    writes: Iterable[StoredWrite],
    *,
    target: int | None = None,
    position: Position | None = None,
) -> int:
    path, line = position or (None, None)
    entry: int = store.value(
        "INSERT INTO journal (review, time, verb, front_end, author, summary, state, target, at_path, at_line)"
        " VALUES (?, ?, ?, ?, ?, ?, 'pending', ?, ?, ?) RETURNING id",
        *(review, time.time(), verb, front_end, author, json.encode(summary).decode()),
        *(target, path, line),
    )
    store.many(
        "INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (entry, place, path, *(old or (None, None)), *(new or (None, None)), *permissions)
            for place, path, old, new, *permissions in writes
        ],
    )
    return entry


def set_state(store: Store, entry: int, state: State) -> None:
    store.rows("UPDATE journal SET state = ? WHERE id = ?", state, entry)


def writes(store: Store, entry: int) -> list[StoredWrite]:
    columns = "place, path, before_mode, before, after_mode, after, before_permissions, after_permissions"
    rows = store.rows(f"SELECT {columns} FROM writes WHERE entry = ? ORDER BY rowid", entry)
    return [StoredWrite(row[0], row[1], kept(*row[2:4]), kept(*row[4:6]), *row[6:]) for row in rows]


def position(store: Store, entry: int) -> Position | None:
    rows = store.rows("SELECT at_path, at_line FROM journal WHERE id = ? AND at_path NOT NULL", entry)
    return Position(*rows[0]) if rows else None


def author(store: Store, entry: int) -> int | None:
    key: int | None = store.value("SELECT author FROM journal WHERE id = ?", entry)
    return key


def summary(store: Store, entry: int) -> dict[str, str]:
    return json.decode(store.value("SELECT summary FROM journal WHERE id = ?", entry), type=dict[str, str])


def set_summary(store: Store, entry: int, summary: Mapping[str, str]) -> None:
    store.rows("UPDATE journal SET summary = ? WHERE id = ?", json.encode(summary).decode(), entry)


def head(store: Store, entry: int) -> str | None:
    commit: str | None = store.value("SELECT head FROM journal WHERE id = ?", entry)
    return commit


def set_head(store: Store, entry: int, commit: str) -> None:
    store.rows("UPDATE journal SET head = ? WHERE id = ?", commit, entry)


def pin(store: Store, entry: int) -> Pin | None:
    return decode_pin(store.value("SELECT pin FROM journal WHERE id = ?", entry))


def find(store: Store, entry: int) -> JournalEntry | None:
    return _first(store, "id = ?", entry)


def latest(store: Store, review: int, count: int) -> list[JournalEntry]:
    return _select(store, "review = ? AND state != 'failed' ORDER BY id DESC LIMIT ?", review, count)


def pending(store: Store, worktree: str) -> list[JournalEntry]:
    return _select(store, "state = 'pending' AND review IN (SELECT id FROM reviews WHERE worktree = ?)", worktree)


def to_undo(store: Store, review: int) -> JournalEntry | None:
    return _first(store, "review = ? AND state = 'done' AND target IS NULL", review)


def to_redo(store: Store, review: int) -> JournalEntry | None:
    """The last undo that still holds, unless something new was done since."""
    return _first(
        store,
        "review = ?1 AND state = 'done' AND verb = 'undo'"
        " AND (SELECT state FROM journal undone WHERE undone.id = journal.target) = 'undone'"
        " AND id > (SELECT max(id) FROM journal WHERE review = ?1 AND target IS NULL AND state != 'failed'"
        " AND verb NOT IN ('rescue', 'type'))",
        review,
    )


def last_step(store: Store, entry: int) -> JournalEntry:
    """The latest undo or redo of an entry, or else the entry itself. Its changes are the ones to reverse next."""
    step = _first(store, "target = ? AND state = 'done'", entry) or find(store, entry)
    assert step
    return step


def last_on_comment(store: Store, comment: str) -> int:
    """The id of the last entry that changed this thread, or 0."""
    return int(store.value("SELECT coalesce(max(entry), 0) FROM events WHERE comment = ?", comment))


def newest_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) FROM journal"))


def done_after(store: Store, worktree: str, entry: int) -> list[JournalEntry]:
    """The later entries whose writes still count, oldest first. An action and its undo cancel out."""
    return _select(
        store,
        "id > ?1 AND state = 'done' AND (target IS NULL OR target <= ?1)"
        " AND review IN (SELECT id FROM reviews WHERE worktree = ?2) ORDER BY id",
        *(entry, worktree),
    )


def _first(store: Store, condition: str, *values: object) -> JournalEntry | None:
    return next(iter(_select(store, f"{condition} ORDER BY id DESC LIMIT 1", *values)), None)


def _select(store: Store, clause: str, *values: object) -> list[JournalEntry]:
    rows = store.rows(f"SELECT id, time, verb, front_end, summary, state, target FROM journal WHERE {clause}", *values)
    return [
        JournalEntry(key, at, verb, by, spoken(json.decode(said)), *rest) for key, at, verb, by, said, *rest in rows
    ]
