"""Runs of AI review, and the answers that need not be paid for again. Both can be made anew, so neither is durable."""

import time
from collections.abc import Mapping

from review_lsp.store.database import Store

KEPT = 100  # runs of one review


def put(store: Store, review: int, key: str, body: bytes) -> None:
    with store.transaction(durable=False):
        store.rows(
            "INSERT INTO runs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body", key, review, body
        )


def put_tasks(store: Store, key: str, bodies: Mapping[int, bytes]) -> None:
    with store.transaction(durable=False):
        store.many(
            "INSERT OR REPLACE INTO run_tasks SELECT id, ?, ? FROM runs WHERE id = ?",
            ((number, body, key) for number, body in bodies.items()),
        )


def keys(store: Store, review: int, limit: int = KEPT) -> list[str]:
    """Newest first."""
    return [
        key for (key,) in store.rows("SELECT id FROM runs WHERE review = ? ORDER BY rowid DESC LIMIT ?", review, limit)
    ]


def get(store: Store, review: int, key: str) -> tuple[bytes, list[bytes]] | None:
    """The run and its tasks. In that order, so that a run which has ended comes with all that its tasks found."""
    body = store.value("SELECT body FROM runs WHERE review = ? AND id = ?", review, key)
    tasks = store.rows("SELECT body FROM run_tasks WHERE run = ? ORDER BY number", key)
    return None if body is None else (body, [task for (task,) in tasks])


def forget_old(store: Store, review: int) -> None:
    store.rows(
        "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE review = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        *(review, KEPT),
    )


def cached(store: Store, key: str) -> bytes | None:
    with store.transaction(durable=False):
        answer: bytes | None = store.value(
            "UPDATE cached_answers SET used = ? WHERE key = ? RETURNING answer", time.time(), key
        )
    return answer


def cache(store: Store, key: str, answer: bytes) -> None:
    with store.transaction(durable=False):
        store.rows("INSERT OR REPLACE INTO cached_answers VALUES (?1, ?2, ?2, ?3)", key, time.time(), answer)


def trim_cache(store: Store, seconds: float, size: float) -> None:
    """Drop what is older than `seconds`, then the longest unused until `size` bytes are left."""
    with store.transaction(durable=False):
        store.rows("DELETE FROM cached_answers WHERE created <= ?", time.time() - seconds)
        store.rows(
            "DELETE FROM cached_answers WHERE key IN (SELECT key FROM"
            " (SELECT key, sum(length(answer)) OVER (ORDER BY used DESC, key) AS total FROM cached_answers)"
            " WHERE total > ?)",
            size,
        )
