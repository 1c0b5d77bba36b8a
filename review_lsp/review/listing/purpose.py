"""Why a change was made, in the words of those who made it or asked for it."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.secrets import mask
from review_lsp.git.messages import read_messages
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.state.review import Review
from review_lsp.store import batches, pull_requests

MOST_COMMITS = 20  # the newest
LONGEST = 4000  # characters of one text

Source = Literal["pull_request", "note", "commit"]


class Reason(Struct, frozen=True):
    """Others wrote it: show it as plain text."""

    source: Source
    id: str  # the pull request's number, the batch's id or the commit
    title: str
    text: str


class Purpose(Struct, frozen=True):
    reasons: list[Reason]
    earlier_commits: int  # how many are left out


def purpose(review: Review) -> Purpose:
    reasons = []
    if review.scope.kind == "pr" and (checkout := pull_requests.in_worktree(review.store, review.repository.name)):
        reasons.append(_reason("pull_request", str(checkout.number), checkout.description))
    if review.sides.new == WORKTREE and (batch := batches.last_sent(review.store, review.id)):
        reasons.append(_reason("note", batch.id, batch.note))
    commits = commits_of(review)
    reasons += [_reason("commit", *commit) for commit in commits[-MOST_COMMITS:]]
    return Purpose([reason for reason in reasons if reason.title], max(len(commits) - MOST_COMMITS, 0))


def commits_of(review: Review) -> list[tuple[str, str]]:
    """The scope's commits, oldest first, each with its message."""
    sides = review.sides
    last = review.head.commit if sides.new in (WORKTREE, INDEX) else sides.new
    if not last or last == sides.base.commit or review.scope.kind == "folder":
        return []
    return read_messages(review.repository, sides.base.commit, last)


def _reason(source: Source, key: str, words: str) -> Reason:
    words = mask(words).replace("\r\n", "\n").strip()  # before cutting: half a secret would not be recognised
    title, _line_end, text = (words if len(words) <= LONGEST else words[:LONGEST] + "…").partition("\n")
    return Reason(source, key, title.strip(), text.strip("\n"))
