"""The files as pages drew them. A page names one in its requests, so that it acts on nothing else."""

from threading import Lock

from review_lsp.core.changes.hunks import FileChange, hunk_id
from review_lsp.core.errors import StaleHunk
from review_lsp.core.language import _

MOST_BYTES = 256 * 2**20


class DrawnFiles:
    """Past the limit, the oldest are forgotten."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[FileChange, int]] = {}
        self._bytes = 0
        self._lock = Lock()

    def keep(self, change: FileChange) -> str:
        versions = (change.old, change.new)
        key = hunk_id(repr((change.path, [hunk.id for hunk in change.hunks], [each and each.key for each in versions])))
        size = 1000 + sum(len(version.data) for version in versions if version)
        with self._lock:
            if not self._kept.pop(key, None):
                self._bytes += size
            self._kept[key] = change, size
            while self._bytes > MOST_BYTES and len(self._kept) > 1:
                self._bytes -= self._kept.pop(next(iter(self._kept)))[1]
        return key

    def find(self, key: str) -> FileChange:
        with self._lock:
            if key in self._kept:
                return self._kept[key][0]
        raise StaleHunk(_("The page no longer knows what it showed of this file."), hint=_("Reload the page."))
