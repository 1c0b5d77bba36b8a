"""Comment threads."""

import os
import time
from collections.abc import Collection, Sequence
from typing import Any

from review_lsp.core.remarks.comments import Anchor, Comment, Reply, Status
from review_lsp.core.text import Span
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store

ANCHOR = "path, origin, start, end, side, base, anchored, former"
_OF_REVIEW = (
    "FROM comments c JOIN review_comments ON comment = c.id"
    " WHERE review = ? AND NOT EXISTS (SELECT 1 FROM in_force WHERE in_force.id = deleted)"
)


def add(store: Store, review: int, anchor: Anchor | None, author: str, text: str) -> str:
    with store.transaction():
        while store.value("SELECT 1 FROM comments WHERE id = ?", key := "c" + os.urandom(3).hex()):
            pass
        store.rows(
            f"INSERT INTO comments (id, created, {ANCHOR}, author, text, status)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued')",
            *(key, time.time(), *anchor_columns(anchor), author, text),
        )
        store.rows("INSERT INTO review_comments VALUES (?, ?)", review, key)
    return key


def anchor_columns(anchor: Anchor | None) -> tuple[object, ...]:
    if anchor is None:
        return None, None, None, None, "new", "", 0, ""
    span = anchor.span or (None, None)
    return anchor.path, anchor.origin, *span, anchor.side, anchor.base, anchor.time, anchor.former


def anchor_of(columns: Sequence[Any]) -> Anchor:
    path, origin, start, end, *rest = columns
    return Anchor(path, origin, None if start is None else Span(start, end), *rest)


def load(store: Store, review: int, *, resolved: bool = False, paths: Collection[str] | None = None) -> list[Comment]:
    """Oldest first. `paths` are those that the comments were written on."""
    condition = "" if resolved else " AND status != 'resolved'"
    if paths is None:
        return _select(store, condition, review)
    written_on = " AND comment IN (SELECT id FROM comments WHERE path IN (SELECT value FROM json_each(?)))"
    return _select(store, condition + written_on, review, json_list(paths))


def find(store: Store, review: int, key: str) -> Comment | None:
    return next(iter(_select(store, " AND c.id = ?", review, key)), None)


def count(store: Store, review: int) -> dict[Status, int]:
    return dict(store.rows(f"SELECT status, count(*) {_OF_REVIEW} GROUP BY status", review))


def _select(store: Store, condition: str, *values: object) -> list[Comment]:
    threads: dict[str, list[Reply]] = {}
    sql = (
        "SELECT comment, author, text, created FROM replies"
        f" WHERE comment IN (SELECT c.id {_OF_REVIEW}{condition}) ORDER BY id"
    )
    for key, *reply in store.rows(sql, *values):
        threads.setdefault(key, []).append(Reply(*reply))
    columns = f"c.id, created, author, text, status, revision, code_changed, {ANCHOR}"
    return [
        Comment(
            key,
            created,
            None if anchor[0] is None else anchor_of(anchor),
            author,
            text,
            status,
            revision,
            None if changed is None else bool(changed),
            tuple(threads.get(key, ())),
        )
        for key, created, author, text, status, revision, changed, *anchor in store.rows(
            f"SELECT {columns} {_OF_REVIEW}{condition} ORDER BY c.rowid", *values
        )
    ]


def requeue(store: Store, key: str) -> None:
    """The person has more to say. The new revision keeps a batch that is out from completing it."""
    store.rows("UPDATE comments SET status = 'queued', revision = revision + 1, code_changed = NULL WHERE id = ?", key)


def set_text(store: Store, key: str, author: str, text: str) -> None:
    store.rows("UPDATE comments SET author = ?, text = ? WHERE id = ?", author, text, key)


def set_status(store: Store, key: str, status: Status) -> None:
    store.rows("UPDATE comments SET status = ? WHERE id = ?", status, key)


def advance(
    store: Store, key: str, revision: int, was: Status, status: Status, code_changed: bool | None = None
) -> None:
    """A batch's doing, which gives way to whatever the person has done with the comment meanwhile."""
    sql = "UPDATE comments SET status = ?, code_changed = ? WHERE id = ? AND revision = ? AND status = ?"
    store.rows(sql, status, code_changed, key, revision, was)


def set_anchor(store: Store, key: str, anchor: Anchor | None) -> None:
    sql = f"UPDATE comments SET ({ANCHOR}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?"
    store.rows(sql, *anchor_columns(anchor), key)


def add_reply(store: Store, key: str, author: str, text: str) -> int:
    sql = "INSERT INTO replies (comment, created, author, text) VALUES (?, ?, ?, ?) RETURNING id"
    return int(store.value(sql, key, time.time(), author, text))


def set_reply_text(store: Store, key: str, reply: int, text: str) -> None:
    store.rows("UPDATE replies SET text = ? WHERE id = ? AND comment = ?", text, reply, key)


def mark_deleted(store: Store, keys: Sequence[str], entry: int) -> None:
    store.many("UPDATE comments SET deleted = ? WHERE id = ?", [(entry, key) for key in keys])


def inherit(store: Store, review: int, parent: int, before: float) -> None:
    sql = f"INSERT INTO review_comments SELECT ?, c.id {_OF_REVIEW} AND status != 'resolved' AND created < ?"
    store.rows(sql, review, parent, before)
