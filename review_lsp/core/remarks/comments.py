"""Comments, and the anchors that they share with findings."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span

Status = Literal["queued", "sent", "addressed", "resolved"]

# Authors. Any other is an agent's name.
PERSON, CHECK = "you", "check"  # the second: a finding's or a command's words, which the person only passed on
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


class Reply(Struct, frozen=True):
    author: str
    text: str
    created: float


class Comment(Struct, frozen=True):
    id: str
    created: float
    anchor: Anchor | None  # None: the whole review
    author: str
    text: str
    status: Status
    revision: int
    code_changed: bool | None
    replies: tuple[Reply, ...]
