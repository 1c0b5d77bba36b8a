"""Pushes each file's diagnostics to the editor, and its state to a plugin, whenever they change."""

from collections.abc import Container, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lsprotocol.types import Diagnostic

from review_lsp.core.paths import parents
from review_lsp.lsp import diagnostics, shapes
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.executors import in_background
from review_lsp.lsp.lenses import lens_inputs
from review_lsp.lsp.messages import FileState
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.session.session import ChangeEvent

_MOST_UNOPENED = 20  # files in one event: past this, they are left to the background refresh


class _Update(NamedTuple):
    view: DocumentView | None  # None after a failure
    diagnostics: list[Diagnostic]
    lenses: object  # differs whenever the lenses do
    for_plugin: FileState | None = None


class DiagnosticsPublisher:
    """It runs on the event loop."""

    def __init__(self, worktree: Worktree) -> None:
        self._worktree, self._client = worktree, worktree.client
        self._waiting: set[str] = set()
        self._is_running = False
        self._last: dict[str, tuple[object, _Update]] = {}  # for each open document: its text, and what was sent
        self._published: dict[str, tuple[str, list[Diagnostic]]] = {}  # for each file that has some: its URI, and them
        worktree.listeners.append(self.schedule)

    def schedule(self, event: ChangeEvent) -> None:
        for path in {*self._worktree.documents.states, *self._last}:
            if event.everything or not event.paths.isdisjoint([path, *parents(path)]):
                self._waiting.add(path)
        if len(marked := self._published.keys() & event.paths) <= _MOST_UNOPENED:
            self._waiting |= marked
        if self._waiting and not self._is_running:
            self._is_running = True
            in_background(self._run())

    def publish_unopened(self, found: Mapping[str, list[Diagnostic]], but: Container[str] = ()) -> None:
        """Replace the diagnostics of all unopened files, `but` those named."""
        for path in found.keys() | self._published.keys():
            if path not in self._worktree.documents.states and path not in but:
                self._publish(path, found.get(path, []))

    async def _run(self) -> None:
        try:
            while self._waiting:
                paths, self._waiting = self._waiting, set()
                if any([await self._update(path) for path in paths]):
                    self._client.refresh_lenses()
        finally:
            self._is_running = False

    async def _update(self, path: str) -> bool:
        """Returns whether the editor's lenses are out of date without its knowing."""
        worktree = self._worktree
        last_text, last = self._last.get(path, (None, None))
        if last is None and path in worktree.documents.states:
            with suppress(Exception):  # it is met again below
                await worktree.view(path)  # a step of its own, so that the first lenses need not wait for the rules
        drawing = worktree.render(path, partial(self._draw, last))
        state = worktree.documents.states.get(path)
        try:
            update = await drawing
        except Exception as error:
            message = worktree.report_once(error)
            update = _Update(None, diagnostics.of_failure(state.index, message) if state else [], message)
        if worktree.documents.states.get(path) is not state:
            self._waiting.add(path)
            if state is None or path not in worktree.documents.states:
                return False  # it was opened or closed meanwhile
        if state is None:
            self._last.pop(path, None)
            self._publish(path, update.diagnostics)
            return False
        if update is last:
            return False
        self._last[path] = state.index, update
        was_edited = state.index is not last_text
        self._publish(path, update.diagnostics, state.version, always=was_edited)
        if update.for_plugin:
            self._client.tell_plugin("fileChanged", update.for_plugin)
        return last is not None and not was_edited and last.lenses != update.lenses

    def _draw(self, last: _Update | None, view: DocumentView) -> _Update:
        """On the executor."""
        if last and last.view == view:
            return last
        worktree, client, review = self._worktree, self._client, view.file.review
        worktree.editor.announce(review.store, review.repository.name)
        found = diagnostics.of_document(view)
        if view.version is None:
            return _Update(view, found, None)
        for_plugin = shapes.file_state(worktree, view, last.for_plugin if last else None) if client.has_plugin else None
        # Opening a file or typing in it shows its hunks, unless only lenses would. A change from outside shows nothing.
        was_edited = not (last and last.view and last.view.index is view.index)
        if was_edited and not client.plugin.sees and (client.has_plugin or not client.has_lenses):
            worktree.seen.mark(view.file)
        return _Update(view, found, lens_inputs(view), for_plugin)

    def _publish(self, path: str, found: list[Diagnostic], version: int | None = None, always: bool = False) -> None:
        uri = self._worktree.uri(path)
        earlier_uri, earlier = self._published.pop(path, (uri, []))
        if earlier_uri != uri:  # the editor spells it otherwise
            self._client.publish(earlier_uri, [])
        if always or (earlier_uri, earlier) != (uri, found):
            self._client.publish(uri, found, version)
        if found:
            self._published[path] = uri, found
