"""Comments and replies that were written elsewhere: in another clone, or on a pull request.

They are known by their `uid`, so receiving one again changes nothing. Nothing here puts a thread in the queue, and
agents read these words only after `comments.pass_on`.
"""

import re
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.language import _, in_each_language
from review_lsp.core.remarks.comments import TEXT_LIMIT, Anchor, Author
from review_lsp.store import authors, comments, events, journal
from review_lsp.store.database import Store
from review_lsp.store.events import Cause, Row, Values

NAME_LIMIT = 100  # characters
_INVISIBLE = re.compile("[\U000e0000-\U000e01ef]")  # a person cannot see these, but a model reads them


class Words(NamedTuple):
    uid: str
    author: Author
    text: str
    created: float


def comment_with(store: Store, uid: str) -> str | None:
    """The short id of a comment, even of a deleted one."""
    key: str | None = store.value("SELECT id FROM comments WHERE uid = ?", uid)
    return key


def add_comment(store: Store, review: int, words: Words, anchor: Anchor | None) -> str:
    """Add an `open` comment, whose uid must be new. Returns its short id."""
    with store.transaction():
        (key,) = comments.unused_ids(store, 1)
        values: Values = _values(store, words) | {"status": "open"} | comments.anchor_values(anchor)
        events.insert(store, Cause(values["author"]), comments.row(key), values)
        show_in(store, review, key)
    return key


def show_in(store: Store, review: int, key: str) -> None:
    store.rows("INSERT OR IGNORE INTO review_comments VALUES (?, ?)", review, key)


def edit_comment(store: Store, key: str, author: Author, text: str) -> None:
    with store.transaction():
        _edit(store, comments.row(key), author, text)


def put_reply(store: Store, key: str, words: Words) -> bool:
    """Add a reply to a thread, or replace its text. Returns whether it is new."""
    with store.transaction():
        if number := store.value("SELECT id FROM replies WHERE uid = ?", words.uid):
            _edit(store, Row("replies", {"id": number}), words.author, words.text)
            return False
        values: Values = _values(store, words) | {"comment": key}
        events.insert(store, Cause(values["author"]), comments.new_reply_row(store), values)
        return True


def set_resolved(store: Store, key: str, author: Author, resolved: bool) -> None:
    """A thread that someone else reopens is `open`, whatever it was before."""
    with store.transaction():
        current = events.read(store, comments.row(key))
        if current and (current["status"] == "resolved") != resolved:
            status = "resolved" if resolved else "open"
            events.update(store, Cause(signed(store, author)), comments.row(key), {"status": status})


def move(store: Store, key: str, author: Author, anchor: Anchor | None) -> bool:
    """Not if agents may read the comment, since a place has words too: its path and its excerpt. Returns if it did."""
    sql = "SELECT 1 FROM comments c JOIN authors a ON a.id = author WHERE c.id = ? AND NOT local AND passed_on IS NULL"
    with store.transaction():
        if is_withheld := bool(store.value(sql, key)):
            comments.set_anchor(store, Cause(signed(store, author)), key, anchor)
    return is_withheld


def set_deleted(store: Store, review: int, row: Row, author: Author, deleted: bool) -> None:
    """Hide a comment or a reply, or show it again. Its words stay, under a journal entry that undo passes over."""
    with store.transaction():
        signer, entry = signed(store, author), None
        if deleted:
            summary = in_each_language(lambda: _("Received the deletion of a comment or a reply."))
            entry = journal.add(store, review, "sync", "cli", signer, summary, ())
            journal.set_state(store, entry, "skipped")
        events.update(store, Cause(signer), row, {"deleted": entry})


def _edit(store: Store, row: Row, author: Author, text: str) -> None:
    """Whoever edits becomes the author. If the words were this clone's, agents go on reading those."""
    current = events.read(store, row)
    if current is None or current["text"] == readable(text):
        return
    values: Values = {"author": signed(store, author), "text": readable(text)}
    if store.value("SELECT local FROM authors WHERE id = ?", current["author"]):
        values["passed_on"] = current["text"]
    events.update(store, Cause(values["author"]), row, values)


def _values(store: Store, words: Words) -> Values:
    author = signed(store, words.author)
    return {"uid": words.uid, "created": words.created, "author": author, "text": readable(words.text)}


def signed(store: Store, author: Author) -> int:
    """Never local, and never a check, whatever the sender claims."""
    kind = "person" if author.kind == "person" else "agent"
    name = " ".join(author.name.split())[:NAME_LIMIT]
    return authors.put(store, structs.replace(author, kind=kind, name=name, local=False))


def readable(text: str) -> str:
    return _INVISIBLE.sub("", text).replace("\r\n", "\n")[:TEXT_LIMIT]
