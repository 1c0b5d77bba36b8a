"""Telling what the person typed from what else changed a buffer. Only what a plugin attests counts as typed."""

from collections import deque
from typing import NamedTuple

from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import FILE, Version, with_buffer

_REMEMBERED = 16  # changes that may still be attested


class Typed(NamedTuple):
    """Two texts that differ by the person's typing alone."""

    without: bytes
    text: bytes


class _Change(NamedTuple):
    versions: tuple[int, int] | None  # the document's, before and after; None if the editor did not send the change
    before: bytes
    after: bytes
    untyped: bytes | None  # as it was before the change


class TypingLog:
    """Follows one buffer."""

    def __init__(self, version: int | None, text: bytes) -> None:
        self._version, self._text = version, text
        self._untyped: bytes | None = None  # the text without what was typed since the last save
        self._saved: Typed | None = None  # kept, since the store has it only a moment after the save
        self._attested = 0, -1
        self._changes: deque[_Change] = deque(maxlen=_REMEMBERED)

    @property
    def typed(self) -> tuple[Typed, ...]:
        """Oldest first."""
        unsaved = None if self._untyped is None else Typed(self._untyped, self._text)
        return tuple(filter(None, (self._saved, unsaved)))

    def observe(self, version: int | None, text: bytes) -> None:
        if text != self._text:
            is_sent = self._version is not None and version is not None and self._version < version
            versions = (self._version or 0, version or 0) if is_sent else None
            self._follow(_Change(versions, self._text, text, self._untyped))
        self._version, self._text = version, text

    def attest(self, since: int, version: int) -> None:
        """Every change after the version `since`, up to `version`, was typed. They may not have come yet."""
        self._attested = since, version
        changes = list(self._changes)
        first = next((number for number, change in enumerate(changes) if self._is_attested(change)), None)
        if first is not None:
            self._changes, self._untyped = deque(changes[:first], _REMEMBERED), changes[first].untyped
            for change in changes[first:]:
                self._follow(change._replace(untyped=self._untyped))

    def save(self) -> Typed | None:
        """What was typed since the last save."""
        self._saved = None if self._untyped is None else Typed(self._untyped, self._text)
        self._untyped = None
        self._changes.clear()
        return self._saved

    def _is_attested(self, change: _Change) -> bool:
        return (
            change.versions is not None
            and self._attested[0] <= change.versions[0]
            and change.versions[1] <= self._attested[1]
        )

    def _follow(self, change: _Change) -> None:
        self._changes.append(change)
        if self._is_attested(change):
            self._untyped = change.before if self._untyped is None else self._untyped
            return
        self._saved = None  # this may be a reload, after a checkout
        if self._untyped is not None:
            # Typed lines that this change touches are in doubt from now on.
            merged = carry(Version(FILE, change.before), Version(FILE, self._untyped), Version(FILE, change.after))
            self._untyped = merged.version.data if merged.version else None


def with_typed(baseline: Version | None, typed: Typed) -> Version | None:
    """The baseline with the typing in it, except where that touches an unreviewed hunk."""
    if baseline is None:
        return Version(FILE, typed.text) if typed.text and not typed.without else None
    if not baseline.is_text:
        return baseline
    return carry(with_buffer(baseline, typed.without), with_buffer(baseline, typed.text), baseline).version
