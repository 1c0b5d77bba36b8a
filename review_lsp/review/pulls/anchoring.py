"""Anchoring a pull request's threads to the text that their authors saw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from review_lsp.core.pulls.patches import last_lines
from review_lsp.core.remarks.comments import Anchor
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span
from review_lsp.git import github, history
from review_lsp.git.github import PullRequest
from review_lsp.git.github_reviews import Thread
from review_lsp.review.remarks.anchoring import anchor_in_commit, anchor_on_excerpt, excerpt
from review_lsp.review.state.review import Review


class _Place(NamedTuple):
    commit: str
    span: Span | None


class ThreadAnchors:
    """It asks git beforehand, so that `of` is quick enough for the transaction that stores the anchor."""

    def __init__(self, review: Review, pull: PullRequest, threads: Sequence[Thread]) -> None:
        self._review, self._pull = review, pull
        self._commit = cache(self._find_commit)
        paths: dict[str, set[str]] = defaultdict(set)
        for thread in filter(_is_on_a_file, threads):
            for place in self._places(thread):
                paths[place.commit].add(thread.path)
        for commit, names in paths.items():
            review.sides.versions(commit, names)

    def of(self, thread: Thread) -> Anchor | None:
        if not _is_on_a_file(thread):
            return None
        side, quoted = _side(thread), _quoted(thread)
        for commit, span in self._places(thread):
            anchor = anchor_in_commit(self._review, commit, thread.path, span, side)
            # After a rebase, the left side may no longer be the text that GitHub counted lines in.
            if anchor and (not quoted or excerpt(self._review, anchor, reveal=True)[-1:] == quoted[-1:]):
                return anchor
        return anchor_on_excerpt(self._review, thread.path, quoted, side)

    def _places(self, thread: Thread) -> Iterator[_Place]:
        """Where it was written, and where GitHub shows it now. A force-push may have taken the first commit away."""
        origin = thread.origin.nodes[0] if thread.origin.nodes else None
        written_on = origin.original_commit.oid if origin and origin.original_commit else ""
        now = _span(thread, thread.start_line, thread.line)
        for head, span in ((written_on, _original_span(thread)), (self._pull.head_ref_oid, now)):
            if head and (span or thread.subject_type == "FILE") and (commit := self._commit(head, _side(thread))):
                yield _Place(commit, span)

    def _find_commit(self, head: str, side: Side) -> str:
        found = history.find_commit(self._review.repository, head)
        return github.base_of(self._review.repository, self._pull, found) if found and side == "old" else found


def _is_on_a_file(thread: Thread) -> bool:
    return "\0" not in thread.path and {"", ".", "..", ".git"}.isdisjoint(thread.path.lower().split("/"))


def _side(thread: Thread) -> Side:
    return "old" if thread.diff_side == "LEFT" and thread.subject_type == "LINE" else "new"


def _original_span(thread: Thread) -> Span | None:
    return _span(thread, thread.original_start_line, thread.original_line)


def _span(thread: Thread, first: int | None, last: int | None) -> Span | None:
    """A range that starts on the other side keeps only its last line."""
    if thread.subject_type == "FILE" or not last:
        return None
    if not first or first > last or thread.start_diff_side not in (None, thread.diff_side):
        first = last
    return Span(first - 1, last)


def _quoted(thread: Thread) -> list[str]:
    span, origin = _original_span(thread), thread.origin.nodes[0] if thread.origin.nodes else None
    return last_lines(origin.diff_hunk, _side(thread), span.end - span.start) if span and origin else []
