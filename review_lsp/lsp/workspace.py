"""The worktrees that one editor has open, and which of them a URI lies in. It runs on the event loop."""

import asyncio
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from lsprotocol import types

from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, first_known
from review_lsp.git.repository import not_a_repository
from review_lsp.lsp.client import Client
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.executors import in_background
from review_lsp.lsp.line_index import LineIndex
from review_lsp.lsp.messages import Attestation, Seen
from review_lsp.lsp.refresh import BackgroundRefresh
from review_lsp.lsp.uris import file_of, root_of, roots_under, uri_of
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.remarks.drafts import is_draft
from review_lsp.review.session.session import ChangeEvent
from review_lsp.review.state.settings import configured_language

T = TypeVar("T")


class Workspace:
    def __init__(self, client: Client, params: types.InitializeParams) -> None:
        self.client = client
        self._settings = client.settings
        self._configured_language = configured_language()
        self._folders = [folder.uri for folder in params.workspace_folders or ()]
        if not self._folders and (root := params.root_uri or (params.root_path and uri_of(params.root_path))):
            self._folders = [root]
        self._worktrees: dict[str, Worktree] = {}  # by real root
        self._refreshes: dict[Worktree, BackgroundRefresh] = {}
        self._last_used: Worktree | None = None
        self._opened: dict[str, tuple[Worktree, str]] = {}  # by URI
        self._outside: dict[str, tuple[str, int]] = {}  # text and version, kept for drafts and in case of a `git init`
        self._closing = asyncio.Lock()

    @property
    def language(self) -> str | None:
        """For what is said before a review is open, or without one."""
        return first_known([str(self._settings.get("language"))]) or self._configured_language or self.client.locale

    def open_folders(self) -> None:
        for root in _roots(self._folders):
            self._worktree(root).announce(ChangeEvent())

    def change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        before, removed = _roots(self._folders), {folder.uri for folder in event.removed}
        self._folders = [uri for uri in self._folders if uri not in removed] + [folder.uri for folder in event.added]
        for real in map(os.path.realpath, {*before} - {*_roots(self._folders)}):
            worktree = self._worktrees.get(real)
            if worktree and not (worktree.documents.states or worktree.jobs.running()):
                self._refreshes[worktree].publisher.publish_unopened({})
                in_background(self._remove(real).close())
        self.open_folders()

    def configure(self, settings: object) -> None:
        own = settings.get("review-lsp") if isinstance(settings, dict) else None
        if own == []:  # Lua's empty table
            own = {}
        if isinstance(own, dict) and own != self._settings:
            self._settings = own
            for worktree in self._worktrees.values():
                worktree.configure(own)

    def open_document(self, document: types.TextDocumentItem) -> None:
        self.close_document(document.uri)
        self._outside[document.uri] = document.text, document.version
        self.find(document.uri)

    def change_document(
        self, document: types.VersionedTextDocumentIdentifier, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> None:
        uri, version = document.uri, document.version
        if uri in self._opened:
            worktree, path = self._opened[uri]
            worktree.documents.change(path, uri, changes, version)
        elif uri in self._outside:
            for change in changes:
                self._outside[uri] = LineIndex(self._outside[uri][0], self.client.encoding).changed(change), version

    def attest(self, typed: Attestation) -> None:
        if typed.uri in self._opened:
            worktree, path = self._opened[typed.uri]
            worktree.documents.attest(path, typed.uri, typed.since, typed.version)

    def save_document(self, uri: str, text: str | None) -> None:
        if uri in self._opened:
            worktree, path = self._opened[uri]
            worktree.documents.save(path, uri)
        elif is_draft(uri) and (file := file_of(uri)):
            if not text and uri in self._outside:
                text = self._outside[uri][0]
            for worktree in self._worktrees.values():
                worktree.take_draft(file, text)

    def close_document(self, uri: str) -> None:
        self._outside.pop(uri, None)
        if uri in self._opened:
            worktree, path = self._opened.pop(uri)
            worktree.documents.close(path, uri)

    def cancel(self, token: types.ProgressToken) -> None:
        for worktree in self._worktrees.values():
            worktree.jobs.cancel(token)

    async def show(self, uri: str, draw: Callable[[DocumentView], T]) -> T | None:
        """Editors ask all the time, so a failure is reported once, and as a diagnostic, rather than in each answer."""
        worktree, path = self.find(uri) or (None, "")
        if worktree and path:
            try:
                return await worktree.show(path, draw)
            except Exception as error:
                worktree.report_once(error)
        return None

    def mark_seen(self, seen: Seen) -> None:
        """A plugin says that a file is visible."""

        def mark(view: DocumentView) -> None:
            if seen.shown is not None:
                worktree.seen.mark(view.file, only=set(seen.shown.split()))
            elif seen.version in (None, view.version):
                worktree.seen.mark(view.file)

        if (found := self.find(seen.uri)) and found[1]:
            worktree, path = found
            if worktree.documents.awaits_reload(path):
                return  # its outdated text would replace the record of a newer one, such as what a reject left
            marked = worktree.render(path, mark)
            marked.add_done_callback(lambda done: (error := done.exception()) and worktree.report_once(error))

    def find(self, uri: str | None) -> tuple[Worktree, str] | None:
        """The worktree that holds a file or folder, and its path there. With no URI: the one that was used last."""
        if uri is None:
            worktree = self._last_used or next(iter(self._worktrees.values()), None)
            return (worktree, "") if worktree else None
        if uri in self._opened:
            worktree, path = self._opened[uri]
            worktree.documents.activate(path, uri)
        elif (file := file_of(uri)) and (root := root_of(file)):
            worktree = self._worktree(root)
            try:
                path = worktree.documents.path_of(file)
            except BadInput:  # git's own files
                return None
            if uri in self._outside and path:
                self._opened[uri] = worktree, path
                worktree.documents.open(path, uri, *self._outside.pop(uri))
        else:
            return None
        self._last_used = worktree
        return worktree, path

    def require(self, uri: str | None) -> tuple[Worktree, str]:
        if found := self.find(uri):
            return found
        raise not_a_repository((file_of(uri) or uri) if uri else _("The workspace"))

    async def close(self) -> None:
        async with self._closing:  # `exit` may come before `shutdown` is answered
            await asyncio.gather(*(self._remove(real).close() for real in list(self._worktrees)))

    def _worktree(self, root: str) -> Worktree:
        real = os.path.realpath(root)
        if real not in self._worktrees:
            worktree = self._worktrees[real] = Worktree(self.client, root, self._settings)
            self._refreshes[worktree] = BackgroundRefresh(worktree)
        return self._worktrees[real]

    def _remove(self, real: str) -> Worktree:
        worktree, self._last_used = self._worktrees.pop(real), None
        self._refreshes.pop(worktree).task.cancel()
        return worktree


def _roots(folders: list[str]) -> list[str]:
    return [root for uri in folders if (folder := file_of(uri)) for root in roots_under(folder)]
