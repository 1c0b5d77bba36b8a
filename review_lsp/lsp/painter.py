"""Keeping one file's lenses and diagnostics current, within a keystroke and without a look at the rest of the tree."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types

from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.paths import parents
from review_lsp.lsp import remarks
from review_lsp.lsp.documents import Document, Snapshot
from review_lsp.lsp.lanes import Lane, later
from review_lsp.lsp.pages import Page
from review_lsp.lsp.pictures import Facts, Picture
from review_lsp.lsp.protocol import explained
from review_lsp.lsp.remarks import Diagnostic
from review_lsp.lsp.shapes import file_shape
from review_lsp.review.session.live import News
from review_lsp.review.state.review import Review

if TYPE_CHECKING:
    from review_lsp.lsp.worktree import Worktree

T = TypeVar("T")

CATCHING_UP = 1.0  # seconds for an editor to reload a file, or to say that the write was its own
_FEW = 20  # unopened files: past this, the next survey does them all


class Painter:
    """Its public methods may be called from any thread. The rest runs on its own lane."""

    def __init__(self, worktree: "Worktree") -> None:
        self._worktree, self._client = worktree, worktree.client
        self._lane = Lane("painter")
        self._lock = threading.Lock()
        self._waiting: set[str] = set()
        self._related: Mapping[str, frozenset[str]] | None = None
        self._facts: tuple[object, Facts] | None = None
        self._pictures: dict[str, tuple[object, Snapshot, Picture]] = {}
        self._stamps = Counter[str]()  # goes up when a picture must be made afresh
        self._painted: dict[str, tuple[Snapshot, object, Picture | None]] = {}  # and what the lenses showed
        self._published: dict[str, tuple[str, list[Diagnostic]]] = {}

    def look(self, path: str, render: Callable[[Picture], T]) -> "Future[T]":
        """Show the person something of a file. Its hunks count as seen from then on."""

        def look() -> T:
            picture = self._picture(path)
            self._saw(picture)
            return render(picture)

        return self._lane.put(look)

    def picture(self, path: str) -> Picture:
        return self._lane.put(lambda: self._picture(path)).result()

    def hear(self, news: News) -> None:
        opened = list(self._worktree.documents)
        if news.everything:
            self.repaint(opened)  # a picture knows which review and which state of the store it is of
        opened = [path for path in opened if not news.paths.isdisjoint([path, *parents(path)])]
        marked = [path for path in news.paths if path in self._published]
        self.repaint(opened + marked * (len(marked) <= _FEW), afresh=True)

    def relate(self, related: Mapping[str, frozenset[str]]) -> None:
        """Take from a survey which files share code that has moved, and place afresh what typing only shifted."""
        earlier, self._related = self._related or {}, related
        paths = [path for path in list(self._worktree.documents) if path in related or path in earlier]
        paths += [path for path, known in list(self._pictures.items()) if known[2].provisional]
        self.repaint(paths, afresh=True)

    def repaint(self, paths: Collection[str], afresh: bool = False) -> None:
        with self._lock:
            idle = not self._waiting
            self._waiting.update(paths)
            self._stamps.update(paths if afresh else ())
        if idle and paths:
            self._lane.put(self._prepare)

    def publish_unopened(self, found: Mapping[str, list[Diagnostic]], but: Callable[[str], bool]) -> None:
        """Replace the diagnostics of all unopened files, `but` those that have been written since."""
        with self._lock:
            paths = found.keys() | self._published.keys()
        for path in paths:
            with self._lock:
                if path not in self._worktree.documents and not but(path):
                    self._publish(path, found.get(path, []))

    def _picture(self, path: str) -> Picture:
        worktree = self._worktree
        worktree.update(path, Document.refresh)
        document, known, stamp = worktree.documents.get(path), self._pictures.get(path), self._stamps[path]
        # A file that is new to us may be new to the review too, if its notice is still on the way.
        review = worktree.review(synced=bool(document and not (known and known[1].disk == document.snapshot.disk)))
        state = (review, review.store.generation(), bool(worktree.jobs.running()))
        if not (self._facts and self._facts[0] == state):
            self._facts = state, worktree.facts(review)
        related = None if self._related is None else self._related.get(path, frozenset())
        if document is None:
            page = Page.of_file(text_of(review.sides.current([path])[path]), self._client.encoding)
            return Picture(review, self._facts[1], worktree.uri(path), path, None, page, None, related)
        version, page, buffer, _disk, _outrun = snapshot = document.snapshot
        known = known if known and known[0] == (state, stamp) else None
        if not (known and known[1] is snapshot):
            data, earlier = buffer and buffer.data, known[2] if known else None
            picture = Picture(review, self._facts[1], document.uri, path, version, page, data, related, earlier)
            known = self._pictures[path] = (state, stamp), snapshot, picture
        return known[2]

    def _prepare(self) -> None:
        """For a file that was just opened, let a request for its lenses go before the rules are loaded."""
        opened = [
            path for path in list(self._waiting) if path in self._worktree.documents and path not in self._painted
        ]
        with suppress(Exception):  # painting meets it again
            for path in opened:
                self._picture(path)
        if opened:
            self._lane.put(self._paint_waiting)
        else:
            self._paint_waiting()

    def _paint_waiting(self) -> None:
        with self._lock:
            paths, self._waiting = self._waiting, set()
        outdated = [path for path in paths if self._paint(path)]
        if outdated:
            self._client.refresh_lenses()

    def _paint(self, path: str) -> bool:
        """Returns whether lenses that the editor has are out of date without its knowing."""
        document = self._worktree.documents.get(path)
        snapshot, before = document and document.snapshot, self._painted.pop(path, None)
        lenses: object
        try:
            picture = self._picture(path)
            if before and before[2] is picture:
                self._painted[path] = before
                return False
            if snapshot and path in self._pictures:
                snapshot = self._pictures[path][1]  # typing may have gone on
            review = picture.review
            self._worktree.editor.announce(review.store, review.repository.name)
            if document:
                found, lenses = remarks.diagnostics(picture, self._client), _lenses_of(picture)
            else:
                threads = () if self._client.plugin.threads else picture.threads
                found = remarks.of_remarks(review, picture.page, threads, picture.findings)
        except Exception as error:
            lenses = message = self._worktree.surveyor.complain(explained(error))
            picture, found = None, remarks.of_failure(snapshot.page, message) if snapshot else []
        typed = bool(snapshot) and not (before and snapshot and before[0].page is snapshot.page)
        with self._lock:
            self._publish(path, found, snapshot.version if snapshot else None, always=typed)
        if not snapshot:
            self._pictures.pop(path, None)
            return False
        self._painted[path] = snapshot, lenses, picture
        if picture and self._client.has_plugin:
            self._client.tell_plugin("fileChanged", file_shape(self._worktree, picture))
        if picture and (self._client.has_plugin or not self._client.has_lenses):
            self._saw(picture)
        if snapshot.outrun and not (before and before[0].outrun and before[0].disk is snapshot.disk):
            self._outrun(path, snapshot)
        return bool(before and not typed and before[1] != lenses)

    def _saw(self, picture: Picture) -> None:
        if picture.facts.mode:
            self._worktree.saw(picture.review, picture.change)

    def _outrun(self, path: str, snapshot: Snapshot) -> None:
        if not (snapshot.buffer and snapshot.buffer.unsaved):
            self._client.tell_plugin("reload", {"uri": self._worktree.uri(path)})
        later(CATCHING_UP, partial(self._warn_outrun, path, snapshot))

    def _warn_outrun(self, path: str, then: Snapshot) -> None:
        now = document.snapshot if (document := self._worktree.documents.get(path)) else None
        if not (now and now.outrun and now.buffer and now.disk is then.disk):
            return
        if now.buffer.unsaved:
            words = _("{path} changed on disk under your unsaved edits, which hide that change from the review.")
            self._client.warn(words.format(path=path))
        elif now.disk and not self._client.has_plugin:
            self._client.warn(_("{path} changed on disk: reload it to review that.").format(path=path))

    def _publish(self, path: str, found: list[Diagnostic], version: int | None = None, always: bool = False) -> None:
        """With the lock held."""
        uri = self._worktree.uri(path)
        earlier_uri, earlier = self._published.pop(path, (uri, []))
        if earlier_uri != uri:  # the editor spells it otherwise
            self._client.tell(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": earlier_uri, "diagnostics": []})
        if always or (earlier_uri, earlier) != (uri, found):
            params = {"uri": uri, "diagnostics": found} | ({} if version is None else {"version": version})
            self._client.tell(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        if found:
            self._published[path] = uri, found


def _lenses_of(picture: Picture) -> object:
    """All that the lenses depend on."""
    review: Review = picture.review
    threads = [(thread.comment.status, thread.shown_at) for thread in picture.threads]
    return picture.hunks, picture.facts, threads, review.scope, review.paths
