"""Comments written in a Markdown file, for editors that cannot be asked for text. Each save updates one comment."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.language import _
from review_lsp.review.remarks import comments
from review_lsp.review.remarks.comments import Target
from review_lsp.review.state.review import Review
from review_lsp.store import journal
from review_lsp.store.comments import find, has_reply

_NAME = re.compile(r"comment-[0-9a-f]{8}\.md")
_GUIDE = re.compile(r"<!-- review-lsp:.*?-->", re.DOTALL)
_KEPT_FOR = 30 * 86400  # seconds


class Draft(Struct):
    """Kept beside the Markdown file, so that a save counts even after a restart."""

    worktree: str
    kind: Literal["comment", "reply"]
    target: Target | None = None  # for a new comment
    comment: str = ""
    reply: int = 0
    text: str = ""  # as last stored
    entry: int = 0  # the journal entry of the last save; further saves join it, so that one undo takes back all


def is_draft(file: str) -> bool:
    return bool(_NAME.fullmatch(os.path.basename(file)))


def list_drafts(review: Review) -> list[str]:
    """The drafts whose file may be newer than their comment."""
    found = []
    for file in Path(review.store.folder).glob("comment-*.md"):
        with suppress(OSError):
            if file.stat().st_mtime >= file.with_suffix(".draft").stat().st_mtime:
                found.append(str(file))
    return found


def begin(review: Review, draft: Draft, about: Sequence[str]) -> str:
    """Write the file for the person to fill in, and return its name. `about` says what it is on."""
    for old in Path(review.store.folder).glob("comment-*"):
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _KEPT_FOR:
                old.unlink()
    file = Path(review.store.folder, f"comment-{os.urandom(4).hex()}.md")
    guide = "\n".join([_("Write above, then save. This block is left out."), "", *about]).replace("-->", "- ->")
    file.with_suffix(".draft").write_bytes(msgspec.msgpack.encode(draft))
    file.write_text(f"{draft.text}\n\n<!-- review-lsp: {guide}\n-->\n", encoding="utf-8")
    return str(file)


def take(review: Review, actor: Actor, file: str, saved: str | None = None) -> str | None:
    """Store what the draft says now: `saved`, or else the file. Returns the comment's id if that changed anything."""
    record = Path(review.store.folder, os.path.basename(file)).with_suffix(".draft")
    with review.store.lock("drafts"):  # every editor on this worktree hears of the save
        try:
            draft = msgspec.msgpack.decode(record.read_bytes(), type=Draft)
            saved = record.with_suffix(".md").read_text("utf-8-sig", "replace") if saved is None else saved
        except FileNotFoundError:
            return None
        text = _GUIDE.sub("", saved).replace("\r\n", "\n").strip("\n").rstrip()
        if draft.worktree != review.repository.name or not text or text == draft.text:
            return None
        _store(review, actor, draft, text)
        draft.text = text
        record.write_bytes(msgspec.msgpack.encode(draft))
    return draft.comment


def _store(review: Review, actor: Actor, draft: Draft, text: str) -> None:
    """If the person undid an earlier save and then wrote on, the comment or reply is added again."""
    if draft.target and not find(review.store, review.id, draft.comment):
        draft.comment = comments.add_comment(review, actor, draft.target, text)
    elif draft.kind == "comment":
        comments.edit(review, actor, draft.comment, text, continues=draft.entry)
    elif has_reply(review.store, draft.comment, draft.reply):
        comments.edit_reply(review, actor, draft.comment, draft.reply, text, continues=draft.entry)
    else:
        draft.reply = comments.reply(review, actor, draft.comment, text)
    draft.entry = journal.last_on_comment(review.store, draft.comment)
