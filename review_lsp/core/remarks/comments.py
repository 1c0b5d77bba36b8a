"""Comments, and the anchors that they share with findings."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span

# A thread that is `open` is between people: it is not resolved, and not in the queue.
Status = Literal["open", "queued", "sent", "addressed", "resolved"]

# How authors are shown. Any other label is a name.
PERSON = "you"
CHECK = "check"  # a finding's or a command's words, which the person only passed on
TEXT_LIMIT = 100_000  # characters


class Anchor(Struct, frozen=True):
    """What the author saw. It never changes: where that is today is derived."""

    path: str
    origin: str  # the digest of the file's text
    span: Span | None  # None: the whole file
    side: Side
    base: str  # the review's base at the time: code that moved is looked for in what changed since
    time: int = 0  # in nanoseconds, when `origin` was still the file's text; 0 if it no longer was
    former: str = ""  # the path that the file had been renamed from

    @property
    def names(self) -> tuple[str, str]:
        return self.path, self.former or self.path


class Author(Struct, frozen=True):
    kind: Literal["person", "agent", "check"]
    name: str = ""  # a person's is git's user.name
    email: str = ""
    local: bool = True  # wrote in this clone; so the person stays "you" when their name changes

    @property
    def label(self) -> str:
        if self.kind == "check":
            return CHECK
        if self.kind == "person" and self.local:
            return PERSON
        return self.kind if self.name in ("", PERSON, CHECK) else self.name


class Reply(Struct, frozen=True):
    author: str  # the label
    text: str
    created: float
    author_name: str
    foreign: bool = False  # written elsewhere: by a teammate, or on a pull request
    withheld: bool = False  # foreign words that the person has not queued, so no agent reads them


class Comment(Struct, frozen=True):
    id: str
    created: float
    anchor: Anchor | None  # None: the whole review
    author: str  # the label
    text: str
    status: Status
    revision: int
    code_changed: bool | None
    replies: tuple[Reply, ...]
    author_name: str
    foreign: bool = False
    withheld: bool = False
    reopened: bool = False  # it was addressed, and is queued again with no reply since

    @property
    def messages(self) -> "list[Comment | Reply]":
        return [self, *self.replies]

    @property
    def can_queue(self) -> bool:
        """Whether `queue` is worth offering: the thread is open, or has words that no agent may read yet."""
        has_news = any(message.withheld for message in self.messages)
        return self.status == "open" or (has_news and self.status != "resolved")

    @property
    def awaits_answer(self) -> bool:
        """An agent had the last word, and did not call it done."""
        last = self.replies[-1] if self.replies else None
        is_agents = last is not None and not last.foreign and last.author not in (PERSON, CHECK)
        return self.status == "queued" and is_agents and not self.reopened
