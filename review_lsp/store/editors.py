"""Which files have unsaved edits in which editor, so that no other process writes under them."""

import os
from contextlib import suppress

from review_lsp.store.database import Store


class Presence:
    """One running editor. It holds a lock for as long as it lives, so a crash leaves no claim behind."""

    def __init__(self, store: Store, worktree: str) -> None:
        self.store = store
        self.worktree = worktree
        self.name = f"editor-{os.urandom(6).hex()}"
        self._lock = store.lock(self.name)
        self._lock.acquire()

    def set_unsaved(self, path: str, unsaved: bool) -> None:
        sql = (
            "INSERT OR IGNORE INTO unsaved VALUES (?, ?, ?)"
            if unsaved
            else "DELETE FROM unsaved WHERE editor = ? AND worktree = ? AND path = ?"
        )
        with self.store.transaction(durable=False):
            self.store.rows(sql, self.name, self.worktree, path)

    def close(self) -> None:
        self._lock.release()
        _forget(self.store, self.name)


def unsaved(store: Store, worktree: str, *, but: str = "") -> set[str]:
    rows = store.rows("SELECT editor, path FROM unsaved WHERE worktree = ? AND editor != ?", worktree, but)
    dead = {editor for editor in {editor for editor, _path in rows} if not store.is_locked(editor)}
    for editor in dead:
        _forget(store, editor)
    return {path for editor, path in rows if editor not in dead}


def _forget(store: Store, editor: str) -> None:
    store.rows("DELETE FROM unsaved WHERE editor = ?", editor)
    with suppress(FileNotFoundError):
        os.unlink(store.lock(editor).lock_file)
