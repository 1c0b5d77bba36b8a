"""Threads as `sync` compares them: as they are now, and as the last sync left them."""

from collections.abc import Collection

import msgspec
from msgspec import Struct

from review_lsp.core.remarks.comments import Anchor, Author
from review_lsp.store.baselines import json_list
from review_lsp.store.channels import Channel
from review_lsp.store.comments import ANCHOR, anchor_of
from review_lsp.store.database import Store

_WORDS = "uid, kind, name, email, local, text, created, EXISTS (SELECT 1 FROM in_force WHERE in_force.id = deleted)"
_NEWEST_EVENT = "coalesce((SELECT uid FROM events WHERE comment = c.id ORDER BY id DESC LIMIT 1), '')"


class StoredMessage(Struct, frozen=True, array_like=True):
    row: str | int  # a comment's short id, or a reply's number
    author: Author
    text: str
    created: float
    deleted: bool


class StoredThread(Struct, frozen=True, array_like=True):
    key: str
    anchor: Anchor | None
    resolved: bool
    messages: dict[str, StoredMessage]  # by uid, the deleted ones too


_decode = msgspec.json.Decoder(StoredThread).decode


def current(store: Store, uid: str) -> StoredThread | None:
    columns = f"c.id, {_WORDS}, status, {ANCHOR}"
    rows = store.rows(f"SELECT {columns} FROM comments c JOIN authors a ON a.id = author WHERE uid = ?", uid)
    if not rows:
        return None
    key, (status, *anchor) = rows[0][0], rows[0][9:]
    sql = f"SELECT r.id, {_WORDS} FROM replies r JOIN authors a ON a.id = author WHERE comment = ? ORDER BY r.id"
    messages = {
        name: StoredMessage(row, Author(kind, author, email, bool(local)), text, created, bool(deleted))
        for row, name, kind, author, email, local, text, created, deleted in [rows[0][:9], *store.rows(sql, key)]
    }
    return StoredThread(key, anchor_of(anchor) if anchor[0] else None, status == "resolved", messages)


def has_reply(store: Store, uid: str) -> bool:
    return bool(store.value("SELECT 1 FROM replies WHERE uid = ?", uid))


def last_synced(channel: Channel, uid: str) -> StoredThread | None:
    data = channel.store.value("SELECT thread FROM channel_threads WHERE channel = ? AND uid = ?", channel.id, uid)
    return _decode(data) if data else None


def remember(channel: Channel, uid: str, thread: StoredThread) -> None:
    channel.store.rows(
        f"INSERT INTO channel_threads SELECT ?, uid, {_NEWEST_EVENT}, NULL, ? FROM comments c WHERE uid = ?"
        " ON CONFLICT (channel, uid) DO UPDATE SET event = excluded.event, thread = excluded.thread",
        *(channel.id, msgspec.json.encode(thread), uid),
    )


def changed(channel: Channel) -> dict[str, str | None]:
    """The review's threads that had an event since the last sync, oldest first, each with its path.

    Those of a pull request, whose uids have a prefix, travel through that instead.
    """
    rows = channel.store.rows(
        "SELECT c.uid, path FROM review_comments JOIN comments c ON c.id = comment"
        " LEFT JOIN channel_threads t ON channel = ? AND t.uid = c.uid"
        f" WHERE review = ? AND c.uid NOT LIKE '%:%' AND t.event IS NOT {_NEWEST_EVENT} ORDER BY c.rowid",
        *(channel.id, channel.review),
    )
    return dict(rows)


def set_awaited(channel: Channel, uid: str, blob: str | None) -> None:
    channel.store.rows("UPDATE channel_threads SET awaited = ? WHERE channel = ? AND uid = ?", blob, channel.id, uid)


def awaited_blobs(channel: Channel) -> list[str]:
    sql = "SELECT DISTINCT awaited FROM channel_threads WHERE channel = ? AND awaited NOT NULL"
    return [blob for (blob,) in channel.store.rows(sql, channel.id)]


def awaiting(channel: Channel, blobs: Collection[str]) -> set[str]:
    sql = "SELECT uid FROM channel_threads WHERE channel = ? AND awaited IN (SELECT value FROM json_each(?))"
    return {uid for (uid,) in channel.store.rows(sql, channel.id, json_list(blobs))}
