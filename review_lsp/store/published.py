"""Which comments are threads of a pull request, and which words it has had."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from review_lsp.core.remarks.comments import PERSON, Reply
from review_lsp.store import events
from review_lsp.store.database import Store
from review_lsp.store.events import AUTOMATIC, Row


class Link(NamedTuple):
    comment: str
    resolved: bool  # on GitHub, when last fetched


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
