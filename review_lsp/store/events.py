"""The journal's events: each change to a comment, a reply or a finding, with its values before and after.

Those three tables are written only through this module, so no change can miss the journal.
"""

import os
import time
from typing import Any, Literal, NamedTuple

from msgspec import json

from review_lsp.store.database import Store

Values = dict[str, Any]  # by column


class Row(NamedTuple):
    table: Literal["comments", "replies", "findings"]
    key: Values

    def where(self) -> str:
        return " AND ".join(f"{column} = ?" for column in self.key)


class Cause(NamedTuple):
    author: int | None = None
    entry: int | None = None  # the person's action that the change is part of; undo reverses it with that action


AUTOMATIC = Cause()  # review-lsp's own doing, such as a batch that marks a comment as sent


class Event(NamedTuple):
    row: Row
    comment: str | None  # the thread that the row belongs to
    before: Values | None  # None: the row was added
    after: Values | None  # None: the row was removed


def new_uid() -> str:
    """An id that no other clone will make."""
    return os.urandom(16).hex()


def read(store: Store, row: Row) -> Values | None:
    return store.named_row(f"SELECT * FROM {row.table} WHERE {row.where()}", *row.key.values())


def insert(store: Store, cause: Cause, row: Row, values: Values) -> None:
    values = row.key | values
    with store.transaction():
        marks = ", ".join("?" * len(values))
        store.rows(f"INSERT INTO {row.table} ({', '.join(values)}) VALUES ({marks})", *values.values())
        _record(store, cause, row, values, None, values)


def update(store: Store, cause: Cause, row: Row, values: Values) -> None:
    """Nothing is recorded if the row is gone, or already has these values."""
    with store.transaction():
        current = read(store, row)
        if current is None or (before := {column: current[column] for column in values}) == values:
            return
        columns = ", ".join(f"{column} = ?" for column in values)
        store.rows(f"UPDATE {row.table} SET {columns} WHERE {row.where()}", *values.values(), *row.key.values())
        _record(store, cause, row, current, before, values)


def put(store: Store, cause: Cause, row: Row, values: Values) -> None:
    with store.transaction():
        write = update if read(store, row) else insert
        write(store, cause, row, values)


def delete(store: Store, cause: Cause, row: Row) -> None:
    with store.transaction():
        if current := read(store, row):
            store.rows(f"DELETE FROM {row.table} WHERE {row.where()}", *row.key.values())
            _record(store, cause, row, current, current, None)


def of_entry(store: Store, entry: int) -> list[Event]:
    """Oldest first."""
    rows = store.rows("SELECT subject, key, comment, before, after FROM events WHERE entry = ? ORDER BY id", entry)
    return [
        Event(Row(table, json.decode(key)), comment, json.decode(before), json.decode(after))
        for table, key, comment, before, after in rows
    ]


def _record(store: Store, cause: Cause, row: Row, whole: Values, before: Values | None, after: Values | None) -> None:
    comment = whole["id"] if row.table == "comments" else whole.get("comment")
    encoded = [json.encode(values).decode() for values in (row.key, before, after)]
    origins = [values.get("origin") if values else None for values in (before, after)]
    store.rows(
        "INSERT INTO events (uid, time, author, entry, comment, subject, key, before, after, before_text, after_text)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(new_uid(), time.time(), cause.author, cause.entry, comment, row.table, *encoded, *origins),
    )
