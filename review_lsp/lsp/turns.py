"""Shows the editor the turns that it did not start, and offers the ways out of one that broke off."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from review_lsp.core.errors import CannotAsk, ReviewError
from review_lsp.core.language import _, sentences
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.batches import following, recovery, undoing
from review_lsp.review.batches.recovery import StuckBatch
from review_lsp.review.state.review import Review


class TurnWatcher:
    def __init__(self, worktree: Worktree) -> None:
        self._worktree = worktree
        self._followed: set[str] = set()
        self._offered: list[tuple[StuckBatch, threading.Event]] = []  # each with what takes its question away

    def refresh(self, review: Review) -> None:
        """On an executor."""
        worktree = self._worktree
        if worktree.actor.is_agent:
            return
        all_stuck = recovery.stuck_batches(review)
        for stuck, withdrawn in self._offered:
            if stuck not in all_stuck:
                withdrawn.set()
        if "submit" in worktree.jobs.running():
            return
        for key in following.running_here(review)[:1]:
            if key not in self._followed:
                self._followed.add(key)
                is_shown = os.path.realpath(worktree.root) in worktree.client.attended
                self._beside(partial(self._follow_silently if is_shown else self._follow, review, key))
        for stuck in all_stuck:
            if all(stuck != offered for offered, _withdrawn in self._offered):
                self._offered.append((stuck, withdrawn := threading.Event()))
                self._beside(partial(self._offer, stuck, withdrawn))

    def _beside(self, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except ReviewError as error:
                self._worktree.client.warn(str(error))

        threading.Thread(target=copy_context().run, args=[run], daemon=True).start()

    def _follow(self, review: Review, key: str) -> None:
        worktree = self._worktree
        with worktree.jobs.run("submit", _("The agent is working on your comments")) as job:
            job.is_guest = True
            receipt = following.follow(review, worktree.actor, key, job.audience(""))
            job.end(receipt.message)
        if not job.leave.is_set():
            worktree.client.say(sentences(receipt.message, *receipt.notes))

    def _follow_silently(self, review: Review, key: str) -> None:
        """The job that submitted for all worktrees shows the turn, asks its questions and reports its failure."""
        with suppress(ReviewError), self._worktree.jobs.run("submit", "", is_silent=True) as job:
            following.follow(review, self._worktree.actor, key, job.audience(""))

    def _offer(self, stuck: StuckBatch, withdrawn: threading.Event) -> None:
        worktree, chosen = self._worktree, None
        with suppress(CannotAsk):  # the status warns of it too
            chosen = worktree.client.choose(stuck.text, [choice.label for choice in stuck.choices], withdrawn)
        if chosen is None:
            return
        review = worktree.session.review()
        if stuck.choices[chosen].command == "release":
            worktree.client.say(undoing.release(review, worktree.actor, stuck.id).message)
            return
        with worktree.jobs.run("settle", _("Looking in the agent's history")) as job:
            message = sentences(*(receipt.message for receipt in recovery.settle(review, job.audience(""), stuck.id)))
            job.end(message)
        worktree.client.say(message or _("The fate of every batch is known."))
