"""Committing through `git commit`, so that the user's hooks and signing work."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from copy import copy

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.secrets import mask
from review_lsp.git import history, index, trees
from review_lsp.git.repository import Repository
from review_lsp.git.trees import TreeEntry

_OUTPUT_SHOWN = 4000  # characters, from the end
# Hooks expect git as the user has it.
FOR_HOOKS = {"GIT_LITERAL_PATHSPECS": "0", "GIT_OPTIONAL_LOCKS": "1"}


def commit_entries(repository: Repository, entries: Mapping[str, TreeEntry | None], message: str) -> list[str]:
    """Commit a copy of the index that has these entries. Returns the files that a hook changed in the commit."""
    with tempfile.TemporaryDirectory(prefix="review-lsp-", dir=repository.git_dir) as folder:
        aside = copy(repository)
        aside.index_file = os.path.join(folder, "index")
        with suppress(FileNotFoundError):  # there is none before the first `git add`
            shutil.copy2(repository.index_file, aside.index_file)
        index.stage(aside, entries)
        planned = aside.text("write-tree")
        process = aside.start("commit", "--quiet", "--file=-", feed=True, env=FOR_HOOKS, allow_unsafe_options=True)
        output = b"".join(process.child.communicate(message.encode(errors="replace")))
    if process.child.returncode:
        said = mask(output.decode(errors="replace").strip())[-_OUTPUT_SHOWN:]
        raise ReviewError(_("git did not commit, and the index is as it was."), hint=said or _("A hook failed."))
    return sorted(trees.survey(repository, planned, history.require_commit(repository, "HEAD")).differing)
