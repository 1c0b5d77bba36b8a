"""The worktree's lock, which verdicts and the moving of the base share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.git.repository import Repository
from review_lsp.store.database import Store

_held: set[tuple[int, str]] = set()  # which thread holds which worktree's lock


@contextmanager
def worktree_lock(store: Store, repository: Repository) -> Iterator[None]:
    """A thread that holds the lock may take it again, as when a verdict reopens its review."""
    holder = threading.get_ident(), repository.git_dir
    if holder in _held:
        yield
        return
    lock = store.lock(f"worktree-{digest(repository.name.encode())[:16]}")
    try:
        lock.acquire(poll_interval=0.005)
    except TimeoutError:
        raise ReviewError(
            _("Another process is changing this worktree."), hint=_("Try again when it is done.")
        ) from None
    _held.add(holder)
    try:
        yield
    finally:
        _held.remove(holder)
        lock.release()
