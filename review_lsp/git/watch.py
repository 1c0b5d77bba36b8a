"""Noticing writes to a worktree and to git's state, without watching what git ignores."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from review_lsp.core.paths import decode_path, parents
from review_lsp.git import ignores, jj, notices
from review_lsp.git.files import SCRATCH
from review_lsp.git.history import OPERATIONS
from review_lsp.git.ignores import IGNORE_FILE
from review_lsp.git.repository import Repository

_OWN = ("HEAD", "index", "config.worktree", "reftable/tables.list", "info/sparse-checkout", *OPERATIONS)
_SHARED = ("config", "worktrees", "packed-refs", "shallow", "reftable/tables.list", "info/attributes")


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
    shared = [os.path.join(repository.common_dir, name) for name in (*_SHARED, *branch)]
    if jj.is_used(repository):
        own.append(jj.state_file(repository))
    return [*own, *shared, *ignores.outside_files(repository).values()]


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
        self._accepted: list[str] | None = None
        self._notices = notices.listen([repository.root, repository.common_dir, *others])
        self.prompt = self._notices.prompt
        self.wait = self._notices.wait
        self.close = self._notices.close
        self._others = [*others, *{os.path.dirname(file) for file in state_files(repository)}]
        self._outside_rules: object = None
        self._outside_rules_changed()
        self._add_all()

    def take(self) -> Writes:
        written = self._notices.take()
        if lost := notices.LOST in written or self._incomplete:
            self._add_all()
        outside = {name for name in written if name.startswith(self._git_folders) or not name.startswith(self._root)}
        refs = [name for name in outside if name.startswith(self._refs) and not name.endswith(".lock")]
        for name in refs:
            self._add_refs(name)
        paths = {self._path(name) for name in written - outside if not name.endswith(SCRATCH)} - {".git"}
        self._nested.update(path.partition("/.git/")[0] for path in (path + "/" for path in paths) if "/.git/" in path)
        paths = {path for path in paths if "/.git/" not in path}
        rules = {path for path in paths if path.rpartition("/")[2] in (IGNORE_FILE, ".gitattributes")}
        # Git obeys a file of rules even if it ignores that file, but not inside a folder that it ignores.
        unused = self._ignored({path.rpartition("/")[0] for path in rules} - {""})
        rules = {path for path in rules if path.rpartition("/")[0] not in unused}
        outside_rules = self._outside_rules_changed()
        if rules or outside_rules or os.path.join(self._repository.git_dir, "index") in outside:
            self._add_forced()
        paths -= self._ignored(paths) - rules
        folders = [path for path in paths if self._is_folder(path)]
        folders += [path.rpartition("/")[0] for path in rules if path.endswith(IGNORE_FILE)]
        if outside_rules:
            folders.append("")
        self._add_trees(folders)
        return Writes({self._outermost(path) for path in paths}, lost or outside_rules or bool(refs or rules), written)

    def obey(self, accepted: list[str] | None) -> bool:
        """Leave out only what both git and the `accepted` patterns ignore. True if writes may have been missed."""
        if accepted == self._accepted:
            return False
        self._accepted = accepted
        self._add_trees([""])
        return True

    def _outside_rules_changed(self) -> bool:
        """Also when git's settings have come to name another file."""
        files = list(ignores.outside_files(self._repository).values())
        before, self._outside_rules = self._outside_rules, (files, marks(files))
        if before != self._outside_rules:
            for file in files:
                self._notices.add(os.path.dirname(file))
        return before != self._outside_rules

    def _add_all(self) -> None:
        self._incomplete = True  # until the end: git may fail half-way, as while a clone is being made
        self._forced = set()
        for folder in (self._repository.root, *self._others):
            self._notices.add(folder)
        self._add_refs(self._refs)
        self._add_forced()
        self._add_trees([""])
        self._incomplete = False

    def _add_refs(self, top: str) -> None:
        for folder, _folders, _files in os.walk(top):
            self._notices.add(os.path.normpath(folder))

    def _add_forced(self) -> None:
        only_ignored = ("--ignored", "--exclude-standard") if self._repository.lists_untracked else ()
        listed = self._repository.run("ls-files", "-z", "--cached", *only_ignored)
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
                self._notices.add(full)  # before listing it, so that no new file is missed
                with suppress(OSError), os.scandir(full) as entries:
                    for entry in entries:
                        if entry.name == ".git":
                            self._nested.add(folder)
                        elif entry.is_dir(follow_symlinks=False):
                            below.add(self._path(entry.path))
            level = list(below - self._ignored(below))

    def _ignored(self, paths: Collection[str]) -> set[str]:
        if not self._repository.lists_untracked:
            return set(paths) - self._forced
        found = ignores.ignored(self._repository, paths, tracked_too=True) - self._forced
        if self._accepted is not None:
            found = ignores.ignored_by(self._accepted, found, list(filter(self._is_folder, found)))
        return found

    def _path(self, name: str) -> str:
        return self._repository.path_of(name[len(self._root) :])

    def _is_folder(self, path: str) -> bool:
        full = self._repository.absolute(path)
        return os.path.isdir(full) and not os.path.islink(full)

    def _outermost(self, path: str) -> str:
        """A write inside a nested repository is a change to that repository."""
        return min((folder for folder in parents(path) if folder in self._nested), key=len, default=path)
