"""One worktree as the editor has it open: its session, its documents, and the executors that work on them."""

import asyncio
import os
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from review_lsp.core.changes.diff import engine
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, sentences, use_language
from review_lsp.core.pacing import KEYSTROKE, hold_background
from review_lsp.git import named_worktree
from review_lsp.lsp.client import Client
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.documents import DocumentState
from review_lsp.lsp.edits import EditRecorder
from review_lsp.lsp.errors import explained
from review_lsp.lsp.executors import READS, WAITS, Executor
from review_lsp.lsp.jobs import Jobs
from review_lsp.lsp.line_index import LineIndex
from review_lsp.lsp.open_documents import OpenDocuments
from review_lsp.lsp.seen import SeenRecorder
from review_lsp.lsp.uris import join_uri, uri_of
from review_lsp.review.inbox import WorktreeSummary
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import drafts
from review_lsp.review.session.session import ChangeEvent, Session
from review_lsp.review.state.actors import identify
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.review import Review

T = TypeVar("T")

_PAUSE_IN_TYPING = 0.25  # seconds
_GRACE = 10  # seconds for agents to stop when the editor quits


class Worktree:
    def __init__(self, client: Client, root: str, settings: Mapping[str, Any]) -> None:
        """`root` is spelled as the editor spells it. Git is not asked anything yet."""
        self.client = client
        self.root = root
        self.actor = identify("lsp")
        self.editor = Editor(lambda *edit: self.on_loop(self.documents.apply(*edit)), settings)
        self.session = Session(partial(open_review, root, editor=self.editor), self.editor)
        self.jobs = Jobs(client, root, partial(self.announce, ChangeEvent(everything=True)))
        self.commands = Executor("commands")
        self.edits = EditRecorder(self.session, self.actor, self.commands)
        self.documents: OpenDocuments = OpenDocuments(client, root, self.edits, self._document_changed)
        self.listeners: list[Callable[[ChangeEvent], None]] = []  # called on the event loop
        self.listed_findings: set[str] = set()  # the ids that the plugin got last
        self.inbox: list[WorktreeSummary] = []  # as last read; empty if there is no other worktree
        self.reported: set[str] = set()  # the errors and warnings that the person was told of, and that still hold
        self.quiet_at = time.monotonic() + _PAUSE_IN_TYPING  # background work waits until then
        self._views = Executor("views")
        self.seen = SeenRecorder(self.actor, self._views)
        self._uri = uri_of(root)
        self._loop = asyncio.get_running_loop()
        self.session.subscribe(self.announce)
        READS.run(engine)  # loaded while opening the review waits for git

    # For any thread.

    def uri(self, path: str) -> str:
        return state.uri if (state := self.documents.states.get(path)) else join_uri(self._uri, path)

    def announce(self, event: ChangeEvent) -> None:
        self._loop.call_soon_threadsafe(self._handle, event)

    # For executors: these block.

    def on_loop(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def review(self) -> Review:
        """Aware of every write that has ended, and of all that the person has seen."""
        self.on_loop(self.catch_up())
        review = self.session.synced_review()
        self.use_language_of(review)
        return review

    def use_language_of(self, review: Review) -> None:
        use_language(review.user_config.language or self.client.locale)

    # For the event loop.

    async def view(self, path: str) -> DocumentView:
        return await self.render(path, lambda view: view)

    def render(self, path: str, draw: Callable[[DocumentView], T]) -> asyncio.Future[T]:
        """Call `draw`, on an executor, with the file as the editor has it at this moment."""
        self.documents.refresh([path])
        state = self.documents.states.get(path)
        return self._views.run(lambda: draw(self._make_view(path, state)))

    async def show(self, path: str, draw: Callable[[DocumentView], T]) -> T:
        """Like `render`, for what the editor asks for. That counts as seen, unless a plugin says what is."""

        def mark_and_draw(view: DocumentView) -> T:
            if not self.client.plugin.sees:
                self.seen.mark(view.file)
            return draw(view)

        return await self.render(path, mark_and_draw)

    async def catch_up(self) -> None:
        self.documents.refresh(self.documents.states)
        await self.seen.flush()

    def postpone_background(self, seconds: float) -> None:
        """Python runs one thread at a time, so background work would slow down what the person waits for."""
        self.quiet_at = max(self.quiet_at, time.monotonic() + seconds)

    def configure(self, settings: Mapping[str, Any]) -> None:
        self.editor.settings = settings
        self.session.reopen()
        self._handle(ChangeEvent(everything=True))

    def report_once(self, error: BaseException) -> str:
        """Warn of an error once for as long as it lasts, unless the whole worktree was removed. Returns its text."""
        message = str(explained(error))
        if message not in self.reported and (
            os.path.lexists(os.path.join(self.root, ".git")) or named_worktree.holds(self.root)
        ):
            self.reported.add(message)
            self.client.warn(message)
        return message

    def take_draft(self, file: str, saved: str | None = None) -> None:
        self.commands.run(self._take_draft, file, saved)

    async def take_waiting_drafts(self) -> None:
        """Those that were saved while nothing was watching."""

        def take_all() -> None:
            with suppress(ReviewError):
                for file in drafts.list_drafts(self.session.review()):
                    self._take_draft(file)

        await self.commands.run(take_all)

    async def close(self) -> None:
        """Commands under way, and drafts saved a moment ago, are finished first."""
        self.listeners.clear()
        self.jobs.close()
        self.edits.flush()
        await self.commands.finish_queued()
        if self.session.is_open:
            await self.take_waiting_drafts()
        with suppress(ReviewError):
            await self.seen.flush()
        await WAITS.run(self._release)

    def _release(self) -> None:
        self.session.close()
        with suppress(ReviewError):
            self.editor.close()
        self.jobs.close()  # a command that was still queued may have started one
        self.jobs.wait(time.monotonic() + _GRACE)

    def _make_view(self, path: str, state: DocumentState | None) -> DocumentView:
        file = self.session.file_snapshot(path, state.file if state else None)
        self.use_language_of(file.review)
        has_jobs = bool(self.jobs.running())
        if state:
            return DocumentView(self.client, state.uri, state.version, state.index, file, has_jobs)
        index = LineIndex.of_file(text_of(file.review.sides.current([path])[path]), self.client.encoding)
        return DocumentView(self.client, join_uri(self._uri, path), None, index, file, has_jobs)

    def _take_draft(self, file: str, saved: str | None = None) -> None:
        try:
            if key := drafts.take(self.review(), self.actor, file, saved):
                self.client.say(_("Comment {id} is queued.").format(id=key))
        except Exception as error:
            self.client.warn(sentences(str(explained(error)), _("Your text stays in {file}.").format(file=file)))

    def _document_changed(self, path: str, state: DocumentState | None) -> None:
        self.session.edit(path, state.file if state else None)
        self.postpone_background(_PAUSE_IN_TYPING)
        hold_background(KEYSTROKE)
        for listener in self.listeners:
            listener(ChangeEvent(frozenset([path]), in_editor=True))

    def _handle(self, event: ChangeEvent) -> None:
        for file in filter(drafts.is_draft, event.drafts):
            self.take_draft(file)
        self.documents.refresh(self.documents.states)
        for listener in self.listeners:
            listener(event)
