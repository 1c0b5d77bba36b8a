"""Where a repository's store lies."""

import os

from review_lsp.core.text import digest

STORE_FILE = "store.sqlite3"


def state_folder(common_dir: str) -> str:
    if chosen := os.environ.get("REVIEW_LSP_STATE_DIR"):
        return os.path.join(os.path.abspath(chosen), digest(os.fsencode(common_dir))[:16])  # repositories may share it
    return os.path.join(common_dir, "review-lsp")


def store_exists(common_dir: str) -> bool:
    return os.path.exists(os.path.join(state_folder(common_dir), STORE_FILE))
