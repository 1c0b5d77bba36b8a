"""Comment threads."""

import os
import time
from collections.abc import Collection, Sequence
from typing import Any

from review_lsp.core.remarks.comments import Anchor, Comment, Reply, Status
from review_lsp.core.text import Span
from review_lsp.store import authors, events
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store
from review_lsp.store.events import AUTOMATIC, Cause, Row, Values

ANCHOR = "path, origin, start, end, side, base, anchored, former"
_NOT_DELETED = "NOT EXISTS (SELECT 1 FROM in_force WHERE in_force.id = deleted)"
_FOREIGN = "(author IN (SELECT id FROM authors WHERE NOT local))"
_REOPENED = """status = 'queued' AND coalesce((
    SELECT subject = 'comments' FROM events e
    WHERE e.comment = c.id AND (subject = 'replies' OR json_extract(before, '$.status') = 'addressed')
    ORDER BY e.id DESC LIMIT 1), 0)"""
_OF_REVIEW = f"FROM comments c JOIN review_comments ON comment = c.id WHERE review = ? AND {_NOT_DELETED}"


def row(key: str) -> Row:
    return Row("comments", {"id": key})


def unused_ids(store: Store, count: int) -> list[str]:
    """Short ids for new comments. Add them in the same transaction."""
    keys: list[str] = []
    while len(keys) < count:
        drawn = {"c" + os.urandom(3).hex() for _missing in range(count - len(keys))}.difference(keys)
        keys += [key for key in drawn if not store.value("SELECT 1 FROM comments WHERE id = ?", key)]
    return keys


def add(
    store: Store,
    cause: Cause,
    review: int,
    key: str,
    anchor: Anchor | None,
    author: int,
    text: str,
    *,
    created: float | None = None,
    status: Status = "queued",
    code_changed: bool | None = None,
) -> None:
    values = {"uid": events.new_uid(), "created": created or time.time(), "author": author, "text": text}
    values |= {"status": status, "code_changed": code_changed}
    with store.transaction():
        events.insert(store, cause, row(key), values | anchor_values(anchor))
        store.rows("INSERT INTO review_comments VALUES (?, ?)", review, key)


def anchor_values(anchor: Anchor | None) -> Values:
    if anchor is None:
        values: tuple[object, ...] = None, None, None, None, "new", "", 0, ""
    else:
        start, end = anchor.span or (None, None)
        values = anchor.path, anchor.origin, start, end, anchor.side, anchor.base, anchor.time, anchor.former
    return dict(zip(ANCHOR.split(", "), values, strict=True))


def anchor_of(columns: Sequence[Any]) -> Anchor:
    path, origin, start, end, *rest = columns
    return Anchor(path, origin, None if start is None else Span(start, end), *rest)


def load(
    store: Store, review: int, *, resolved: bool = False, paths: Collection[str] | None = None, for_agent: bool = False
) -> list[Comment]:
    """Oldest first. `paths` are those that the comments were written on.

    `for_agent` gives other people's words only as the person queued them.
    """
    condition = "" if resolved else " AND status != 'resolved'"
    if paths is None:
        return _select(store, for_agent, condition, review)
    written_on = " AND comment IN (SELECT id FROM comments WHERE path IN (SELECT value FROM json_each(?)))"
    return _select(store, for_agent, condition + written_on, review, json_list(paths))


def find(store: Store, review: int, key: str, *, for_agent: bool = False) -> Comment | None:
    return next(iter(_select(store, for_agent, " AND c.id = ?", review, key)), None)


def count(store: Store, review: int) -> dict[Status, int]:
    return dict(store.rows(f"SELECT status, count(*) {_OF_REVIEW} GROUP BY status", review))


def _select(store: Store, for_agent: bool, condition: str, *values: object) -> list[Comment]:
    words = f"iif({_FOREIGN}, passed_on, text)" if for_agent else "text"
    written = f"author, created, {words}, {_FOREIGN}, {_FOREIGN} AND passed_on IS NOT {words}"
    columns = f"c.id, {written}, status, revision, code_changed, {_REOPENED}, {ANCHOR}"
    rows = store.rows(f"SELECT {columns} {_OF_REVIEW}{condition} AND {words} NOT NULL ORDER BY c.rowid", *values)
    if not rows:
        return []
    replies = store.rows(
        f"SELECT comment, {written} FROM replies WHERE comment IN (SELECT c.id {_OF_REVIEW}{condition})"
        f" AND {_NOT_DELETED} AND {words} NOT NULL ORDER BY created, id",
        *values,
    )
    known = authors.every(store)  # last, so that it has the authors of all the rows above
    threads: dict[str, list[Reply]] = {}
    for key, author, created, text, foreign, withheld in replies:
        reply = Reply(known[author].label, text, created, known[author].name, bool(foreign), bool(withheld))
        threads.setdefault(key, []).append(reply)
    return [
        Comment(
            key,
            created,
            None if anchor[0] is None else anchor_of(anchor),
            known[author].label,
            text,
            status,
            revision,
            None if changed is None else bool(changed),
            tuple(threads.get(key, ())),
            known[author].name,
            bool(foreign),
            bool(withheld),
            bool(reopened),
        )
        for key, author, created, text, foreign, withheld, status, revision, changed, reopened, *anchor in rows
    ]


def requeue(store: Store, cause: Cause, comment: Comment) -> None:
    """Queue a comment again, as a new revision. A batch that holds an earlier revision can no longer complete it."""
    _set_status(store, cause, comment.id, "queued", comment.revision + 1, None)


def pass_on(store: Store, cause: Cause, key: str) -> None:
    """Let agents read the other people's words in a thread, as they are now."""
    for (text,) in store.rows(f"SELECT text FROM comments WHERE id = ? AND {_FOREIGN}", key):
        events.update(store, cause, row(key), {"passed_on": text})
    sql = f"SELECT id, text FROM replies WHERE comment = ? AND {_FOREIGN} AND {_NOT_DELETED}"
    for number, text in store.rows(sql, key):
        events.update(store, cause, Row("replies", {"id": number}), {"passed_on": text})


def set_open(store: Store, cause: Cause, comment: Comment) -> None:
    _set_status(store, cause, comment.id, "open", comment.revision + 1, None)


def resolve(store: Store, cause: Cause, comment: Comment) -> None:
    _set_status(store, cause, comment.id, "resolved", comment.revision, comment.code_changed)


def advance(
    store: Store,
    key: str,
    revision: int,
    was: Status,
    status: Status,
    code_changed: bool | None = None,
    cause: Cause = AUTOMATIC,
) -> None:
    """Change the status on behalf of a batch, unless the person has changed the comment in the meantime."""
    with store.transaction():
        if store.value("SELECT 1 FROM comments WHERE id = ? AND revision = ? AND status = ?", key, revision, was):
            _set_status(store, cause, key, status, revision, code_changed)


def _set_status(store: Store, cause: Cause, key: str, status: Status, revision: int, code_changed: bool | None) -> None:
    events.update(store, cause, row(key), {"status": status, "revision": revision, "code_changed": code_changed})


def set_text(store: Store, cause: Cause, key: str, text: str) -> None:
    """Whoever edits a comment becomes its author."""
    events.update(store, cause, row(key), {"author": cause.author, "text": text})


def set_anchor(store: Store, cause: Cause, key: str, anchor: Anchor | None) -> None:
    events.update(store, cause, row(key), anchor_values(anchor))


def mark_deleted(store: Store, cause: Cause, key: str) -> None:
    events.update(store, cause, row(key), {"deleted": cause.entry})


def add_reply(store: Store, cause: Cause, key: str, text: str, created: float | None = None) -> int:
    created = created or time.time()
    values = {"uid": events.new_uid(), "comment": key, "created": created, "author": cause.author, "text": text}
    with store.transaction():
        reply = new_reply_row(store)
        events.insert(store, cause, reply, values)
    return int(reply.key["id"])


def new_reply_row(store: Store) -> Row:
    """Insert it in the same transaction."""
    return Row("replies", {"id": store.value("SELECT coalesce(max(id), 0) + 1 FROM replies")})


def has_reply(store: Store, key: str, number: int) -> bool:
    return bool(store.value(f"SELECT 1 FROM replies WHERE id = ? AND comment = ? AND {_NOT_DELETED}", number, key))


def reply_number(store: Store, key: str, created: float) -> int | None:
    sql = f"SELECT max(id) FROM replies WHERE comment = ? AND created = ? AND {_NOT_DELETED}"
    return None if (number := store.value(sql, key, created)) is None else int(number)


def mark_reply_deleted(store: Store, cause: Cause, number: int) -> None:
    events.update(store, cause, Row("replies", {"id": number}), {"deleted": cause.entry})


def set_reply_text(store: Store, cause: Cause, key: str, number: int, text: str) -> None:
    if has_reply(store, key, number):
        events.update(store, cause, Row("replies", {"id": number}), {"text": text})


def is_answered_after(store: Store, key: str, entry: int) -> bool:
    """Whether the thread has a reply that was written after that journal entry."""
    sql = f"""SELECT 1 FROM events JOIN replies ON replies.id = json_extract(events.key, '$.id')
        WHERE events.comment = ?1 AND subject = 'replies' AND before = 'null' AND {_NOT_DELETED}
        AND events.id > (SELECT max(id) FROM events WHERE entry = ?2)"""
    return bool(store.value(sql, key, entry))


def inherit(store: Store, review: int, parent: int, before: float) -> None:
    sql = f"INSERT INTO review_comments SELECT ?, c.id {_OF_REVIEW} AND status != 'resolved' AND created < ?"
    store.rows(sql, review, parent, before)
