"""File URIs, and the worktrees that they lie in."""

import os
import re
from urllib.parse import quote

from pygls.uris import from_fs_path, to_fs_path

from review_lsp.core.paths import encode_path
from review_lsp.git import named_worktree


def file_of(uri: str) -> str | None:
    """None for a URI of another scheme."""
    file = to_fs_path(re.sub(r"(?i)^file://localhost/", "file:///", uri)) if uri.startswith("file:") else None
    return os.path.normpath(file) if file and "\0" not in file else None


def uri_of(file: str) -> str:
    return from_fs_path(file) or ""


def join_uri(folder: str, path: str) -> str:
    return f"{folder}/{quote(encode_path(path))}" if path else folder


def root_of(file: str) -> str | None:
    """The nearest folder with a `.git`, spelled as in `file` unless a link leads into it. It asks no git."""
    real = _real_root(file if os.path.isdir(file) else os.path.dirname(file))
    if real is None:  # a link in a worktree is reviewed there, but one from outside stands for its target
        return _real_root(os.path.dirname(os.path.realpath(file))) if os.path.islink(file) else None
    while os.path.realpath(file) != real:
        file, name = os.path.split(file)
        if not name:
            return real
    return file


def _real_root(folder: str) -> str | None:
    real, named = os.path.realpath(folder), named_worktree.root()
    while real != named and not any(os.path.isfile(os.path.join(real, name)) for name in (".git/HEAD", ".git")):
        real, name = os.path.split(real)
        if name in ("", ".git"):
            return None
    return real


def roots_under(folder: str, depth: int = 2) -> list[str]:
    """The worktree that holds `folder` or, if there is none, those just below it."""
    if root := root_of(folder):
        return [root]
    try:
        with os.scandir(folder) as entries:
            below = sorted(e.path for e in entries if e.is_dir(follow_symlinks=False) and not e.name.startswith("."))
    except OSError:
        return []
    return [root for each in below if depth for root in roots_under(each, depth - 1)]
