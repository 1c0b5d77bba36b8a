"""Keeps the page up to date with the turns of all worktrees, which other processes drive."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.batches import following, recovery
from review_lsp.review.batches.following import Turn
from review_lsp.review.batches.resuming import resume
from review_lsp.review.opening import open_review
from review_lsp.review.state.review import Review

POLL = 0.15  # seconds
RESUME_EVERY = 2  # seconds. A process that is killed tells nobody.


class TurnWatcher:
    def __init__(self, review: Review, changed: Callable[[], None]) -> None:
        self._review, self._changed = review, changed
        self._turns: dict[str, Turn] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=copy_context().run, args=[self._watch], daemon=True).start()

    def all(self) -> list[Turn]:
        self._catch_up()
        return list(self._turns.values())

    def find(self, key: str) -> Turn:
        for turn in self.all():
            if turn.id == key:
                return turn
        raise ReviewError(_("That turn has ended."), hint=_("The timeline shows what became of it."))

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        resumed = 0.0
        while not self._closed.wait(POLL):
            with suppress(ReviewError, OSError):  # the page itself reports what is wrong with the store
                if self._review.store.is_replaced():
                    self._review = open_review(self._review.repository.root, pull="stay")
                self._catch_up()
                if time.monotonic() - resumed > RESUME_EVERY:
                    resumed = time.monotonic()
                    resume(self._review)

    def _catch_up(self) -> None:
        with self._lock:
            before = self._summary()
            turns = {
                key: turn
                for key in following.on_record(self._review)
                if (turn := self._turns.get(key) or following.open_turn(self._review, key))
            }
            for key in self._turns.keys() - turns.keys():
                self._turns[key].close()
            self._turns, has_output = turns, False
            for turn in (turn for turn in turns.values() if not turn.is_over):
                has_output |= bool(turn.read_on())
                turn.attend()
                if turn.is_over:
                    resume(recovery.review_of(self._review, turn.id))
            if has_output or self._summary() != before:
                self._changed()

    def _summary(self) -> list[object]:
        return [(turn.id, turn.question, turn.is_over) for turn in self._turns.values()]
