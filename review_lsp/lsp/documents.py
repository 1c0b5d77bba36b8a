"""An open document, and how its text relates to its file on disk."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from lsprotocol.types import TextDocumentContentChangeEvent

from review_lsp.core.changes.buffers import Reading, read_as, usual_reading
from review_lsp.core.changes.encodings import UTF8
from review_lsp.core.changes.typed import Typed, TypingLog
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.lsp.client import Client
from review_lsp.lsp.line_index import LineIndex, without_lone_cr
from review_lsp.review.session.file_snapshots import OpenFile
from review_lsp.review.state.editor import Buffer

_ECHO = 3  # seconds for an edit to come back as a change
_SAVING = 1  # seconds between the last change and `didSave`, if the editor wrote the file before it sent either


@dataclass(frozen=True, eq=False)
class DocumentState:
    uri: str
    version: int | None
    index: LineIndex
    file: OpenFile
    is_behind: bool  # the file was written since the editor read it

    @property
    def data(self) -> bytes:
        return self.file.buffer.data if self.file.buffer else text_of(self.file.disk)

    @property
    def is_unsaved(self) -> bool:
        return bool(self.file.buffer and self.file.buffer.unsaved)


class Document:
    """It changes on the event loop only. Other threads may read its `state`, which is replaced whole."""

    def __init__(self, client: Client, uri: str, read: Callable[[], Version | None], text: str, version: int | None):
        self._client = client
        self._uri = uri
        self._read = read
        self._changed = asyncio.Event()
        self._version = version
        self._receive(text)
        self._text = self._sent.text  # ahead of that, while an edit of ours has not come back
        self._reading = usual_reading(text_of(read()))
        self._clean: bytes | None = None  # the text when it last was the file's
        self._typing: TypingLog | None = None
        self.state = self._compare_with_disk(fresh=True)
        self._loaded = text_of(self.state.file.disk)  # the file as it was last loaded or saved
        self._matched_at: float | None = None  # when the last change made the text that of a newly written file

    def change(self, changes: Sequence[TextDocumentContentChangeEvent], version: int | None) -> None:
        self._settle_reload()
        reading = self._reading
        for change in changes:
            self._receive(self._sent.changed(change, self._verbatim))
        self._text, self._version = self._sent.text, version
        self.state = self._compare_with_disk()
        has_matched = self._reading is not reading and not (self.state.is_unsaved or self.state.is_behind)
        self._matched_at = time.monotonic() if has_matched else None
        self._changed.set()

    def saved(self) -> bytes:
        """Returns the file's text before the edits that were saved."""
        was_reloaded = self._matched_at is not None and time.monotonic() - self._matched_at > _SAVING
        before = self.state.data if was_reloaded else self._loaded
        self.state = self._compare_with_disk(fresh=True)
        if self.state.is_behind:  # something else wrote the file right after the save
            self._clean = self._text.encode(errors="replace")
            self.state = self._compare_with_disk()
        self._loaded, self._matched_at = self.state.data, None
        return before

    def attest(self, since: int, version: int) -> None:
        """The changes between these versions were typed by the person."""
        if self._typing:
            before = self._typing.typed
            self._typing.attest(since, version)
            if self._typing.typed != before:
                self.state = self._compare_with_disk()

    def take_typed(self) -> Typed | None:
        """Call it after a save."""
        return self._typing.save() if self._typing else None

    def refresh(self) -> None:
        """Look at the disk again."""
        if self._read() != self.state.file.disk:
            self.state = self._compare_with_disk()

    async def apply(self, before: bytes, after: bytes) -> None:
        """Have the editor change the buffer, and wait until it has."""
        buffer, sent = self.state.file.buffer, self._sent
        wanted = _editor_text(self._client, self._reading, self._text.encode(errors="replace"), after)
        if not (buffer and buffer.data == before and wanted is not None):
            raise StaleHunk(_("The buffer changed just now."), hint=_("Look at it again."))
        version = self._version if self._text == sent.text else None
        refused = ReviewError(_("The editor did not make the edit."), hint=_("Look at it again."))
        if not await self._client.edit(self._uri, version, self.state.index.edits_to(wanted)):
            raise refused
        if self._client.skips_edits_silently:
            await self._wait_for_text(wanted)
            if self._text != wanted and self._sent is not sent:
                raise refused
        if self._sent is sent:
            self._settle_reload()
            self._text = wanted
            self.state = self._compare_with_disk()

    def _receive(self, text: str) -> None:
        """Keep the text that the next change counts in."""
        self._verbatim = text
        self._sent = LineIndex(without_lone_cr(text) if self._client.breaks_at_cr else text, self._client.encoding)

    def _typed(self, held: bytes) -> tuple[Typed, ...]:
        if not self._client.plugin.attests:
            return ()
        self._typing = self._typing or TypingLog(self._version, held)
        self._typing.observe(self._version, held)
        return self._typing.typed

    def _settle_reload(self) -> None:
        """Call it before the text changes. If that came to match the file with no save, it was reloaded."""
        if self._matched_at is not None:
            self._loaded, self._matched_at = self.state.data, None

    async def _wait_for_text(self, wanted: str) -> None:
        """Several edits may come back as several changes."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_ECHO):
                while self._text != wanted:
                    self._changed.clear()
                    await self._changed.wait()

    def _compare_with_disk(self, *, fresh: bool = False) -> DocumentState:
        disk, text = self._read(), self._text.encode(errors="replace")
        data, is_converted = text_of(disk), bool(disk and disk.encoding != UTF8)
        if fresh or data != self._reading.data:
            # After a save or a reload the buffer is the file again, or was until the next keystroke.
            reading = read_as(text, data, fresh=fresh, is_converted=is_converted) or (
                self._clean and read_as(self._clean, data)
            )
            if reading:
                self._reading, self._clean = reading, reading.text
        elif text == self._reading.text:
            self._clean = text
        reading, index = self._reading, self._sent
        if (breaks := reading.breaks(text)) or self._text is not index.text:
            index = LineIndex(self._text, self._client.encoding, breaks)
        if disk and not disk.is_text:
            return DocumentState(self._uri, self._version, index, OpenFile(None, disk), is_behind=False)
        editor_text = partial(_editor_text, self._client, reading, text)
        is_unsaved = text != self._clean
        takes_edits = is_unsaved or not self._client.plugin.reloads
        held = reading.bytes_of(text)
        buffer = Buffer(held, is_unsaved, lambda new: takes_edits and editor_text(new) is not None, self._typed(held))
        return DocumentState(self._uri, self._version, index, OpenFile(buffer, disk), is_behind=data != reading.data)


def _editor_text(client: Client, reading: Reading, now: bytes, data: bytes) -> str | None:
    """The text that the editor would save as exactly `data`, if there is one and we can put it in the buffer."""
    text = reading.text_for(data, now, tidies=client.tidies)
    return text.decode() if text is not None and client.applies_edits else None
