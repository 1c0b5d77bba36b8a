"""Moving the base: the one step that writes when a review is opened. Everything after it only reads."""

import os
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from msgspec import structs

from review_lsp.core.errors import ReviewError
from review_lsp.core.history.evidence import Decision, decide, last_clean
from review_lsp.core.history.reflogs import Parents, ancestry
from review_lsp.git import history, trees
from review_lsp.git.files import Files
from review_lsp.git.history import Head
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.git.trees import WORKTREE
from review_lsp.review.state.auto_base import Base, auto_base, plan_reverts, reverted, trunk_commit
from review_lsp.review.state.baselines import Baselines, shows_reverts
from review_lsp.review.state.branches import find_record, last_used
from review_lsp.review.state.evidence import gather
from review_lsp.review.state.locking import worktree_lock
from review_lsp.review.state.scopes import Compared
from review_lsp.review.state.sides import Sides
from review_lsp.store import baselines, reviews
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, ReviewRecord

SPARES = 10  # ancestors recorded with the start
REMEMBERED = 50  # commits that left the review, verdicts that moved its start, and recent commits to offer
RECENT = 86400  # seconds


def move_base(files: Files, store: Store, head: Head) -> ReviewRecord:
    """The review of HEAD's branch, brought up to date with git and the verdicts.

    If neither has changed, this only reads the store.
    """
    repository = files.repository
    record = reviews.find(store, repository.name, head.review_name)
    if record and is_up_to_date(repository, store, record, head):
        return record
    # No verdict can be under way in a store without reviews, and loading the lock would slow the first listing.
    with worktree_lock(store, repository) if record or reviews.every(store) else nullcontext():
        record = find_record(repository, store, head)
        if not is_up_to_date(repository, store, record, head):
            _Move(files, store, record, head).run()
        return reviews.find(store, repository.name, head.review_name) or record


def is_up_to_date(repository: Repository, store: Store, record: ReviewRecord, head: Head) -> bool:
    pin = record.pin
    if not (pin and pin.base and pin.state == _state(repository, head) and record.root == repository.root):
        return False
    if (
        head.change and (last := last_used(repository, store)) and last.id != record.id
    ):  # jj may change the working copy and leave HEAD alone
        return False
    if pin.verdicts is not None and pin.verdicts != baselines.verdicts_mark(store):
        return False
    if _without_undone(store, pin) != pin:
        return False
    return not pin.rewritten or bool(history.find_commit(repository, pin.commits[0]))


def _state(repository: Repository, head: Head) -> tuple[str, ...]:
    last_checkout = os.stat(os.path.join(repository.git_dir, "HEAD")).st_mtime_ns
    return head.commit, head.trunk, f"{head.busy} {last_checkout}", " ".join(head.merging), " ".join(head.targets)


def _without_undone(store: Store, pin: Pin) -> Pin:
    """The pin as it was before the first verdict that moved it and has been undone since."""
    in_force = baselines.in_force(store, [entry for entry, _start in pin.passed]) if pin.passed else set()
    for index, (entry, start) in enumerate(pin.passed):
        if entry not in in_force:
            return structs.replace(pin, commits=start, passed=pin.passed[:index])
    return pin


class _Move:
    def __init__(self, files: Files, store: Store, record: ReviewRecord, head: Head) -> None:
        self.files = files
        self.repository = files.repository
        self.store = store
        self.record = record
        self.head = head

    def run(self) -> None:
        record, head, before = self.record, self.head, self.record.pin
        try:
            tip = trunk_commit(self.repository, head)
        except GitFailed:
            raise
        except ReviewError:  # a shallow clone: other scopes still work, and `auto` says why it does not
            pin = before and structs.replace(before, base="")
        else:
            pin = self._next_pin(_without_undone(self.store, before), tip) if before else self._first_pin(tip)
            pin = structs.replace(
                pin, state=_state(self.repository, head), base=pin.base or history.empty_tree(self.repository)
            )
        if before and pin and pin.base and (before.state, before.commits) != (pin.state, pin.commits):
            self._carry_over(before, pin)
        if not head.busy:
            record.tip = head.commit
        record.root, record.pin = self.repository.root, pin
        with self.store.transaction(durable=before is not None):
            reviews.set_tip(self.store, record.id, record.root, record.tip)
            reviews.set_pin(self.store, record.id, pin)

    def _first_pin(self, tip: str) -> Pin:
        times = history.first_parents(self.repository, tip, REMEMBERED) if tip else {}
        recent = []
        for commit, made in times.items():
            recent.append(commit)
            if made < time.time() - RECENT:
                break
        return Pin(tuple(times)[:SPARES], self._ahead_of(tip), began=tip, recent=tuple(recent), base=tip)

    def _ahead_of(self, tip: str) -> tuple[str, ...]:
        if tip == self.head.commit:
            return ()
        return tuple(history.commits_between(self.repository, [tip], self.head.commit))

    def _next_pin(self, pin: Pin, tip: str) -> Pin:
        repository, store = self.repository, self.store
        mark = baselines.verdicts_mark(store)
        start = next((commit for commit in pin.commits if history.find_commit(repository, commit)), "")
        landed = history.commits_between(repository, [start], tip) if tip and tip != start else {}
        evidence = gather(repository, store, self.head, pin, start, landed)
        decisions = [decide(commit, evidence) for commit in landed]
        lost = self._lost(start, tip, landed)
        if self._approve_if_accepted(start, landed, decisions, lost):
            mark = baselines.verdicts_mark(store)
            decisions = [Decision(one.commit, "accepted") if one.stays else one for one in decisions]
        staying = [decision for decision in decisions if decision.stays]

        # A reset or a rebase may take reviewed commits away. Their text stays in the base, so that its loss shows.
        dropped = list(lost) if staying else []
        if lost and not staying and self.head.branch and Decision(tip, "accepted") not in decisions:
            approved = baselines.approved_commits(store, lost)
            dropped = [commit for commit in lost if commit in approved]
        if not (staying or dropped):
            start = tip
        elif not lost:
            start = last_clean(landed, start, [decision.commit for decision in staying])
        base, reverts = self._base(start, tip, decisions, dropped)

        left = [one for one in pin.decisions if not one.stays and one.commit not in landed]
        left += [one for one in decisions if not one.stays]
        moved = structs.replace(
            pin,
            own=(*(one.commit for one in staying if one.reason != "copy"), *self._ahead_of(tip)),
            decisions=(*left[-REMEMBERED:], *staying),
            verdicts=mark if staying or dropped else None,
            base=base,
            reverts=reverts,
            rewritten=bool(lost) and start != tip,
        )
        if self.head.busy:  # half-way through a rebase, HEAD is nowhere that the review should remember
            return structs.replace(moved, own=pin.own)
        return self._starting_at(moved, start, landed)

    def _lost(self, start: str, tip: str, landed: Parents) -> dict[str, list[str]]:
        """The commits up to `start` that `tip` lacks, without the merges."""
        if not (start and tip) or start == tip or any(start in parents for parents in landed.values()):
            return {}
        lost = history.commits_between(self.repository, [tip], start)
        return {commit: parents for commit, parents in lost.items() if len(parents) < 2}

    def _base(
        self, start: str, tip: str, decisions: Sequence[Decision], dropped: Sequence[str]
    ) -> tuple[str, tuple[reviews.Revert, ...]]:
        later = history.commits_between(self.repository, [start], tip) if tip != start else {}
        decisions = [decision for decision in decisions if decision.commit in later]
        if all(decision.stays and decision.reason != "copy" for decision in decisions):
            return start, ()
        staying = [decision for decision in decisions if decision.stays]
        return tip, plan_reverts(self.repository, tip, later, staying, dropped)

    def _starting_at(self, pin: Pin, start: str, landed: Parents) -> Pin:
        if pin.commits[:1] == (start,):
            return pin
        verdicts = [(entry, pin.commits) for entry in sorted(baselines.approvals(self.store, landed))]
        commits = tuple(history.first_parents(self.repository, start, SPARES)) if start else ()
        return structs.replace(pin, commits=commits, passed=(*pin.passed, *verdicts)[-REMEMBERED:])

    def _approve_if_accepted(self, start: str, landed: Parents, decisions: Sequence[Decision], lost: Parents) -> bool:
        """Record as approved the commits that would stay, if some review has accepted all that they add up to."""
        staying = [decision.commit for decision in decisions if decision.stays]
        if not staying:
            return False
        # Later commits by others could conflict with the accepted text, so compare before them if possible.
        last = staying[-1] if ancestry(landed, staying[-1:]).issuperset(staying) else list(landed)[-1]
        commit, reverts = self._base(start, last, decisions, list(lost))
        base = reverted(self.repository, commit or history.empty_tree(self.repository), reverts)
        differing = trees.survey(self.repository, base.commit, last).differing.keys()
        paths = differing | base.held.keys()
        baselines.copy_from_other_reviews(self.store, self.record.id, paths)
        rows = baselines.accepted(self.store, self.record.id, "auto", paths)
        if not rows or differing - rows.keys() or self.head.busy:
            return False
        without, with_them = self._baselines(base, last).pairs(paths), self._baselines(Base(last), last).pairs(paths)
        if any(without[path].baseline != with_them[path].baseline for path in paths):
            return False
        baselines.approve_commits(self.store, max(row.entry for found in rows.values() for row in found), staying)
        return True

    def _carry_over(self, before: Pin, pin: Pin) -> None:
        """Keep the hunks' ids, and note which accepted text the new base holds."""
        after, tip = self._baselines(auto_base(self.repository, pin)), self.record.tip
        # git may have pruned the earlier commits. The ids then change, which is safe.
        with suppress(ReviewError):
            if (before.base, before.reverts) != (pin.base, pin.reverts):
                after.keep_ids(self._baselines(auto_base(self.repository, before)))
            if tip and self.head.commit not in (tip, ""):
                working = self._baselines(Base(self.head.commit), scope="working")
                working.keep_ids(self._baselines(Base(tip), scope="working"))
        for scope in baselines.scopes(self.store, self.record.id) if not self.head.busy else ():
            if shows_reverts(scope) or scope == "staged":
                absorbed = Baselines(self.store, self.record.id, scope, after.sides).absorbed()
                baselines.mark_absorbed(self.store, absorbed)

    def _baselines(self, base: Base, new: str = WORKTREE, scope: str = "auto") -> Baselines:
        sides = Sides(self.repository, Compared(base, new), self.files, None)
        return Baselines(self.store, self.record.id, scope, sides)
