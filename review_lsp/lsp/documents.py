"""An open document, and how it stands to its file."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from review_lsp.core.changes.buffers import read_as, usual_reading
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.lsp.client import Client
from review_lsp.lsp.pages import Page
from review_lsp.lsp.wire import Change
from review_lsp.review.state.editor import Buffer

_ECHO = 3  # seconds for an edit to come back as a change


class Snapshot(NamedTuple):
    version: int | None
    page: Page
    buffer: Buffer | None  # None: the file is not text to git, or too large, so the disk's version stands
    disk: Version | None
    outrun: bool  # the file was written since the editor read it


class Document:
    """Safe to use from any thread."""

    def __init__(self, client: Client, uri: str, read: Callable[[], Version | None], text: str, version: int | None):
        self.uri = uri
        self._client = client
        self._read = read
        self._changed = threading.Condition()
        self._version = version
        self._sent = Page(text, client.encoding)  # the text that the next change counts in
        self._text = text  # ahead of that, while an edit of ours has not come back
        self._reading = usual_reading(text_of(read()))
        self._clean: bytes | None = None  # the text when it last was the file's
        self.snapshot = self._look(fresh=True)

    @property
    def is_unsaved(self) -> bool:
        return bool((buffer := self.snapshot.buffer) and buffer.unsaved)

    def change(self, changes: Sequence[Change], version: int | None) -> None:
        with self._changed:
            for change in changes:
                self._sent = Page(self._sent.changed(change), self._client.encoding)
            self._text, self._version = self._sent.text, version
            self.snapshot = self._look()
            self._changed.notify_all()

    def saved(self) -> None:
        with self._changed:
            self.snapshot = self._look(fresh=True)
            if self.snapshot.outrun:  # by another writer, at once
                self._clean = self._text.encode(errors="replace")
                self.snapshot = self._look()

    def refresh(self) -> None:
        """Look at the disk again."""
        with self._changed:
            if self._read() != self.snapshot.disk:
                self.snapshot = self._look()

    def apply(self, before: bytes, after: bytes) -> None:
        """Have the editor change the buffer, and wait until it has."""
        with self._changed:
            seen, text = self.snapshot, self._text
            wanted = self._text_for(after)
            if not (seen.buffer and seen.buffer.data == before and wanted is not None):
                raise StaleHunk(_("The buffer changed just now."), hint=_("Look at it again."))
            sent, version = self._sent, self._version if text == self._sent.text else None
        refused = ReviewError(_("The editor did not make the edit."), hint=_("Look at it again."))
        if not self._client.edit(self.uri, version, seen.page.edits_to(wanted)):
            raise refused
        with self._changed:
            # Several edits may come back as several changes.
            made = not self._client.skips_edits_silently or self._changed.wait_for(lambda: self._text == wanted, _ECHO)
            if not made and self._sent is not sent:
                raise refused
            if self._sent is sent:
                self._text = wanted
                self.snapshot = self._look()

    def _text_for(self, data: bytes) -> str | None:
        text = self._reading.text_for(data, self._text.encode(errors="replace"), tidies=self._client.tidies)
        return text.decode() if text is not None and self._client.applies_edits else None

    def _look(self, *, fresh: bool = False) -> Snapshot:
        disk, text = self._read(), self._text.encode(errors="replace")
        data = text_of(disk)
        if fresh or data != self._reading.data:
            # After a save or a reload the buffer is the file again, or was until the next keystroke.
            reading = read_as(text, data, fresh=fresh) or (self._clean and read_as(self._clean, data))
            if reading:
                self._reading, self._clean = reading, reading.text
        elif text == self._reading.text:
            self._clean = text
        breaks = self._reading.breaks(text)
        page = self._sent if self._text is self._sent.text and not breaks else None
        page = page or Page(self._text, self._client.encoding, breaks)
        if disk and not disk.is_text:
            return Snapshot(self._version, page, None, disk, False)
        buffer = Buffer(self._reading.bytes_of(text), text != self._clean, lambda new: self._text_for(new) is not None)
        return Snapshot(self._version, page, buffer, disk, data != self._reading.data)
