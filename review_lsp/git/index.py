"""Writing git's index."""

import time
from collections.abc import Collection, Mapping, Sequence

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import encode_path, parents
from review_lsp.git import trees
from review_lsp.git.history import empty_tree
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.git.trees import TreeEntry
from review_lsp.git.writing import in_the_way

LOCK_WAIT = 3  # seconds; an editor's `git status` takes the index's lock for a moment, most of all after a commit


def require_room(repository: Repository, coming: Collection[str], going: Collection[str]) -> None:
    """Where a file took a folder's place or the reverse, git would drop the entries in the way without a word."""
    if not coming:
        return
    held = set(trees.every_path(repository, trees.INDEX)).difference(going)
    folders = {folder for path in held for folder in parents(path)}
    for path in coming:
        if other := path + "/" if path in folders else next(filter(held.__contains__, parents(path)), ""):
            raise in_the_way(path, other)


def drop_intents(repository: Repository, head: str, paths: Sequence[str]) -> None:
    """Take back `git add --intent-to-add` for these files."""
    if paths:
        stage(repository, dict.fromkeys(trees.intents(repository, head, paths).intersection(paths)))


def stage(repository: Repository, entries: Mapping[str, TreeEntry | None]) -> None:
    """Set or remove entries, all at once."""
    if not entries:
        return
    removal = TreeEntry(0, empty_tree(repository)) if None in entries.values() else TreeEntry(0, "")
    rows = sorted((entry or removal, encode_path(path)) for path, entry in entries.items())
    lines = b"".join(b"%o %b\t%b\0" % (mode, oid.encode(), path) for (mode, oid), path in rows)
    deadline = time.monotonic() + LOCK_WAIT
    while time.monotonic() < deadline:
        try:
            repository.run("update-index", "-z", "--index-info", stdin=lines)
            return
        except GitFailed as failure:
            if "index.lock" not in failure.cause:
                raise
            time.sleep(0.05)
    raise ReviewError(
        _("Another git process has locked the index, where this change is staged."),
        hint=_("Try again when it is done."),
    )
