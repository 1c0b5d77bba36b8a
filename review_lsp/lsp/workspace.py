"""The worktrees that one editor has open."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from review_lsp.core.errors import BadInput, NotARepository
from review_lsp.core.language import _
from review_lsp.lsp.client import Client
from review_lsp.lsp.documents import Document
from review_lsp.lsp.pages import Page
from review_lsp.lsp.uris import file_of, root_of, roots_under
from review_lsp.lsp.wire import Change
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.drafts import is_draft
from review_lsp.review.live import News

_GRACE = 10  # seconds for agents to stop when the editor quits


class Workspace:
    """Only the thread that reads the editor's messages uses it."""

    def __init__(self, client: Client, settings: Mapping[str, Any]) -> None:
        self.client = client
        self.worktrees: dict[str, Worktree] = {}  # by real root
        self._opened: dict[str, tuple[Worktree, str]] = {}  # by URI
        self._outside: dict[str, tuple[str, int | None]] = {}  # text and version, in case of a `git init`
        self.settings = settings
        self._last: Worktree | None = None

    def add_folder(self, uri: str) -> None:
        for root in roots_under(folder) if (folder := file_of(uri)) else ():
            self._worktree(root).surveyor.wake(News(everything=True))

    def remove_folder(self, uri: str) -> None:
        for root in roots_under(folder) if (folder := file_of(uri)) else ():
            worktree = self.worktrees.get(os.path.realpath(root))
            if worktree and not (worktree.documents or worktree.jobs.running()):
                del self.worktrees[os.path.realpath(root)]
                self._last = None
                worktree.close()
                worktree.painter.publish_unopened({}, lambda path: False)

    def configure(self, settings: Mapping[str, Any]) -> None:
        if settings != self.settings:
            self.settings = settings
            for worktree in self.worktrees.values():
                worktree.configure(settings)

    def open(self, uri: str, text: str, version: int | None) -> None:
        self._outside[uri] = text, version
        self.find(uri)

    def change(self, uri: str, changes: Sequence[Change], version: int | None) -> None:
        if found := self._opened.get(uri):
            found[0].update(found[1], lambda document: document.change(changes, version))
        for change in changes if uri in self._outside else ():
            self._outside[uri] = Page(self._outside[uri][0], self.client.encoding).changed(change), version

    def save(self, uri: str, text: str | None) -> None:
        if found := self._opened.get(uri):
            found[0].update(found[1], Document.saved)
        elif is_draft(uri) and (file := file_of(uri)):
            for worktree in self.worktrees.values():
                worktree.take_draft(file, text)

    def close_document(self, uri: str) -> None:
        self._outside.pop(uri, None)
        if found := self._opened.pop(uri, None):
            found[0].close_document(found[1])

    def find(self, uri: str | None) -> tuple[Worktree, str] | None:
        """The worktree that holds a file or folder, and its path there. With no URI: the one that was used last."""
        if uri is None:
            worktree = self._last or next(iter(self.worktrees.values()), None)
            return (worktree, "") if worktree else None
        found = self._opened.get(uri)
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
        worktrees, self.worktrees = list(self.worktrees.values()), {}
        for worktree in worktrees:
            worktree.jobs.cancel()
        until = time.monotonic() + _GRACE
        for worktree in worktrees:
            worktree.jobs.wait(until)
            worktree.close()

    def _worktree(self, root: str) -> Worktree:
        real = os.path.realpath(root)
        if real not in self.worktrees:
            self.worktrees[real] = Worktree(self.client, root, self.settings)
        return self.worktrees[real]
