"""A worktree's open documents, by path. They change on the event loop only."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from lsprotocol.types import TextDocumentContentChangeEvent

from review_lsp.core.changes.encodings import UNDECLARED, Declared
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import BOM, is_binary, is_utf8
from review_lsp.git import blobs
from review_lsp.git.files import Files
from review_lsp.git.repository import Repository
from review_lsp.lsp.client import Client
from review_lsp.lsp.documents import Document, DocumentState
from review_lsp.lsp.edits import EditRecorder
from review_lsp.lsp.messages import DocumentUri

_CATCHING_UP = 1.0  # seconds for an editor to reload a file, or to say that the write was its own


class OpenDocuments:
    def __init__(
        self, client: Client, root: str, edits: EditRecorder, changed: Callable[[str, DocumentState | None], None]
    ) -> None:
        """`changed` is called when a path's document has changed, come or gone."""
        self.states: dict[str, DocumentState] = {}  # replaced whole, so that any thread may read it
        self._client = client
        self._edits = edits
        self._changed = changed
        self._files = Files(Repository(os.path.realpath(root), "", ""))
        self._declared: dict[str, Declared] = {}  # of the open files that are not plain UTF-8
        self._by_uri: dict[str, dict[str, Document]] = {}  # by path first: a link can open one file twice
        self._active: dict[str, Document] = {}

    @property
    def hidden(self) -> list[str]:
        """The files that changed on disk under unsaved edits, so that the review does not show that change."""
        return [path for path, state in self.states.items() if state.is_behind and state.is_unsaved]

    def awaits_reload(self, path: str) -> bool:
        """Whether the editor is about to replace the document's text with what is on disk."""
        self.refresh([path])
        state = self.states.get(path)
        return bool(self._client.plugin.reloads and state and state.is_behind and not state.is_unsaved)

    def path_of(self, file: str) -> str:
        return self._files.repository.relative(file)

    def open(self, path: str, uri: str, text: str, version: int | None) -> None:
        if (
            (disk := self._read(path))
            and not disk.data.isascii()
            and disk.text.removeprefix(BOM) != text.encode(errors="replace")
        ):
            self._ask_encoding(path)
        document = Document(self._client, uri, partial(self._read, path), text, version)
        self._by_uri.setdefault(path, {})[uri] = document
        self.activate(path, uri)
        if document.state.file.disk and document.state.is_unsaved:
            asyncio.get_running_loop().call_later(_CATCHING_UP, self._warn_if_still_unlike_disk, path, document.state)

    def close(self, path: str, uri: str) -> None:
        closed = self._by_uri[path].pop(uri).state
        if self._by_uri[path]:
            self.activate(path, next(iter(self._by_uri[path])), editing=True)
        else:
            del self._by_uri[path], self._active[path]
            self._edits.edited(path, closed.data, text_of(self._read(path)))  # unsaved edits are gone
            self._files.forget([path])
            self._declared.pop(path, None)
            self._take_state(path)

    def activate(self, path: str, uri: str, *, editing: bool = False) -> None:
        """Of a file's documents, the one used last stands for it. Only looking does not displace unsaved edits."""
        document, active = self._by_uri[path][uri], self._active.get(path)
        if editing or document.state.is_unsaved or not (active and active.state.is_unsaved):
            self._active[path] = document
            self._take_state(path)

    def change(self, path: str, uri: str, changes: Sequence[TextDocumentContentChangeEvent], version: int) -> None:
        self.activate(path, uri, editing=True)
        document, before = self._active[path], self.states[path].data
        document.change(changes, version)
        self._take_state(path)
        self._edits.edited(path, before, document.state.data)

    def save(self, path: str, uri: str) -> None:
        self.activate(path, uri, editing=True)
        document = self._active[path]
        before = document.saved()
        self._take_state(path)
        self._edits.saved(path, before, document.state.data)
        if typed := document.take_typed():
            self._edits.accept(path, typed)

    def attest(self, path: str, uri: str, since: int, version: int) -> None:
        self._by_uri[path][uri].attest(since, version)
        self._take_state(path)

    def refresh(self, paths: Iterable[str]) -> None:
        """Compare these files' documents with the disk again."""
        for path in self._active.keys() & paths:
            self._active[path].refresh()
            self._take_state(path)

    async def apply(self, path: str, before: bytes, after: bytes) -> None:
        """Edit a buffer, and see to it that the edit reaches the disk."""
        if path not in self._active:
            raise ReviewError(_("{path} was closed just now.").format(path=path), hint=_("Look at it again."))
        document = self._active[path]
        had_unsaved_edits = document.state.is_unsaved
        await document.apply(before, after)
        self._take_state(path)
        self._edits.flush()  # or the editor's undo, if it came at once, would cancel this edit out unnoticed
        if path not in self.states or not self.states[path].is_unsaved:
            return
        if self._client.plugin.saves and not had_unsaved_edits:
            self._client.tell_plugin("save", DocumentUri(self.states[path].uri))
        elif self._client.plugin.reloads or not had_unsaved_edits:
            self._client.warn(_("Save {path}: the agent sees only what is on disk.").format(path=path))

    def _read(self, path: str) -> Version | None:
        with suppress(ReviewError):  # the file's diagnostics report it
            version = self._files.read(path)
            if version and path not in self._declared and (is_binary(version.data) or not is_utf8(version.data)):
                self._ask_encoding(path)
            return version and version.read_as(self._declared.get(path, UNDECLARED))
        return None

    def _ask_encoding(self, path: str) -> None:
        """Only for files that need it, since the event loop waits for git."""
        with suppress(ReviewError):
            self._files.repository.forget_settings()
            self._declared[path] = blobs.read_attributes(self._files.repository, [path])[path].declared

    def _take_state(self, path: str) -> None:
        before, state = self.states.get(path), self._active[path].state if path in self._active else None
        if state is before:
            return
        self.states = {each: document.state for each, document in self._active.items()}
        self._changed(path, state)
        if state and state.is_behind and not (before and before.is_behind and before.file.disk is state.file.disk):
            if not state.is_unsaved:
                self._client.tell_plugin("reload", DocumentUri(state.uri))
            asyncio.get_running_loop().call_later(_CATCHING_UP, self._warn_if_still_behind, path, state.file.disk)

    def _warn_if_still_unlike_disk(self, path: str, opened: DocumentState) -> None:
        if self.states.get(path) is opened:
            self._client.warn(_("{path} is not as on disk: the review shows the editor's text.").format(path=path))

    def _warn_if_still_behind(self, path: str, disk: Version | None) -> None:
        state = self.states.get(path)
        if not (state and state.is_behind and state.file.disk is disk):
            return
        if state.is_unsaved:
            message = _("{path} changed on disk under your unsaved edits, which hide that change from the review.")
            self._client.warn(message.format(path=path))
        elif disk and not self._client.has_plugin:
            self._client.warn(_("{path} changed on disk: reload it to review that.").format(path=path))
