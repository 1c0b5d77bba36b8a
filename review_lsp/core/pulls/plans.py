"""All that one publishing sends. The preview shows this, and nothing else leaves."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.pulls.marks import mark_of, marked
from review_lsp.core.pulls.messages import SEPARATOR, Message, Posted
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span

Verdict = Literal["comment", "approve", "request-changes"]
BODY_LIMIT = 65_536  # characters: GitHub's limit for a comment or a review


class NewThread(NamedTuple):
    message: Message
    path: str
    side: Side = "new"
    span: Span | None = None  # None: on the whole file


class Answer(NamedTuple):
    message: Message
    thread: str  # GitHub's id
    path: str


class Resolution(NamedTuple):
    comment: str
    thread: str
    path: str
    resolved: bool  # False: reopen it


class Rewording(NamedTuple):
    comment: str
    is_reply: bool
    old: Posted
    was: str  # the old text
    new: Message | None  # None: it was deleted


class Amendment(NamedTuple):
    """A change to a comment or a review that GitHub has."""

    post: str  # GitHub's id
    path: str | None  # None: it is a review's own text
    body: str | None  # None: delete it
    rewordings: Sequence[Rewording]

    @property
    def withdrawn(self) -> set[str]:
        """The uids of the words that GitHub no longer has afterwards."""
        kept = {uid for each in self.rewordings if each.new for uid in each.new.uids}
        return {uid for each in self.rewordings for uid in each.old.uids} - kept


class Plan(Struct):
    url: str
    head: str
    verdict: Verdict
    summary: str
    verdict_mark: str  # of the verdict and summary that were asked for, even if GitHub has them already
    threads: list[NewThread] = []
    in_summary: list[Message] = []  # comments that no file of GitHub's diff can take
    answers: list[Answer] = []
    resolutions: list[Resolution] = []
    amendments: list[Amendment] = []

    @property
    def has_review(self) -> bool:
        return bool(self.verdict != "comment" or self.summary or self.threads or self.in_summary or self.answers)

    @property
    def is_empty(self) -> bool:
        return not (self.has_review or self.resolutions or self.amendments)

    @property
    def text(self) -> str:
        """The review's own."""
        return SEPARATOR.join(filter(None, [self.summary, *(message.text for message in self.in_summary)]))

    @property
    def body(self) -> str:
        marks = [mark for message in self.in_summary for mark in message.marks]
        return marked(self.text, [self.key, self.verdict_mark, *marks])

    @property
    def key(self) -> str:
        """Differs if anything that would be sent does."""
        return mark_of(self)
