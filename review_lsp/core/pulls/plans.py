"""All that one publishing sends. The preview shows this, and nothing else leaves."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, json

from review_lsp.core.pulls.marks import marked
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span, digest

Verdict = Literal["comment", "approve", "request-changes"]
BODY_LIMIT = 65_536  # characters: GitHub's limit for a comment or a review


class Message(NamedTuple):
    comment: str  # the id of its thread here
    text: str
    uids: Sequence[str]  # of the comment and the replies that the text holds

    @property
    def body(self) -> str:
        return marked(self.text, self.uids)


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

    @property
    def has_review(self) -> bool:
        return bool(self.verdict != "comment" or self.summary or self.threads or self.in_summary or self.answers)

    @property
    def is_empty(self) -> bool:
        return not (self.has_review or self.resolutions)

    @property
    def text(self) -> str:
        """The review's own."""
        return "\n\n---\n\n".join(filter(None, [self.summary, *(message.text for message in self.in_summary)]))

    @property
    def body(self) -> str:
        uids = [uid for message in self.in_summary for uid in message.uids]
        return marked(self.text, [self.key, self.verdict_mark, *uids])

    @property
    def key(self) -> str:
        """Differs if anything that would be sent does."""
        return mark_of(self)


def mark_of(value: object) -> str:
    return digest(json.encode(value))[:16]
