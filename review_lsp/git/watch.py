"""Noticing writes to a worktree and to git's state, without watching what git ignores."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from review_lsp.core.paths import decode_path, encode_path, parents
from review_lsp.git import notices
from review_lsp.git.files import SCRATCH
from review_lsp.git.history import OPERATIONS
from review_lsp.git.repository import Repository

_OWN = ("HEAD", "index", "config.worktree", "reftable/tables.list", "info/sparse-checkout", *OPERATIONS)
_SHARED = ("config", "packed-refs", "shallow", "reftable/tables.list", "info/exclude", "info/attributes")


class Writes(NamedTuple):
    paths: set[str]  # files and folders of the worktree
    git: bool  # refs, or the rules for what is ignored and how files are checked out; or notices were lost
    names: set[str]  # the full name of all that was written


def state_files(repository: Repository) -> list[str]:
    """The files of which one changes whenever HEAD, its commit, the index or git's settings do."""
    branch = []
    with suppress(OSError), open(os.path.join(repository.git_dir, "HEAD"), "rb") as file:
        branch = [os.fsdecode(file.read().removeprefix(b"ref: ").strip())]
    own = [os.path.join(repository.git_dir, name) for name in _OWN]
    return own + [os.path.join(repository.common_dir, name) for name in (*_SHARED, *branch)]


def marks(files: Sequence[str]) -> list[tuple[int, int, int] | None]:
    """Differs once one of `files` was written."""
    found: list[tuple[int, int, int] | None] = []
    for file in files:
        try:
            status = os.stat(file)
            found.append((status.st_ino, status.st_size, status.st_mtime_ns))
        except OSError:
            found.append(None)
    return found


class Watch:
    """`wait` may run beside the other methods, which must not run beside each other."""

    def __init__(self, repository: Repository, others: Sequence[str]) -> None:
        """`others` are further folders to watch."""
        self._repository = repository
        self._root = os.path.join(repository.root, "")
        self._refs = os.path.join(repository.common_dir, "refs", "")
        self._git_folders = tuple(os.path.join(folder, "") for folder in (repository.git_dir, repository.common_dir))
        self._nested: set[str] = set()  # repositories of their own
        self._forced: set[str] = set()  # tracked although ignored, and the folders above them
        self._notices = notices.listen([repository.root, repository.common_dir, *others])
        self.prompt = self._notices.prompt
        self.wait = self._notices.wait
        self.close = self._notices.close
        self._others = [*others, *{os.path.dirname(file) for file in state_files(repository)}]
        self._add_all()

    def take(self) -> Writes:
        written = self._notices.take()
        if lost := notices.LOST in written or self._blind:
            self._add_all()
        outside = {name for name in written if name.startswith(self._git_folders) or not name.startswith(self._root)}
        refs = [name for name in outside if name.startswith(self._refs) and not name.endswith(".lock")]
        for name in refs:
            self._add_refs(name)
        if os.path.join(self._repository.git_dir, "index") in outside:
            self._add_forced()
        paths = {self._path(name) for name in written - outside if not name.endswith(SCRATCH)} - {".git"}
        self._nested.update(path.partition("/.git/")[0] for path in (path + "/" for path in paths) if "/.git/" in path)
        paths = {path for path in paths if "/.git/" not in path}
        paths -= self._ignored(paths)
        rules = {path for path in paths if path.rpartition("/")[2] in (".gitignore", ".gitattributes")}
        folders = [path for path in paths if self._is_folder(path)]
        folders += [path.rpartition("/")[0] for path in rules if path.endswith(".gitignore")]
        if os.path.join(self._repository.common_dir, "info", "exclude") in outside:
            folders.append("")
        self._add_trees(folders)
        return Writes({self._outermost(path) for path in paths}, lost or bool(refs or rules), written)

    def _add_all(self) -> None:
        self._blind, self._forced = True, set()  # git may fail half-way, as while a clone is being made
        for folder in (self._repository.root, *self._others):
            self._notices.add(folder)
        self._add_refs(self._refs)
        self._add_forced()
        self._add_trees([""])
        self._blind = False

    def _add_refs(self, top: str) -> None:
        for folder, _folders, _files in os.walk(top):
            self._notices.add(os.path.normpath(folder))

    def _add_forced(self) -> None:
        listed = self._repository.run("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        files = [decode_path(raw) for raw in listed.split(b"\0") if raw]
        folders = {folder for path in files for folder in parents(path)}
        for folder in folders - self._forced:
            self._notices.add(self._repository.absolute(folder))
        self._forced = {*files, *folders}

    def _add_trees(self, level: list[str]) -> None:
        """A level at a time, so that git is asked once for each and an ignored folder is never entered."""
        while level and self._notices.by_folder:
            below: set[str] = set()
            for folder in level:
                full = os.path.normpath(self._repository.absolute(folder))
                self._notices.add(full)  # before listing it, so that nothing can come between
                with suppress(OSError), os.scandir(full) as entries:
                    for entry in entries:
                        if entry.name == ".git":
                            self._nested.add(folder)
                        elif entry.is_dir(follow_symlinks=False):
                            below.add(self._path(entry.path))
            level = list(below - self._ignored(below))

    def _ignored(self, paths: Collection[str]) -> set[str]:
        if not paths:
            return set()
        listed = self._repository.run(
            *("check-ignore", "-z", "--no-index", "--stdin"),
            stdin=b"".join(b"./%b\0" % encode_path(path) for path in paths),
            ok=(0, 1, 128),  # it gives up at a path behind a link; the rest then count as not ignored
            env={"GIT_LITERAL_PATHSPECS": "0"},
        )
        return {decode_path(raw[2:]) for raw in listed.split(b"\0") if raw} - self._forced

    def _path(self, name: str) -> str:
        return decode_path(os.fsencode(name[len(self._root) :].replace(os.sep, "/")))

    def _is_folder(self, path: str) -> bool:
        full = self._repository.absolute(path)
        return os.path.isdir(full) and not os.path.islink(full)

    def _outermost(self, path: str) -> str:
        """A write inside a nested repository is a change to that repository."""
        return min((folder for folder in parents(path) if folder in self._nested), key=len, default=path)
