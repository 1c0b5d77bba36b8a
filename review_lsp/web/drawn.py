"""The files as pages drew them. A page names one in its requests, so that it acts on nothing else."""

from collections.abc import Sequence
from typing import TypeVar

from review_lsp.core.changes.hunks import FileChange, hunk_id
from review_lsp.core.errors import StaleHunk
from review_lsp.core.language import _
from review_lsp.core.lru import LruCache

MOST_BYTES = 256 * 2**20
MOST_LISTED = 50_000  # files, in all listings together
_ENTRY = 1000  # bytes for a file, besides its texts

T = TypeVar("T")


class DrawnFiles:
    """Past the limits, the oldest are forgotten."""

    def __init__(self) -> None:
        self._files = LruCache[str, FileChange](MOST_BYTES)
        self._listings = LruCache[str, Sequence[FileChange]](MOST_LISTED * _ENTRY)

    def keep(self, change: FileChange) -> str:
        key = _key_of(change)
        self._files.put(key, change, _ENTRY + sum(version.size for version in (change.old, change.new) if version))
        return key

    def find(self, key: str) -> FileChange:
        return _known(self._files.get(key))

    def keep_listing(self, changes: Sequence[FileChange]) -> str:
        key = hunk_id(" ".join(map(_key_of, changes)))
        self._listings.put(key, changes, _ENTRY * min(len(changes), MOST_LISTED // 2))
        return key

    def find_listing(self, key: str) -> Sequence[FileChange]:
        return _known(self._listings.get(key))


def _key_of(change: FileChange) -> str:
    hunks = [(hunk.id, hunk.accepted) for hunk in change.hunks]
    return hunk_id(repr((change.path, hunks, [version and version.key for version in (change.old, change.new)])))


def _known(drawn: T | None) -> T:
    if drawn is None:
        raise StaleHunk(_("The page no longer knows what it showed of this file."), hint=_("Reload the page."))
    return drawn
