"""What the use cases know of the editor that calls them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from review_lsp.core.changes.typed import Typed
from review_lsp.store import editors
from review_lsp.store.database import Store


class Buffer(NamedTuple):
    data: bytes  # the text that the file would hold: see Version.text
    unsaved: bool
    can_hold: Callable[[bytes], bool]  # whether the editor, given that as text, would save exactly those bytes
    typed: tuple[Typed, ...] = ()  # what the person typed, which counts as accepted


class Editor:
    """One worktree's open buffers."""

    def __init__(self, apply: Callable[[str, bytes, bytes], None], settings: Mapping[str, Any]) -> None:
        """`apply(path, before, after)` edits a buffer and waits for it, or raises a ReviewError."""
        self.apply = apply
        self.settings = settings
        self.buffers: dict[str, Buffer] = {}
        self._presence: editors.Presence | None = None
        self._announced: set[str] = set()

    @property
    def name(self) -> str:
        return self._presence.name if self._presence else ""

    def unsaved(self) -> dict[str, bytes]:
        return {path: buffer.data for path, buffer in list(self.buffers.items()) if buffer.unsaved}

    def announce(self, store: Store, worktree: str) -> None:
        """Tell other processes which buffers are unsaved. It writes only when that has changed."""
        unsaved = set(self.unsaved())
        if self._presence and self._presence.store is not store:
            self._presence, self._announced = None, set()
        for path in unsaved ^ self._announced:
            self._presence = self._presence or editors.Presence(store, worktree)
            self._presence.set_unsaved(path, path in unsaved)
        self._announced = unsaved

    def close(self) -> None:
        if self._presence:
            self._presence.close()
