"""Records what the editor has shown to the person, without a write to the store for each keystroke."""

import asyncio
from collections.abc import Collection

from review_lsp.core.actors import Actor
from review_lsp.lsp.executors import Executor, in_background
from review_lsp.review.listing.seen import mark_hunks_seen, mark_listed, mark_seen
from review_lsp.review.session.file_snapshots import FileSnapshot

_WHILE_TYPING = 0.5  # seconds between two writes


class SeenRecorder:
    def __init__(self, actor: Actor, executor: Executor) -> None:
        """`executor` has one thread, which keeps the marks in order."""
        self._actor = actor
        self._executor = executor
        self._loop = asyncio.get_running_loop()
        self._unwritten: dict[str, FileSnapshot] = {}
        self._listed: tuple[object, set[str]] = None, set()  # a snapshot, and its files that were marked as listed

    def mark(self, file: FileSnapshot, only: Collection[str] | None = None) -> None:
        """Call it on the executor, once the file is before the person. `only` are the ids of the hunks drawn."""
        if not file.mode:
            return
        if only is not None and not all(hunk.id in only for hunk in file.hunks):
            self._write()
            mark_hunks_seen(file.review, self._actor, [file.change], only)
            self._list_groups(file)
            return
        is_first = not self._unwritten
        self._unwritten[file.path] = file
        if not file.is_unsaved:
            self._write()
        elif is_first:
            self._loop.call_soon_threadsafe(self._loop.call_later, _WHILE_TYPING, lambda: in_background(self.flush()))

    async def flush(self) -> None:
        await self._executor.run(self._write)

    def _write(self) -> None:
        files, self._unwritten = self._unwritten, {}
        for file in files.values():
            mark_seen(file.review, self._actor, [file.change])
            self._list_groups(file)

    def _list_groups(self, file: FileSnapshot) -> None:
        """A verdict on a group covers the places that it had when it was shown, in other files too."""
        if file.grouped is None:
            return
        if self._listed[0] is not file.grouped:
            self._listed = file.grouped, set()
        paths = {path for group in file.groups for path in group.paths} - self._listed[1]
        if paths:
            changes = [change for change in file.grouped.changes if change.path in paths]
            mark_listed(file.grouped.review, self._actor, changes)
            self._listed[1].update(paths)
