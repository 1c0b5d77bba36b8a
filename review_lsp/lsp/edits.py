"""Tells the review what the person typed and saved, so that it is not taken for an agent's work."""

import asyncio
import logging

from review_lsp.core.actors import Actor
from review_lsp.core.changes.typed import Typed
from review_lsp.core.errors import ReviewError
from review_lsp.lsp.executors import Executor
from review_lsp.review.session.session import Session

_GATHER = 0.25  # seconds of typing that count as one edit


class EditRecorder:
    """It runs on the event loop."""

    def __init__(self, session: Session, actor: Actor, commands: Executor) -> None:
        """Edits are recorded on the commands' executor, so that a command knows of those before it."""
        self._session = session
        self._actor = actor
        self._commands = commands
        self._waiting: dict[str, tuple[bytes, bytes]] = {}  # by path: the text before, and after

    def edited(self, path: str, before: bytes, after: bytes) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_later(_GATHER, self.flush)
        self._waiting[path] = self._waiting[path][0] if path in self._waiting else before, after

    def saved(self, path: str, before: bytes, after: bytes) -> None:
        """`before` is the file's text when the buffer was loaded or last saved."""
        self.flush()
        self._commands.run(self._record, path, before, after, True)

    def accept(self, path: str, text: Typed) -> None:
        def store() -> None:
            from review_lsp.review.typed import accept_typed

            try:
                accept_typed(self._session.review(), self._actor, path, text)
            except ReviewError as error:  # the typing then stays unreviewed
                logging.warning("%s", error)

        self._commands.run(store)

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for path, (before, after) in waiting.items():
            self._commands.run(self._record, path, before, after, False)

    def _record(self, path: str, before: bytes, after: bytes, is_saved: bool) -> None:
        from review_lsp.review import typed

        record = typed.saved if is_saved else typed.edited
        try:
            if before != after:
                record(self._session.review(), path, before, after)
        except ReviewError as error:  # the file's diagnostics report a review that cannot be read
            logging.warning("%s", error)
