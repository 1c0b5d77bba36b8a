"""The secret files in a worktree's root. Most are ignored, but their values turn up in code, comments and output."""

import os
from contextlib import suppress

from review_lsp.core.changes.versions import DETAIL_LIMIT, FILE, Version
from review_lsp.core.secrets import SecretFiles, is_secret_file


def read_secret_files(root: str) -> SecretFiles:
    files = []
    for name in sorted(filter(is_secret_file, os.listdir(root) if os.path.isdir(root) else ())):
        if os.path.isfile(path := os.path.join(root, name)):  # not a folder or a pipe
            with suppress(OSError), open(path, "rb") as file:
                files.append((name, Version(FILE, file.read(DETAIL_LIMIT)).text))
    return tuple(files)
