"""Files that no review shows, but that can run code or hold secrets: git's hooks and settings, and ignored secrets."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from hashlib import file_digest

from review_lsp.core.paths import decode_path
from review_lsp.core.secrets import is_secret_file
from review_lsp.git import trees
from review_lsp.git.repository import Repository

_GIT_FILES = ("config", "info/attributes", "info/exclude")


def fingerprints(repository: Repository, ignored: Iterable[str]) -> dict[str, str]:
    """Each such file's mode and digest, by its path from the worktree's root."""
    chosen_hooks = repository.text("rev-parse", "--path-format=absolute", "--git-path", "hooks")  # core.hooksPath
    files = [os.path.join(repository.common_dir, name) for name in _GIT_FILES]
    files.append(os.path.join(repository.git_dir, "config.worktree"))
    for hooks in {chosen_hooks, os.path.join(repository.common_dir, "hooks")}:
        files += _files_in(hooks)
    for full in map(repository.absolute, ignored):
        files += [file for file in (full, *_files_in(full)) if is_secret_file(_name(repository, file))]
    return {_name(repository, file): _fingerprint(file) for file in files if os.path.isfile(file)}


def changed_since(repository: Repository, before: Mapping[str, str]) -> tuple[str, ...]:
    # A file counts as changed by its content, not by whether git still ignores it.
    now = fingerprints(repository, trees.ignored(repository))
    now |= {path: _fingerprint(os.path.join(repository.root, path)) for path in before.keys() - now.keys()}
    return tuple(sorted(path for path, fingerprint in now.items() if fingerprint != before.get(path)))


def _files_in(folder: str) -> Iterator[str]:
    with suppress(OSError):
        yield from (os.path.join(folder, name) for name in os.listdir(folder))


def _name(repository: Repository, file: str) -> str:
    """Valid text, so that a batch's record can hold it."""
    name = decode_path(os.fsencode(file)).replace(os.sep, "/")
    return name.removeprefix(repository.root.replace(os.sep, "/") + "/")


def _fingerprint(file: str) -> str:
    if not os.path.isfile(file):
        return "missing"
    try:
        with open(file, "rb") as opened:
            return f"{os.fstat(opened.fileno()).st_mode:o} {file_digest(opened, 'sha256').hexdigest()}"
    except OSError:
        return "unreadable"
