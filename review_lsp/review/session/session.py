"""The one owner of a worktree's review, for front ends that keep running.

It takes the editor's edits and the file events, and makes the snapshots that views read.
"""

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
from review_lsp.core.pacing import is_background, release_background
from review_lsp.git import watch
from review_lsp.git.history import read_head
from review_lsp.git.watch import Watch
from review_lsp.review.session.file_snapshots import FileSnapshot, FileSnapshots, OpenFile
from review_lsp.review.session.snapshots import MOST_UPDATED, Listing, ReviewSnapshot, next_listing, snapshot_of
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.review import Review
from review_lsp.review.state.settings import user_config_file
from review_lsp.review.views.groups import GroupView

# All in seconds.
_GATHER = 0.003  # saving one file is several writes
_SETTLE = 0.05  # one git command is several writes too, and the states between them mean nothing
_LONGEST_PAUSE = 0.5  # between two reads of the file events, while writes keep coming
_RETRY = 10  # after the watch could not begin

_EVERYTHING = ""  # as a path: the worktree's root


class ChangeEvent(NamedTuple):
    paths: frozenset[str] = frozenset()  # files and folders that were written
    everything: bool = False  # git, the store or the settings changed, so any file's review may have changed
    drafts: frozenset[str] = frozenset()  # the full names of Markdown files that were written beside the store
    in_editor: bool = False  # only a buffer changed


class Session:
    """Any thread may call it, except that calls of `file_snapshot` must not overlap."""

    def __init__(self, open_review: Callable[[], Review], editor: Editor | None = None) -> None:
        """The review is opened on first use. Call `start_watching` to hear of changes."""
        self._open_review = open_review
        self._editor = editor
        self._subscribers: list[Callable[[ChangeEvent], None]] = []
        self._files = FileSnapshots()

        # Four locks, so that a keystroke waits neither for file events nor for a listing, nor a listing for the rules.
        self._review_lock = threading.Lock()
        self._review: Review | None = None
        self._opened_in: object = None  # git's state when the review was opened; None if it must be opened again

        self._watch_lock = threading.Lock()
        self._watch: Watch | None = None
        self._generation: int | None = None  # the store's, at its last event
        self._closed = False

        self._listing_lock = threading.Lock()
        self._listing: Listing | None = None
        self._written: set[str] = set()  # since that listing

        self._snapshot_lock = threading.Lock()
        self._snapshot: ReviewSnapshot | None = None

    def subscribe(self, subscriber: Callable[[ChangeEvent], None]) -> None:
        """The subscriber is called on any thread, and must not block."""
        self._subscribers.append(subscriber)

    def start_watching(self) -> None:
        """Subscribers get an event once the watch has begun."""
        thread = threading.Thread(target=copy_context().run, args=[self._run, self.review()], name="watch", daemon=True)
        thread.start()

    @property
    def is_open(self) -> bool:
        return self._review is not None

    @property
    def is_watching(self) -> bool:
        return self._watch is not None

    def close(self) -> None:
        with self._watch_lock:
            if self._watch and not self._closed:
                self._watch.close()
            self._closed = True

    def edit(self, path: str, file: OpenFile | None) -> None:
        """Take the editor's text of a file, or None once it is closed. Subscribers are not told."""
        assert self._editor
        before, buffer = self._editor.buffers.get(path), file.buffer if file else None
        if buffer:
            self._editor.buffers[path] = buffer
        else:
            self._editor.buffers.pop(path, None)
        if any(each and (each.unsaved or each.typed) for each in (before, buffer)):
            self._note_written([path])

    def reopen(self) -> None:
        """Open the review again on its next use, after a change that no file shows, as of the editor's settings."""
        self._opened_in = None

    def review(self) -> Review:
        """The review for today's HEAD, index and scope. It costs a few stats, and may not know of a new file yet."""
        with self._review_lock:
            earlier = self._review or self._open_review()
            state = _git_state(earlier)
            if self._review and state == self._opened_in and earlier.is_current():
                return earlier
            self._opened_in = None  # if reopening fails, the next caller tries again
            review = self._review = _reopened(earlier) if self._review else earlier
            self._opened_in = state
        self._announce(ChangeEvent(everything=True))
        return review

    def synced_review(self) -> Review:
        """Like `review`, and aware of every write that has ended. Use it for commands and listings."""
        with self._watch_lock:
            if self._watch and self._watch.prompt and not self._closed:
                self._read_events(self._watch, settle=False)
            else:
                self._assume_anything_written()
        review = self.review()
        review.forget_secret_files()
        return review

    def listing(self, *, synced: bool = True) -> Listing:
        """The review's hunks. Only what changed since the last listing is computed again."""
        with _taking(self._listing_lock):
            review = self.synced_review() if synced else self.review()
            written = self._written.copy()
            self._written -= written
            earlier, self._listing = self._listing, None  # after a failure, the next one starts from nothing
            if earlier and (earlier.review is not review or earlier.language != language() or _EVERYTHING in written):
                earlier = None
            listing = self._listing = next_listing(review, earlier, written)
            return listing

    def snapshot(self, *, synced: bool = True) -> ReviewSnapshot:
        """The whole review."""
        with _taking(self._snapshot_lock):
            listing = self.listing(synced=synced)
            if not self._snapshot or self._snapshot.changes is not listing.changes:
                self._snapshot = snapshot_of(listing)
                self._files.set_related(self._snapshot.related)
                self._files.set_findings(self._snapshot.findings)
            return self._snapshot

    def find_groups(self, snapshot: ReviewSnapshot) -> list[GroupView]:
        """The snapshot's groups. File snapshots show them from now on, and subscribers get no event."""
        groups = snapshot.groups
        self._files.set_grouped(snapshot)
        return groups

    @property
    def groups(self) -> list[GroupView]:
        """As last found. They may lag a little behind the files."""
        return self._files.grouped.groups if self._files.grouped else []

    def file_snapshot(self, path: str, file: OpenFile | None = None) -> FileSnapshot:
        """One file's review, without a look at the rest of the tree. `file` is given if the editor has it open."""
        # A file that is new to us may be new to the review too, while its event is still on the way.
        is_new = file is not None and not self._files.knows_disk(path, file)
        return self._files.get(self.synced_review() if is_new else self.review(), path, file)

    def _run(self, review: Review) -> None:
        not_before = 0.0
        while not self._closed:
            try:
                watching = self._watch or self._begin_watch(review)
                watching.wait()
                time.sleep(max(_GATHER, not_before - time.monotonic()))
                started = time.monotonic()
                with self._watch_lock:
                    if not self._closed:
                        self._read_events(watching, settle=True)
                not_before = time.monotonic() + min(3 * (time.monotonic() - started), _LONGEST_PAUSE)
            except Exception as error:
                if self._closed:
                    return
                if not isinstance(error, ReviewError):
                    logging.exception("The watch failed")
                self.reopen()
                self._announce(ChangeEvent(everything=True))  # subscribers meet the error themselves, and report it
                time.sleep(_GATHER if self._watch else _RETRY)

    def _begin_watch(self, review: Review) -> Watch:
        folders = [os.path.realpath(review.store.folder), os.path.dirname(user_config_file())]
        watching = Watch(review.repository, folders)
        _obey_accepted_rules(watching, review)
        with self._watch_lock:
            self._watch = watching
            self._assume_anything_written()
        if read_head(review.repository, review.user_config.trunk) != review.head:
            self.reopen()
        self._announce(ChangeEvent(everything=True))
        return watching

    def _read_events(self, watching: Watch, *, settle: bool) -> None:
        """Call it with the watch's lock held."""
        assert self._review
        store = self._review.store
        try:
            paths, git_changed, names = watching.take()
            if git_changed:
                self.reopen()
            if settle and _git_state(self._review) != self._opened_in:
                time.sleep(_SETTLE)
            if log_written := os.path.realpath(store.file) + "-wal" in names:
                with suppress(ReviewError), store.transaction(durable=False):
                    pass  # the log is written before the commit shows, so wait for the writer
            folder = os.path.realpath(store.folder)
            if drafts := frozenset(name for name in names if name.endswith(".md") and os.path.dirname(name) == folder):
                self._announce(ChangeEvent(drafts=drafts))
            review = self.review()
            if paths:
                review.files_changed(sorted(paths))
            rules_changed = _obey_accepted_rules(watching, review)
            generation = review.store.generation() if log_written else self._generation
        except BaseException:
            self.reopen()  # these events are lost
            raise
        store_changed, self._generation = generation != self._generation, generation
        if rules_changed:
            self._assume_anything_written()
        if paths or store_changed or rules_changed:
            self._announce(ChangeEvent(frozenset(paths), everything=store_changed or rules_changed))

    def _assume_anything_written(self) -> None:
        """For when files may have been written with no event."""
        if self._review and "sides" in vars(self._review):
            self._review.sides.index_changed()
        self._note_written([_EVERYTHING])

    def _note_written(self, paths: Collection[str]) -> None:
        self._written.update(paths if len(self._written) + len(paths) <= MOST_UPDATED else [_EVERYTHING])

    def _announce(self, event: ChangeEvent) -> None:
        self._note_written([_EVERYTHING] if event.everything else event.paths)
        self._files.invalidate(event.paths)
        for subscriber in self._subscribers:
            subscriber(event)


def _taking(lock: "threading.Lock") -> "threading.Lock":
    """Background work that holds the lock must not give way to whoever waits for it."""
    if lock.locked() and not is_background.get():
        release_background()
    return lock


def _obey_accepted_rules(watching: Watch, review: Review) -> bool:
    with suppress(ReviewError):  # a scope that does not resolve has no accepted rules
        return watching.obey(review.ignore_rules.accepted_patterns())
    return False


def _git_state(review: Review) -> object:
    return watch.marks([*watch.state_files(review.repository), user_config_file()])


def _reopened(earlier: Review) -> Review:
    if earlier.store.is_replaced():
        return earlier.in_new_store()
    review = earlier.reopened()
    with suppress(ReviewError):  # a scope that does not resolve can still be changed
        sides = review.sides
        if "sides" in vars(earlier):
            sides.inherit(earlier.sides)
    return review
