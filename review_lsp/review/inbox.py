"""Every worktree of the repository, with what it needs from the person."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal

from msgspec import Struct

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.merge import follow, meets
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import N_, _
from review_lsp.core.text import Span
from review_lsp.review.batches.following import is_asking
from review_lsp.review.batches.states import is_at_work
from review_lsp.review.listing.changes import list_changes, survey
from review_lsp.review.listing.wording import describe_left
from review_lsp.review.opening import open_review
from review_lsp.review.state.baselines import FileVersions
from review_lsp.review.state.review import Review
from review_lsp.store import comments, rejections

State = Literal["asking", "working", "ready", "done", "failed"]
_STATES = {
    "asking": N_("waiting for your answer"),
    "working": N_("an agent is working"),
    "ready": N_("ready for you"),
    "done": N_("done"),
    "failed": N_("cannot be read"),
}


class Overlap(Struct, frozen=True):
    """Another worktree changes the same lines, so merging both will conflict."""

    path: str
    line: int  # in this worktree's file, from 1
    root: str
    branch: str


class WorktreeSummary(Struct, frozen=True):
    root: str
    branch: str
    current: bool
    state: State
    label: str  # the state and the counts, translated
    hunks: int = 0
    files: int = 0
    queued: int = 0  # comments and rejections
    addressed: int = 0
    overlaps: tuple[Overlap, ...] = ()

    @property
    def needs_person(self) -> bool:
        return self.state in ("asking", "ready", "failed")


def inbox(review: Review) -> list[WorktreeSummary]:
    """A worktree that cannot be read is listed as such, so that it never passes for a reviewed one."""
    reviews, failures = [], []
    edited: dict[Review, dict[str, FileVersions]] = {}
    for root in review.repository.worktrees():
        try:
            other = open_review(root, pull="stay")
            other = review if other.repository.root == review.repository.root else other
            edited[other] = {path: pair for path, pair in survey(other)[0].items() if pair.base != pair.current}
            reviews.append(other)
        except ReviewError as error:
            failures.append(WorktreeSummary(root, "", False, "failed", f"{_(_STATES['failed'])}: {error.message}"))
    overlaps = defaultdict(list)
    for one, another in combinations(reviews, 2):
        for path, line, other_line in _same_lines(edited[one], edited[another]):
            overlaps[one].append(Overlap(path, line + 1, another.repository.root, another.head.review_name))
            overlaps[another].append(Overlap(path, other_line + 1, one.repository.root, one.head.review_name))
    return [_summary(each, each is review, overlaps[each]) for each in reviews] + failures


def describe_overlap(overlap: Overlap) -> str:
    words = _("{worktree} changes the same lines: {path}:{line}")
    return words.format(worktree=overlap.branch or overlap.root, path=overlap.path, line=overlap.line)


def _summary(review: Review, is_current: bool, overlaps: Sequence[Overlap]) -> WorktreeSummary:
    changes, threads = list_changes(review), comments.load(review.store, review.id)
    hunks = sum(len(change.hunks) for change in changes)
    queued = [comment for comment in threads if comment.status == "queued"]
    unsent = len(queued) + rejections.count_queued(review.store, review.id)
    addressed = sum(comment.status == "addressed" for comment in threads)
    state: State
    if is_at_work(review.store, review.repository.name):
        state = "asking" if is_asking(review) else "working"
    elif any(comment.awaits_answer for comment in queued):
        state = "asking"
    else:
        state = "ready" if hunks or threads or unsent else "done"
    parts = [_(_STATES[state]), describe_left(hunks, len(changes))]
    counts = {_("{count} queued"): unsent, _("{count} addressed"): addressed}
    label = " · ".join(parts + [words.format(count=count) for words, count in counts.items() if count])
    root, branch = review.repository.root, review.head.review_name
    return WorktreeSummary(
        root, branch, is_current, state, label, hunks, len(changes), unsent, addressed, tuple(overlaps)
    )


def _same_lines(one: Mapping[str, FileVersions], another: Mapping[str, FileVersions]) -> Iterator[tuple[str, int, int]]:
    """For each file in which both change the same lines differently: the first such line in each of them."""
    for path in sorted(one.keys() & another.keys()):
        ours, theirs = one[path], another[path]
        if ours.current == theirs.current:
            continue
        if not all(version and version.is_text for version in (ours.base, ours.current, theirs.base, theirs.current)):
            yield path, 0, 0
            continue
        base, text, their_text = text_of(ours.base), text_of(ours.current), text_of(theirs.current)
        rebase, differing = diff(text_of(theirs.base), base), [edit.old for edit in diff(text, their_text)]
        their_edits = [(follow(rebase, old), new) for old, new in diff(text_of(theirs.base), their_text)]
        their_spans: list[Span] = [old for old, _new in their_edits]
        for old, new in diff(base, text):
            if meets(old, their_spans) and meets(new, differing):
                yield path, new.start, next(came.start for gone, came in their_edits if meets(old, [gone]))
                break
