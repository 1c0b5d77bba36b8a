"""The journal: what was done, by whom, and the bytes before and after."""

import time
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, json

from review_lsp.core.language import spoken
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, decode_pin, encode_pin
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


def add(
    store: Store,
    review: int,
    verb: str,
    front_end: str,
    summary: Mapping[str, str],
    writes: Iterable[StoredWrite],
    *,
    target: int | None = None,
    pin: Pin | None = None,
) -> int:
    entry: int = store.value(
        "INSERT INTO journal (review, time, verb, front_end, summary, state, target, pin)"
        " VALUES (?, ?, ?, ?, ?, 'pending', ?, ?) RETURNING id",
        *(review, time.time(), verb, front_end, json.encode(summary).decode(), target, encode_pin(pin)),
    )
    store.many(
        "INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(entry, place, path, *(old or (None, None)), *(new or (None, None))) for place, path, old, new in writes],
    )
    return entry


def set_state(store: Store, entry: int, state: State) -> None:
    store.rows("UPDATE journal SET state = ? WHERE id = ?", state, entry)


def writes(store: Store, entry: int) -> list[StoredWrite]:
    rows = store.rows(
        "SELECT place, path, before_mode, before, after_mode, after FROM writes WHERE entry = ? ORDER BY rowid", entry
    )
    return [StoredWrite(row[0], row[1], kept(*row[2:4]), kept(*row[4:6])) for row in rows]


def summary(store: Store, entry: int) -> dict[str, str]:
    return json.decode(store.value("SELECT summary FROM journal WHERE id = ?", entry), type=dict[str, str])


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
        " AND id > (SELECT max(id) FROM journal WHERE review = ?1 AND target IS NULL AND state != 'failed')",
        review,
    )


def last_redo(store: Store, entry: int) -> JournalEntry | None:
    return _first(store, "target = ? AND verb = 'redo' AND state = 'done'", entry)


def _first(store: Store, condition: str, *values: object) -> JournalEntry | None:
    return next(iter(_select(store, f"{condition} ORDER BY id DESC LIMIT 1", *values)), None)


def _select(store: Store, clause: str, *values: object) -> list[JournalEntry]:
    rows = store.rows(f"SELECT id, time, verb, front_end, summary, state, target FROM journal WHERE {clause}", *values)
    return [
        JournalEntry(key, at, verb, by, spoken(json.decode(said)), *rest) for key, at, verb, by, said, *rest in rows
    ]
