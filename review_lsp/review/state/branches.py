"""Finding the review that belongs to a worktree and its branch."""

import math
import re

from review_lsp.git import history
from review_lsp.git.history import Head, ReflogEntry
from review_lsp.git.repository import Repository
from review_lsp.review.state.auto_base import inherited_pin
from review_lsp.store import baselines, comments, findings, rejections, reviews, seen
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, ReviewRecord


def find_record(repository: Repository, store: Store, head: Head) -> ReviewRecord:
    record = reviews.find(store, repository.name, head.branch)
    if record and (head.busy or (record.root, record.tip) == (repository.root, head.commit)):
        return record
    if record and _made_anew(repository, record, head):
        # No branch can have this name, so the old review is listed as gone.
        reviews.move(store, record.id, record.worktree, f"{record.branch}~{record.id}", record.root)
        record = None
    record = record or _first_sight(repository, store, head)
    reviews.set_tip(store, record.id, repository.root, head.commit)
    record.root, record.tip = repository.root, head.commit
    return record


def _made_anew(repository: Repository, record: ReviewRecord, head: Head) -> bool:
    """Whether the branch was deleted since it was last seen, and its name given to other work."""
    moves = history.reflog(repository, f"refs/heads/{head.branch}") if head.branch and record.tip else []
    if not moves or not moves[-1].message.startswith("branch: Created") or moves[-1].time < int(record.tip_time):
        return False
    if record.tip in {move.commit for move in moves}:
        return False
    pruned = not history.find_commit(repository, record.tip)
    return pruned or bool(history.commits_between(repository, [moves[-1].commit], record.tip))


def _first_sight(repository: Repository, store: Store, head: Head) -> ReviewRecord:
    known = {record.branch: record for record in reviews.every(store) if record.worktree == repository.name}
    moves = history.reflog(repository, "HEAD") if known and head.commit else []
    born = history.reflog(repository, f"refs/heads/{head.branch}") if moves and head.branch else []
    renamed = _renamed(known, head, born)
    parent, before = (None, 0.0) if renamed else _parent(repository, known, head.branch, moves)
    pin = inherited_pin(repository, head, parent.pin, moves) if parent else _merged_pin(repository, known, head)
    with store.transaction():
        if record := reviews.find(store, repository.name, head.branch):  # another process was faster
            return record
        if renamed:
            reviews.move(store, renamed.id, repository.name, head.branch, repository.root)
            return renamed
        record = reviews.create(store, repository.name, head.branch, repository.root)
        record.pin = pin
        reviews.set_pin(store, record.id, pin)
        if parent:
            seen.inherit(store, record.id, parent.id)
            baselines.inherit(store, record.id, parent.id, before)
            comments.inherit(store, record.id, parent.id, before)
            rejections.inherit(store, record.id, parent.id, before)
            findings.inherit(store, record.id, parent.id)
    return record


def _merged_pin(repository: Repository, known: dict[str, ReviewRecord], head: Head) -> Pin | None:
    """The trunk may first be seen after it took in work that was under review here. It then starts where that did."""
    pins = [
        record.pin for record in known.values() if head.commit and head.on_trunk and record.pin and record.pin.commits
    ]
    behind = [
        (len(history.commits_between(repository, [start], head.commit)), Pin(pin.commits))
        for pin in pins
        if history.find_commit(repository, start := pin.commits[0])
        and history.merge_base(repository, start, [head.commit]) == start
    ]
    return max(behind, key=lambda each: each[0])[1] if behind else None


def _renamed(known: dict[str, ReviewRecord], head: Head, born: list[ReflogEntry]) -> ReviewRecord | None:
    names = [found[1] for move in born if (found := re.match(r"Branch: renamed refs/heads/(\S+) to", move.message))]
    # Before the first commit there is no reflog to ask.
    unborn = [name for name, record in known.items() if name and record.pin and not record.pin.commits]
    first = not head.commit or head.branches == {head.branch}
    return next((known[name] for name in names + unborn * first if name in known and name not in head.branches), None)


def _parent(
    repository: Repository, known: dict[str, ReviewRecord], branch: str, moves: list[ReflogEntry]
) -> tuple[ReviewRecord | None, float]:
    """The review that `branch` was made from, and the time up to which its contents came along."""
    arrivals = [at for at, move in enumerate(moves) if move.checkout and move.checkout[1] == branch]
    if not branch or not arrivals or arrivals[-1] + 1 >= len(moves):
        return None, 0
    first, born = arrivals[-1], history.reflog(repository, f"refs/heads/{branch}")
    if not born or born[-1].commit != moves[first + 1].commit:
        return None, 0
    # The reflog counts whole seconds, so order decides where it can: `checkout -b`, and not left since.
    at_once = len(arrivals) == 1 and born[-1].message == "branch: Created from HEAD"
    before = math.inf if at_once else history.creation_time(repository, branch, born[-1])
    source = (moves[first].checkout or ("", ""))[0]
    source = "" if source == moves[first + 1].commit else source
    if source in known:
        return known[source], before
    parent, earlier = _parent(repository, known, source, moves[first + 1 :])
    return parent, min(before, earlier)
