"""Finding the review that belongs to a worktree and its branch."""

import math
import os
import re

from review_lsp.core.history.reflogs import ReflogEntry
from review_lsp.git import history, jj
from review_lsp.git.history import Head
from review_lsp.git.repository import Repository
from review_lsp.store import baselines, comments, findings, rejections, reviews, seen
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, ReviewRecord

RECENT_CHANGES = 10  # the reviews from which a new line of work under jj may take its start


def find_record(repository: Repository, store: Store, head: Head) -> ReviewRecord:
    """The review of HEAD's branch. It is taken over from another worktree, or created, if this one has none."""
    if jj.is_used(repository) and (record := _under_jj(repository, store, head)):
        return record
    record = reviews.find(store, repository.name, head.branch) or _take_over(repository, store, head)
    if record and not head.busy and record.tip != head.commit and _made_anew(repository, record, head):
        # No branch can have this name, so the old review is listed as gone.
        reviews.move(store, record.id, record.worktree, f"{record.branch}~{record.id}", record.root)
        record = None
    return record or _first_sight(repository, store, head)


def last_used(repository: Repository, store: Store) -> ReviewRecord | None:
    return next(iter(_latest_first(repository, store)), None)


def _latest_first(repository: Repository, store: Store) -> list[ReviewRecord]:
    own = [record for record in reviews.every(store) if record.worktree == repository.name]
    return sorted(own, key=lambda record: record.tip_time, reverse=True)


def _under_jj(repository: Repository, store: Store, head: Head) -> ReviewRecord | None:
    """The review of jj's line of work. None where it is for git's branch to say."""
    name = head.review_name
    if head.change and (record := reviews.find(store, repository.name, name)):
        return record
    recent = _latest_first(repository, store)
    if recent and all(record.branch != name for record in recent) and _goes_on(repository, recent[0], head):
        reviews.move(store, recent[0].id, repository.name, name, repository.root)
        return reviews.find(store, repository.name, name)
    if not head.change:
        return None
    pin = _earliest_pin(repository, recent[:RECENT_CHANGES], head)
    with store.transaction():
        if record := reviews.find(store, repository.name, name):  # another process was faster
            return record
        record = reviews.create(store, repository.name, name, repository.root)
        record.pin = pin
        reviews.set_pin(store, record.id, pin)
    return record


def _goes_on(repository: Repository, record: ReviewRecord, head: Head) -> bool:
    """Whether the work of the last review goes on under another name, as when the trunk took in its first change."""
    was_jj = record.branch.startswith(jj.REVIEW_PREFIX)
    if was_jj and head.change:
        return not jj.is_elsewhere(repository, record.branch)
    if not (was_jj or head.change):
        return False
    # The person went from git's commands to jj's, or back.
    if not (record.tip and head.commit):
        return not record.tip
    return bool(history.find_commit(repository, record.tip)) and not history.commits_between(
        repository, [head.commit], record.tip
    )


def _take_over(repository: Repository, store: Store, head: Head) -> ReviewRecord | None:
    """The branch's review from a worktree that is gone, or that has since switched to another branch."""
    others = [record for record in reviews.every(store) if head.branch and record.branch == head.branch]
    for record in sorted(others, key=lambda record: record.tip_time, reverse=True):
        git_dir = os.path.normpath(os.path.join(repository.common_dir, record.worktree))
        exists = os.path.isdir(git_dir) and os.path.exists(os.path.join(record.root, ".git"))
        if (
            not exists
            or history.read_head(Repository(record.root, git_dir, repository.common_dir)).branch != head.branch
        ):
            reviews.move(store, record.id, repository.name, head.branch, repository.root)
            return reviews.find(store, repository.name, head.branch)
    return None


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
    pin = _inherited_pin(repository, head, parent.pin, moves) if parent else _earlier_pin(repository, store, head)
    with store.transaction():
        if record := reviews.find(store, repository.name, head.branch):  # another process was faster
            return record
        if renamed:
            reviews.move(store, renamed.id, repository.name, head.branch, repository.root)
            return reviews.find(store, repository.name, head.branch) or renamed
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


def _inherited_pin(repository: Repository, head: Head, pin: Pin | None, moves: list[ReflogEntry]) -> Pin | None:
    """A new branch's pin: what was under review on its parent still is."""
    if pin is None:
        return None
    later = history.commits_between(repository, pin.commits, head.commit)
    made = {*pin.own, *(move.commit for move in moves if move.may_have_made_commit)}
    copies = tuple(decision for decision in pin.decisions if decision.reason == "copy")
    return Pin(pin.commits, tuple(sorted(made & later.keys())), began=pin.began, decisions=copies)


def _earlier_pin(repository: Repository, store: Store, head: Head) -> Pin | None:
    """The trunk may first be seen after it took in work that was under review. It then starts where that work did.

    A detached HEAD in the main worktree, as jj leaves it, starts where the trunk's review does.
    """
    records = reviews.every(store) if head.commit else []
    if not head.branch and repository.name == ".":
        records = [record for record in records if (record.worktree, record.branch) == (".", head.trunk)]
    elif not head.on_trunk:
        return None
    return _earliest_pin(repository, records, head)


def _earliest_pin(repository: Repository, records: list[ReviewRecord], head: Head) -> Pin | None:
    """Of the starts of these reviews, the earliest that HEAD builds on."""
    distances = {
        pin.commits: len(history.commits_between(repository, pin.commits[:1], head.commit))
        for pin in (record.pin for record in records)
        if pin
        and head.commit
        and pin.commits
        and history.find_commit(repository, pin.commits[0])
        and not history.commits_between(repository, [head.commit], pin.commits[0])
    }
    return Pin(max(distances, key=distances.__getitem__)) if distances else None


def _renamed(known: dict[str, ReviewRecord], head: Head, born: list[ReflogEntry]) -> ReviewRecord | None:
    names = [found[1] for move in born if (found := re.match(r"Branch: renamed refs/heads/(\S+) to", move.message))]
    if not head.commit or head.branches == {head.branch}:  # a renaming before the first commit is in no reflog
        names += [name for name, record in known.items() if name and record.pin and not record.pin.commits]
    return next((known[name] for name in names if name in known and name not in head.branches), None)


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
    # The reflog counts whole seconds, so avoid times where possible: after `checkout -b`, all came along.
    at_once = len(arrivals) == 1 and born[-1].message == "branch: Created from HEAD"
    before = math.inf if at_once else history.creation_time(repository, branch, born[-1])
    source = (moves[first].checkout or ("", ""))[0]
    source = "" if source == moves[first + 1].commit else source
    if source in known:
        return known[source], before
    parent, earlier = _parent(repository, known, source, moves[first + 1 :])
    return parent, min(before, earlier)
