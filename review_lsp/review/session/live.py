"""A review that stays current while files, git and the store change, for front ends that keep running."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from contextvars import copy_context
from typing import NamedTuple

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import language
from review_lsp.git import watch
from review_lsp.git.history import read_head
from review_lsp.git.watch import Watch
from review_lsp.review.session.overview import Overview, overview
from review_lsp.review.state.review import Review
from review_lsp.review.state.settings import user_config_file
from review_lsp.store import reviews

_GATHER = 0.003  # seconds: saving one file is several writes
_SETTLE = 0.05  # one git command is several writes too, and the states between them mean nothing
_FLOOD = 0.5  # the longest pause between two takes, while writes keep coming


class News(NamedTuple):
    paths: frozenset[str] = frozenset()  # files and folders that were written
    everything: bool = False  # git, the store or the settings changed, so any file's review may have
    kept: frozenset[str] = frozenset()  # the full names of Markdown files that were written beside the store

    def plus(self, other: "News") -> "News":
        return News(self.paths | other.paths, self.everything or other.everything)


class Live:
    """Safe to use from any thread."""

    def __init__(self, review: Review) -> None:
        """Takes a review that was opened just now. Call `start` to hear of changes."""
        self._review = review
        self._marks: object = self._state()
        self._watch: Watch | None = None
        self._subscribers: list[Callable[[News], None]] = []
        self._reopening = threading.Lock()
        self._taking = threading.RLock()
        self._listing = threading.Lock()
        self._noting = threading.Lock()
        self._closed = False
        self._stale = News()  # since the last overview
        self._overview: tuple[str | None, Overview] | None = None

    def subscribe(self, subscriber: Callable[[News], None]) -> None:
        """It is called on any thread, and must not block. The first news comes once the watch has begun."""
        self._subscribers.append(subscriber)

    def start(self) -> None:
        threading.Thread(target=copy_context().run, args=[self._run], name="watch", daemon=True).start()

    @property
    def is_watching(self) -> bool:
        return self._watch is not None

    def close(self) -> None:
        with self._taking:
            was_closed, self._closed = self._closed, True
            if self._watch and not was_closed:
                self._watch.close()

    def review(self) -> Review:
        """For today's HEAD, index and scope, at the cost of a few stats. It may not know of a new file yet."""
        with self._reopening:
            review, state = self._review, self._state()
            unchanged = state == self._marks and not review.store.is_replaced()
            if unchanged and reviews.find(review.store, *_place(review)) == review.record:
                return review
            self._marks = None  # if reopening fails, the next caller tries again
            review = self._review = _reopened(review)
            self._marks = state
        self._tell(News(everything=True))
        return review

    def synced(self) -> Review:
        """Like `review`, and aware of every write that has ended. Use it for commands and listings."""
        with self._taking:
            if self._watch and self._watch.prompt and not self._closed:
                self._take(self._watch, settle=False)
            else:
                self._resurvey()
        return self.review()

    def overview(self, *, synced: bool = True) -> Overview:
        """The whole review. Only what changed since the last call is worked out again."""
        with self._listing:
            review = self.synced() if synced else self.review()
            with self._noting:
                stale, self._stale = self._stale, News()
            known, self._overview = self._overview, None
            holds = known and known[0] == language() and known[1].review is review and not stale.everything
            self._overview = language(), overview(review, known[1] if known and holds else None, stale.paths)
            return self._overview[1]

    def touch(self, paths: Collection[str]) -> None:
        """Take note that an editor's buffers changed. Subscribers are not told."""
        self._note(News(frozenset(paths)))

    def reopen(self) -> None:
        """Take note that something changed which no file shows, such as the editor's settings."""
        self._marks = None

    def _state(self) -> object:
        return watch.marks([*watch.state_files(self._review.repository), user_config_file()])

    def _run(self) -> None:
        review = self._review
        folders = [os.path.realpath(review.store.folder), os.path.dirname(user_config_file())]
        not_before = 0.0
        while not self._closed:
            try:
                if self._watch is None:
                    begun = Watch(review.repository, folders)
                    with self._taking:
                        self._watch = begun
                        self._resurvey()
                    if read_head(review.repository, review.user_config.trunk) != review.head:
                        self._marks = None
                    self._tell(News(everything=True))
                self._watch.wait()
                time.sleep(max(_GATHER, not_before - time.monotonic()))
                started = time.monotonic()
                with self._taking:
                    if not self._closed:
                        self._take(self._watch, settle=True)
                not_before = time.monotonic() + min(3 * (time.monotonic() - started), _FLOOD)
            except Exception as error:
                if self._closed:
                    return
                if not isinstance(error, ReviewError):
                    logging.exception("The watch failed")
                self._marks = None
                self._tell(News(everything=True))  # subscribers meet the error themselves, and say it
                time.sleep(_GATHER if self._watch else 10)

    def _take(self, watching: Watch, *, settle: bool) -> None:
        """With `_taking` held."""
        try:
            paths, git, names = watching.take()
        except BaseException:
            self._marks = None  # the notices are lost
            raise
        if git:
            self._marks = None
        if settle and self._state() != self._marks:
            time.sleep(_SETTLE)
        store = self._review.store
        if stored := os.path.realpath(store.file) + "-wal" in names:
            with suppress(ReviewError), store.transaction(durable=False):
                pass  # the log is written before the commit shows, so wait for the writer
        folder = os.path.realpath(store.folder)
        if kept := frozenset(name for name in names if name.endswith(".md") and os.path.dirname(name) == folder):
            self._tell(News(kept=kept))
        review = self.review()
        if paths:
            try:
                review.files_changed(sorted(paths))
            except BaseException:
                self._marks = None
                raise
        if paths or stored:
            self._tell(News(frozenset(paths), stored))

    def _resurvey(self) -> None:
        """Files may have been written that no notice told of."""
        if "sides" in vars(self._review):
            self._review.sides.index_changed()
        self._note(News(everything=True))

    def _note(self, news: News) -> None:
        with self._noting:
            self._stale = self._stale.plus(news)

    def _tell(self, news: News) -> None:
        self._note(news)
        for subscriber in self._subscribers:
            subscriber(news)


def _place(review: Review) -> tuple[str, str]:
    return review.repository.name, review.head.branch


def _reopened(earlier: Review) -> Review:
    if earlier.store.is_replaced():
        return earlier.in_new_store()
    review = earlier.reopened()
    with suppress(ReviewError):  # a scope that does not resolve can still be changed
        sides = review.sides
        if "sides" in vars(earlier):
            sides.inherit(earlier.sides)
    return review
