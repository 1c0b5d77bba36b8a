"""Adding comments from a list: bare ones, or whole threads as `comment list --json` writes them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import CHECK, PERSON, Anchor, Author, Status
from review_lsp.core.remarks.findings import Side
from review_lsp.core.secrets import masked_lines, plain_lines
from review_lsp.core.text import Span, split_lines
from review_lsp.review.journal.entries import acting
from review_lsp.review.remarks.anchoring import anchor_at, anchor_on_excerpt
from review_lsp.review.remarks.comments import Target, anchor_for, describe_added, prepare, require_text
from review_lsp.review.state.review import Review
from review_lsp.store import authors, comments, received
from review_lsp.store.events import Cause

_FINGERPRINT = re.compile(r"(?<=\*{8})\[\w{8}\]")  # of a mask; it differs between machines


class ImportedWords(Struct):
    text: str
    author: str = PERSON
    created: Annotated[float, Meta(ge=0, le=2**35)] | None = None
    foreign: bool = False


class ImportedComment(ImportedWords):
    path: str | None = None
    line: Annotated[int, Meta(ge=1)] | None = None
    end_line: Annotated[int, Meta(ge=1)] | None = None
    side: Side = "new"
    status: Status | None = None  # None: a bare comment, which is the importer's own
    anchor: Literal["exact", "edited", "ambiguous", "outdated"] | None = None
    excerpt: list[str] = []
    code_changed: bool | None = None
    replies: list[ImportedWords] = []


@contextmanager
def naming_entry(number: int, reply: int = 0) -> Iterator[None]:
    """An error says which entry of the list it is about. Both count from 1."""
    try:
        yield
    except ReviewError as error:
        message = _("Entry {number}, reply {reply}: {error}") if reply else _("Entry {number}: {error}")
        error.message = message.format(number=number, reply=reply, error=error.message)
        raise


def import_comments(review: Review, actor: Actor, items: Sequence[tuple[Target, ImportedComment]]) -> list[str]:
    """Add all of them or none. An agent's are all its own, and it cannot settle any."""
    if not items:
        return []
    for number, (_target, item) in enumerate(items, 1):
        _check(actor, number, item)
    prepared = prepare(review, [(target, item.text) for target, item in items])
    with acting(review, actor) as action:
        keys = comments.unused_ids(review.store, len(items))
        cause = action.begin("comment", lambda: describe_added(keys))
        for number, (key, (target, text), (_target, item)) in enumerate(zip(keys, prepared, items, strict=True), 1):
            keeps_authors = item.status is not None and not actor.is_agent
            author, *repliers = (_author(review, cause, each, keeps_authors) for each in (item, *item.replies))
            with naming_entry(number):
                anchor, status = _anchor(review, target, item), _status(item, keeps_authors)
            comments.add(
                review.store,
                cause,
                review.id,
                key,
                anchor,
                author,
                text,
                created=item.created,
                status=status,
                code_changed=item.code_changed if status != "queued" else None,
            )
            for reply, replier in zip(item.replies, repliers, strict=True):
                comments.add_reply(
                    review.store, Cause(replier, cause.entry), key, require_text(reply.text), reply.created
                )
    return keys


def _check(actor: Actor, number: int, item: ImportedComment) -> None:
    with naming_entry(number):
        require_text(item.text)
        if item.status not in (None, "queued"):
            actor.require_person()
    for place, reply in enumerate(item.replies, 1):
        with naming_entry(number, place):
            require_text(reply.text)


def _author(review: Review, cause: Cause, words: ImportedWords, keeps_authors: bool) -> int:
    assert cause.author
    if keeps_authors and words.foreign:
        return received.signed(review.store, Author("person", words.author))
    if not keeps_authors or words.author == PERSON:
        return cause.author
    name = words.author[: received.NAME_LIMIT]
    return authors.put(review.store, Author("check" if name == CHECK else "agent", name))


def _status(item: ImportedComment, keeps_authors: bool) -> Status:
    """No batch here holds a comment that was `sent`. Someone else's words wait until the person queues them here."""
    if item.foreign and keeps_authors and item.status != "resolved":
        return "open"
    return "queued" if item.status in (None, "sent") else item.status


def _anchor(review: Review, target: Target, item: ImportedComment) -> Anchor | None:
    """The list may be older than the file, so a listed comment is on its lines only if they still hold its code."""
    path, span, side, seen = target
    if path is None or item.anchor is None:
        return anchor_for(review, target)
    if seen is None or (span and item.anchor == "outdated"):
        return anchor_on_excerpt(review, path, item.excerpt, side)
    if span is None or not item.excerpt:
        return anchor_for(review, target)
    if _is_excerpt_of(item.excerpt, path, seen, span):
        return anchor_for(review, target)
    lines = split_lines(seen)
    if item.anchor != "edited" or span.end > len(lines):
        return anchor_on_excerpt(review, path, item.excerpt, side)
    # What the author saw, as far as it is known: today's file, with the lines as they were.
    earlier = [f"{line}\n".encode() for line in item.excerpt]
    seen = b"".join([*lines[: span.start], *earlier, *lines[span.end :]])
    return anchor_at(review, path, Span(span.start, span.start + len(earlier)), side, seen)


def _is_excerpt_of(excerpt: list[str], path: str, text: bytes, span: Span) -> bool:
    if excerpt == plain_lines(text)[slice(*span)]:
        return True
    masked = masked_lines(text, [path], span)
    return _FINGERPRINT.sub("", "\n".join(excerpt)) == _FINGERPRINT.sub("", "\n".join(masked))
