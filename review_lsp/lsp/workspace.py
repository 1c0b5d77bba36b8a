"""The worktrees that one editor has open."""

import os
import threading
import time
from collections.abc import Mapping
from typing import Any

from review_lsp.core.errors import BadInput, NotARepository
from review_lsp.core.language import _, first_known
from review_lsp.lsp import wire
from review_lsp.lsp.client import Client
from review_lsp.lsp.documents import Document
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.pages import Page
from review_lsp.lsp.uris import file_of, root_of, roots_under
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.remarks.drafts import is_draft
from review_lsp.review.session.live import News
from review_lsp.review.state.settings import configured_language

_GRACE = 10  # seconds for agents to stop when the editor quits


class Workspace:
    """Only the thread that reads the editor's messages uses it, until it closes."""

    def __init__(self, client: Client, folders: list[str], settings: Mapping[str, Any]) -> None:
        self.client = client
        self.worktrees: dict[str, Worktree] = {}  # by real root
        self._opened: dict[str, tuple[Worktree, str]] = {}  # by URI
        self._outside: dict[str, tuple[str, int | None]] = {}  # text and version, in case of a `git init`
        self.settings = settings
        self._folders = folders
        self._closing = threading.Lock()
        self._last: Worktree | None = None
        self._configured = configured_language()

    @property
    def language(self) -> str | None:
        """For what is said before a review is open, or without one."""
        return first_known([str(self.settings.get("language"))]) or self._configured or self.client.locale

    def survey_folders(self) -> None:
        for root in _roots(self._folders):
            self._worktree(root).surveyor.wake(News())

    def change_folders(self, params: wire.DidChangeFolders) -> None:
        before, removed = _roots(self._folders), {folder.uri for folder in params.event.removed}
        self._folders = [uri for uri in self._folders if uri not in removed] + [each.uri for each in params.event.added]
        for real in map(os.path.realpath, {*before} - {*_roots(self._folders)}):
            worktree = self.worktrees.get(real)
            if worktree and not (worktree.documents or worktree.jobs.running()):
                del self.worktrees[real]
                self._last = None
                aside(worktree.leave)
        self.survey_folders()

    def configure(self, params: wire.Configuration) -> None:
        own = params.settings.get("review-lsp") if isinstance(params.settings, dict) else None
        own = {} if own == [] else own
        if isinstance(own, dict) and own != self.settings:
            self.settings = own
            for worktree in self.worktrees.values():
                worktree.configure(own)

    def open(self, params: wire.OfDocument) -> None:
        document = params.text_document
        self.close_document(params)
        self._outside[document.uri] = document.text, document.version
        self.find(document.uri)

    def change(self, params: wire.DidChange) -> None:
        uri, version, changes = params.text_document.uri, params.text_document.version, params.content_changes
        if found := self._document(uri, editing=True):
            found[0].update(found[1], lambda document: document.change(changes, version))
        for change in changes if uri in self._outside else ():
            self._outside[uri] = Page(self._outside[uri][0], self.client.encoding).changed(change), version

    def save(self, params: wire.DidSave) -> None:
        uri = params.text_document.uri
        if found := self._document(uri, editing=True):
            found[0].update(found[1], Document.saved)
        elif is_draft(uri) and (file := file_of(uri)):
            for worktree in self.worktrees.values():
                worktree.take_draft(file, params.text or self._outside.get(uri, (None,))[0])

    def close_document(self, params: wire.OfDocument) -> None:
        self._outside.pop(params.text_document.uri, None)
        if found := self._opened.pop(params.text_document.uri, None):
            found[0].close_document(found[1], params.text_document.uri)

    def cancel(self, params: wire.OfProgress) -> None:
        for worktree in self.worktrees.values():
            worktree.jobs.cancel(params.token)

    def find(self, uri: str | None) -> tuple[Worktree, str] | None:
        """The worktree that holds a file or folder, and its path there. With no URI: the one that was used last."""
        if uri is None:
            worktree = self._last or next(iter(self.worktrees.values()), None)
            return (worktree, "") if worktree else None
        found = self._document(uri)
        if not found and (file := file_of(uri)) and (root := root_of(file)):
            worktree = self._worktree(root)
            try:
                found = worktree, worktree.path(file)
            except BadInput:  # git's own files
                return None
            if uri in self._outside and found[1]:
                self._opened[uri] = found
                worktree.open(found[1], uri, *self._outside.pop(uri))
        self._last = found[0] if found else self._last
        return found

    def require(self, uri: str | None) -> tuple[Worktree, str]:
        if found := self.find(uri):
            return found
        raise NotARepository(
            _("{folder} is not inside a git worktree.").format(folder=uri or _("The workspace")),
            hint=_("Go to a repository, or make one with `git init`."),
        )

    def close(self) -> None:
        with self._closing:
            worktrees, self.worktrees = list(self.worktrees.values()), {}
            for worktree in worktrees:
                worktree.jobs.cancel()
            until = time.monotonic() + _GRACE
            for worktree in worktrees:
                worktree.close()
                worktree.jobs.wait(until)

    def _document(self, uri: str, *, editing: bool = False) -> tuple[Worktree, str] | None:
        if found := self._opened.get(uri):
            found[0].turn_to(found[1], uri, editing=editing)
        return found

    def _worktree(self, root: str) -> Worktree:
        real = os.path.realpath(root)
        if real not in self.worktrees:
            self.worktrees[real] = Worktree(self.client, root, self.settings)
        return self.worktrees[real]


def _roots(folders: list[str]) -> list[str]:
    return [root for uri in folders if (folder := file_of(uri)) for root in roots_under(folder)]
