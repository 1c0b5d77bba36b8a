"""Which comments are threads of a pull request, and which words it has had."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from review_lsp.core.remarks.comments import PERSON, Reply
from review_lsp.store import events
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store
from review_lsp.store.events import AUTOMATIC, Row


class Link(NamedTuple):
    comment: str
    resolved: bool  # on GitHub, when last fetched


class Written(NamedTuple):
    comment: str  # the id of its thread
    is_reply: bool
    is_deleted: bool


def link_of(store: Store, thread: str) -> Link | None:
    rows = store.rows("SELECT comment, resolved FROM pull_request_threads WHERE thread = ?", thread)
    return next((Link(comment, bool(resolved)) for comment, resolved in rows), None)


def put_link(store: Store, thread: str, link: Link) -> None:
    if link_of(store, thread) != link:
        store.rows("INSERT OR REPLACE INTO pull_request_threads VALUES (?, ?, ?)", thread, *link)


def uids_on(store: Store, url: str) -> set[str]:
    return {uid for (uid,) in store.rows("SELECT uid FROM published WHERE url = ?", url)}


def add(store: Store, url: str, uids: Iterable[str]) -> list[str]:
    """Returns those that are new."""
    return [uid for uid in uids if store.rows("INSERT OR IGNORE INTO published VALUES (?, ?) RETURNING 1", url, uid)]


def remove(store: Store, url: str, uids: Iterable[str]) -> None:
    store.many("DELETE FROM published WHERE url = ? AND uid = ?", [(url, uid) for uid in uids])


def written_here(store: Store, uids: Collection[str]) -> dict[str, Written]:
    """Those of the comments and replies that were written in this clone. Only a deletion made here counts.

    A reply is deleted with a thread that began here. Deleting someone else's thread only hides it.
    """
    here = "IN (SELECT id FROM authors WHERE local)"
    deletion = f"IN (SELECT id FROM journal WHERE id IN in_force AND author {here})"
    wanted = "IN (SELECT value FROM json_each(?1))"
    sql = f"""SELECT uid, id, 0, deleted {deletion} FROM comments WHERE uid {wanted} AND author {here}
        UNION ALL SELECT r.uid, c.id, 1, r.deleted {deletion} OR (c.deleted {deletion} AND c.author {here})
        FROM replies r JOIN comments c ON c.id = r.comment WHERE r.uid {wanted} AND r.author {here}"""
    rows = store.rows(sql, json_list(uids))
    return {uid: Written(key, bool(is_reply), bool(is_deleted)) for uid, key, is_reply, is_deleted in rows}


def edition(store: Store, comment: str, uids: Collection[str]) -> int:
    """The number of the last event that wrote the text of one of these messages of a thread."""
    sql = """SELECT max(id) FROM events WHERE comment = ?1 AND json_extract(after, '$.text') NOT NULL
        AND json_extract(key, '$.id') IN (
            SELECT id FROM comments WHERE uid IN (SELECT value FROM json_each(?2))
            UNION ALL SELECT id FROM replies WHERE uid IN (SELECT value FROM json_each(?2)))"""
    return int(store.value(sql, comment, json_list(uids)) or 0)


def is_deleted(store: Store, comment: str) -> bool:
    return bool(store.value("SELECT 1 FROM comments WHERE id = ? AND deleted IN in_force", comment))


def uid_of(store: Store, comment: str) -> str:
    return str(store.value("SELECT uid FROM comments WHERE id = ?", comment))


def has_reply(store: Store, comment: str, uid: str) -> bool:
    return bool(store.value("SELECT 1 FROM replies WHERE uid = ? AND comment = ?", uid, comment))


def is_foreign(store: Store, uid: str) -> bool:
    """Whether there is a comment or a reply with this uid that was written elsewhere."""
    written = "SELECT author FROM comments WHERE uid = ?1 UNION ALL SELECT author FROM replies WHERE uid = ?1"
    return bool(store.value(f"SELECT 1 FROM authors WHERE NOT local AND id IN ({written})", uid))


def note_original(store: Store, original: str, fetched: str) -> None:
    store.rows("INSERT OR IGNORE INTO published_elsewhere VALUES (?, ?)", original, fetched)


def adopt(store: Store, table: Literal["comments", "replies"], original: str) -> None:
    """`sync` brings words that may have been fetched already. Those then take its uid, so that they show once."""
    sql = f"""SELECT id FROM published_elsewhere JOIN {table} ON uid = fetched
        WHERE original = ?1 AND NOT EXISTS (SELECT 1 FROM {table} WHERE uid = ?1)"""
    if key := store.value(sql, original):
        events.update(store, AUTOMATIC, Row(table, {"id": key}), {"uid": original})


def persons_replies(store: Store, comment: str) -> dict[str, Reply]:
    """By uid, oldest first."""
    sql = """SELECT uid, text, created, name FROM replies JOIN authors ON authors.id = author
        WHERE comment = ? AND local AND kind = 'person' AND (deleted IS NULL OR deleted NOT IN in_force)
        ORDER BY created, replies.id"""
    return {uid: Reply(PERSON, *rest) for uid, *rest in store.rows(sql, comment)}
