"""One comment's words as a pull request has them, and how they are found there again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from review_lsp.core.pulls.marks import mark_of, marked, split_marks

SEPARATOR = "\n\n---\n\n"  # between the messages in a review's own text
_STAMP = re.compile(r"(\d{1,9}):(\d{1,18}):(\d{1,9}):(\w+)")


class Posted(NamedTuple):
    """What its marks tell of a message."""

    uids: Sequence[str]
    edition: int
    length: int
    digest: str

    @property
    def marks(self) -> list[str]:
        return [*self.uids, f"{len(self.uids)}:{self.edition}:{self.length}:{self.digest}"]

    def has_text(self, text: str) -> bool:
        return mark_of(text) == self.digest


class Message(NamedTuple):
    comment: str  # the id of its thread here
    text: str
    uids: Sequence[str]  # of the comment and the replies that the text holds
    edition: int  # changes when one of those is edited

    @property
    def marks(self) -> list[str]:
        return Posted(self.uids, self.edition, len(self.text), mark_of(self.text)).marks

    @property
    def body(self) -> str:
        return marked(self.text, self.marks)


def posted_in(body: str) -> Iterator[Posted]:
    marks = split_marks(body)[1]
    for place, mark in enumerate(marks):
        if (stamp := _STAMP.fullmatch(mark)) and 0 < (count := int(stamp[1])) <= place:
            yield Posted(marks[place - count : place], int(stamp[2]), int(stamp[3]), stamp[4])


def find(body: str, posted: Posted) -> slice | None:
    """Where the message is in the body's text. None if it was edited there."""
    text = split_marks(body)[0] + SEPARATOR
    for start in [0, *(found.end(1) for found in re.finditer(f"(?=({SEPARATOR}))", text))]:
        end = start + posted.length
        if text.startswith(SEPARATOR, end) and posted.has_text(text[start:end]):
            return slice(start, end)
    return None


def replaced(body: str, place: slice, old: Posted, new: Message | None) -> str:
    """`body` with `new` in place of `old`, or without it."""
    text, marks = split_marks(body)
    before, after = text[: place.start].removesuffix(SEPARATOR), text[place.stop :].removeprefix(SEPARATOR)
    kept = " ".join(marks).replace(" ".join(old.marks), " ".join(new.marks) if new else "")
    return marked(SEPARATOR.join(filter(None, [before, new and new.text, after])), kept.split())
