"""One worktree, as the editor has it open."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Raw

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, sentences, use_language
from review_lsp.git.files import Files
from review_lsp.git.repository import Repository
from review_lsp.lsp.client import Client
from review_lsp.lsp.documents import Document, Snapshot
from review_lsp.lsp.jobs import Jobs
from review_lsp.lsp.lanes import Lane, later
from review_lsp.lsp.painter import CATCHING_UP, Painter
from review_lsp.lsp.pictures import Facts
from review_lsp.lsp.protocol import explained
from review_lsp.lsp.surveyor import Surveyor
from review_lsp.lsp.uris import join_uri, uri_of
from review_lsp.review.listing.seen import mark_seen
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import drafts
from review_lsp.review.session.live import Live, News
from review_lsp.review.state.actors import identify
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.review import Review
from review_lsp.review.status import count_queued, review_mode


class Worktree:
    def __init__(self, client: Client, root: str, settings: Mapping[str, Any]) -> None:
        """`root` is spelled as the editor spells it. Git is not asked anything yet."""
        self.client = client
        self.root = root
        self.actor = identify("lsp")
        self.documents: dict[str, Document] = {}
        self._spellings: dict[str, dict[str, Document]] = {}  # by path and URI: a link can open one file twice
        self.editor = Editor(self._apply, settings)
        self.commands = Lane("commands")
        self.jobs = Jobs(client, root, lambda: self._hear(News(everything=True)))
        self.painter = Painter(self)
        self.surveyor = Surveyor(self)
        self.findings_seen: set[str] = set()
        self.encoded: dict[str, tuple[FileChange, Raw]] = {}
        self._uri = uri_of(root)
        self._files = Files(Repository(os.path.realpath(root), "", ""))
        self._live: Live | None = None
        self._opening = threading.Lock()
        self._noting = threading.Lock()

    def live(self) -> Live:
        with self._opening:
            if self._live is None:
                self._live = Live(open_review(self.root, editor=self.editor))
                self._live.subscribe(self._hear)
                self.surveyor.wake(News(everything=True))
        return self._live

    def review(self, *, synced: bool = True) -> Review:
        """Without `synced`, it is quick enough for a keystroke, but may not know of the latest writes."""
        if synced:
            for path in list(self.documents):
                self.update(path, Document.refresh)
        review = self.live().synced() if synced else self.live().review()
        use_language(review.user_config.language or self.client.locale)
        return review

    def configure(self, settings: Mapping[str, Any]) -> None:
        self.editor.settings = settings
        if self._live:
            self._live.reopen()
        self._hear(News(everything=True))

    def path(self, file: str) -> str:
        return self._files.repository.relative(file)

    def uri(self, path: str) -> str:
        return document.uri if (document := self.documents.get(path)) else join_uri(self._uri, path)

    def facts(self, review: Review) -> Facts:
        return Facts(review_mode(review), count_queued(review), bool(self.jobs.running()))

    def saw(self, review: Review, change: FileChange) -> None:
        mark_seen(review, self.actor, [change])

    def open(self, path: str, uri: str, text: str, version: int | None) -> None:
        document = Document(self.client, uri, partial(self._read, path), text, version)
        self._spellings.setdefault(path, {})[uri] = document
        self.turn_to(path, uri)
        if document.snapshot.disk and document.is_unsaved:
            later(CATCHING_UP, partial(self._warn_unlike_disk, path, document, document.snapshot))

    def _warn_unlike_disk(self, path: str, document: Document, opened: Snapshot) -> None:
        if self.documents.get(path) is document and document.snapshot is opened:
            self.client.warn(_("{path} is not as on disk: the review shows the editor's text.").format(path=path))

    def turn_to(self, path: str, uri: str, *, editing: bool = False) -> None:
        """Of a file's documents, the one that was used last stands for it. Mere looking displaces no unsaved edits."""
        document, standing = self._spellings[path][uri], self.documents.get(path)
        if document is not standing and (editing or not (standing and standing.is_unsaved) or document.is_unsaved):
            self.documents[path] = document
            self._note(path)

    def close_document(self, path: str, uri: str) -> None:
        del self._spellings[path][uri]
        if self._spellings[path]:
            self.turn_to(path, next(iter(self._spellings[path])), editing=True)
            return
        del self._spellings[path], self.documents[path]
        self._files.forget([path])
        self._note(path)

    def update(self, path: str, change: Callable[[Document], None]) -> None:
        if document := self.documents.get(path):
            before = document.snapshot
            change(document)
            if document.snapshot is not before:
                self._note(path)

    def take_drafts(self, review: Review) -> None:
        """Those that were saved while nothing was watching."""
        for file in drafts.list_drafts(review):
            self.take_draft(file)

    def take_draft(self, file: str, saved: str | None = None) -> None:
        def take() -> None:
            try:
                if key := drafts.take(self.review(), self.actor, file, saved):
                    self.client.say(_("Comment {id} is queued.").format(id=key))
            except Exception as error:
                self.client.warn(sentences(str(explained(error)), _("Your text stays in {file}.").format(file=file)))

        self.commands.put(take)

    def close(self) -> None:
        """Drafts saved a moment ago, and commands under way, are finished first."""
        self.surveyor.close()
        if self._live:
            with suppress(ReviewError):
                self.take_drafts(self._live.review())
            self.commands.finish()
            self._live.close()
            with suppress(ReviewError):
                self.editor.close()

    def leave(self) -> None:
        """It is no longer in the workspace."""
        self.close()
        self.painter.publish_unopened({}, lambda path: False)

    def _read(self, path: str) -> Version | None:
        with suppress(ReviewError):  # painting says so
            return self._files.read(path)
        return None

    def _note(self, path: str) -> None:
        """A document has changed, come or gone."""
        with self._noting:
            document, before = self.documents.get(path), self.editor.buffers.get(path)
            if buffer := document and document.snapshot.buffer:
                self.editor.buffers[path] = buffer
            else:
                self.editor.buffers.pop(path, None)
        if self._live and any(each and each.unsaved for each in (before, buffer)):
            self._live.touch([path])
        self.surveyor.wake(News(frozenset([path])), typed=True)
        self.painter.repaint([path])

    def _hear(self, news: News) -> None:
        for file in filter(drafts.is_draft, news.kept):
            self.take_draft(file)
        for path in list(self.documents):
            self.update(path, Document.refresh)
        self.painter.hear(news)
        self.surveyor.wake(news)

    def _apply(self, path: str, before: bytes, after: bytes) -> None:
        if path not in self.documents:
            raise ReviewError(_("{path} was closed just now.").format(path=path), hint=_("Look at it again."))
        was_clean = not self.editor.buffers[path].unsaved
        self.update(path, lambda document: document.apply(before, after))
        if not (was_clean and path in self.editor.unsaved()):
            return
        if self.client.plugin.saves:
            self.client.tell_plugin("save", {"uri": self.uri(path)})
        else:
            self.client.warn(_("Save {path}: the agent sees only what is on disk.").format(path=path))
