"""What pages have drawn. A page names its sights in each request, so that it acts on nothing else."""

from collections.abc import Iterable, Sequence
from threading import Lock

from review_lsp.core.changes.hunks import FileChange, hunk_id
from review_lsp.core.changes.shown import Shown
from review_lsp.core.errors import StaleHunk
from review_lsp.core.language import _

MOST_BYTES = 256 * 2**20


class Sights:
    """The longest unused are forgotten, and then count as not seen."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Sequence[FileChange], int]] = {}
        self._bytes = 0
        self._lock = Lock()

    def keep(self, *changes: FileChange) -> str:
        versions = [version for change in changes for version in (change.old, change.new)]
        hunks = [(change.path, [hunk.id for hunk in change.hunks]) for change in changes]
        key = hunk_id(repr((hunks, [version and version.key for version in versions])))
        size = 1000 + sum(len(version.data) for version in versions if version)
        with self._lock:
            self._bytes += 0 if self._kept.pop(key, None) else size
            self._kept[key] = changes, size
            while self._bytes > MOST_BYTES and len(self._kept) > 1:
                self._bytes -= self._kept.pop(next(iter(self._kept)))[1]
        return key

    def file(self, key: str) -> FileChange:
        for change in self._changes(key):
            return change
        raise StaleHunk(_("The page no longer knows what it showed of this file."), hint=_("Reload the page."))

    def shown(self, keys: Iterable[str]) -> Shown:
        shown = Shown()
        shown.see_listing(change for key in keys for change in self._changes(key))
        return shown

    def _changes(self, key: str) -> Sequence[FileChange]:
        with self._lock:
            return self._kept.get(key, ((), 0))[0]
