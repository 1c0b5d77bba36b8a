"""Writing git's index."""

from collections.abc import Mapping

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import encode_path
from review_lsp.git.history import empty_tree
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.git.trees import Entry


def stage(repository: Repository, entries: Mapping[str, Entry | None]) -> None:
    """Set or remove entries, all at once."""
    if not entries:
        return
    removal = Entry(0, empty_tree(repository)) if None in entries.values() else Entry(0, "")
    rows = sorted((entry or removal, encode_path(path)) for path, entry in entries.items())
    lines = b"".join(b"%o %b\t%b\0" % (mode, oid.encode(), path) for (mode, oid), path in rows)
    try:
        repository.run("update-index", "-z", "--index-info", stdin=lines)
    except GitFailed as failure:
        if "index.lock" not in failure.cause:
            raise
        raise ReviewError(
            _("Another git process has locked the index, where this change is staged."),
            hint=_("Try again when it is done."),
        ) from None
