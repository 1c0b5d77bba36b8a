"""Creating the store's tables, and migrating those of an earlier version."""

import os
import sqlite3
from collections.abc import Iterator

from msgspec import msgpack

VERSION = 2

# A write to these tables changes nothing that a review shows, so it leaves `Store.generation()` as it is.
BOOKKEEPING = {
    "cached_answers",
    "channel_logs",
    "channel_threads",
    "channels",
    "commit_origins",
    "generation",
    "numberings",
    "reading_orders",
    "seen",
    "texts",
    "unsaved",
}


def create(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN")
        _run(connection, "schema.sql")
        _finish(connection)
    connection.execute("PRAGMA journal_mode = WAL")


def migrate(connection: sqlite3.Connection) -> None:
    """Run `migrations/N.sql` for each missing version. It is one transaction, so a kill leaves the old store whole.

    Foreign keys are not enforced on a new connection, so a migration may rebuild a table that others refer to.
    """
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read only now: another process may have migrated while we waited for the lock.
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version >= VERSION:
            return
        for following in range(version + 1, VERSION + 1):
            _run(connection, f"migrations/{following}.sql")
            if following == 2:
                _split_listings(connection)
        _finish(connection)


def _split_listings(connection: sqlite3.Connection) -> None:
    """Version 1 kept each listing as one MessagePack value, which SQL cannot take apart. The latest counts."""
    for review, data in connection.execute("SELECT review, listing FROM shown ORDER BY rowid").fetchall():
        listing = msgpack.decode(data)
        how = "listed" if listing["names_only"] else "seen"
        connection.executemany(
            "INSERT OR REPLACE INTO seen VALUES (?, ?, ?, '', '', 0, ?)",
            [(review, how, path, msgpack.encode(file)) for path, file in listing["files"].items()],
        )
    connection.execute("DROP TABLE shown")


def _finish(connection: sqlite3.Connection) -> None:
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    for table in sorted({name for (name,) in tables} - BOOKKEEPING):
        for event in ("insert", "update", "delete"):
            connection.execute(
                f"CREATE TRIGGER IF NOT EXISTS count_{event}_{table} AFTER {event} ON {table}"
                " BEGIN UPDATE generation SET number = number + 1; END"
            )
    connection.execute(f"PRAGMA user_version = {VERSION}")


def _run(connection: sqlite3.Connection, script: str) -> None:
    # Not `executescript`, which would commit the open transaction first.
    for statement in _statements(script):
        connection.execute(statement)


def _statements(script: str) -> Iterator[str]:
    statement = ""
    with open(os.path.join(os.path.dirname(__file__), script), encoding="utf-8") as file:
        for line in file:
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement
                statement = ""
    yield statement  # so that a last statement without its semicolon is not skipped
