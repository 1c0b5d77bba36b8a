"""Reading the working tree, never through a link."""

import io
import os
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from review_lsp.core.changes.versions import DETAIL_LIMIT, EXECUTABLE, FILE, LINK, SUBMODULE, Version
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.lru import LruCache
from review_lsp.core.pacing import give_way
from review_lsp.core.paths import parents
from review_lsp.core.text import digest
from review_lsp.git.repository import Process, Repository
from review_lsp.git.spellings import Spellings

SCRATCH = ".review-lsp-write"  # beside the file, because a rename cannot cross file systems
SPARE = ".old" + SCRATCH
_EXECUTABLE_BIT = 0 if os.name == "nt" else stat.S_IXUSR  # on Windows, Python makes one up from the extension
_MEMORY_LIMIT = 64 * 2**20  # bytes
_TICK_NS = 2 * 10**7  # file times lag behind the clock
_SETTLED_NS = 2 * 10**9  # file times are coarse: a newer file can change again without its times showing it


class Files:
    """The working tree's files. A file is read again only if it may have changed."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._known = LruCache[str, tuple[tuple[int, ...], Version]](_MEMORY_LIMIT)
        self._spellings = Spellings(repository)

    def read_all(self, paths: Collection[str]) -> dict[str, Version | None]:
        self._spellings.note(paths)
        real_folders: set[str] = set()
        return {path: self.read(path, real_folders) for path in paths}

    def all_exist(self, paths: Collection[str]) -> bool:
        self._spellings.note(paths)
        return all(os.path.isfile(self.repository.absolute(p)) and not self._spellings.true_name(p) for p in paths)

    def read(self, path: str, real_folders: set[str] | None = None) -> Version | None:
        """`real_folders` remembers, over many reads, the folders found not to be links."""
        give_way()
        full = self.repository.absolute(path)
        try:
            status = os.lstat(full)
            if self._behind_link(path, set() if real_folders is None else real_folders):
                return None
            if self._spellings.true_name(path):
                return None
            if stat.S_ISLNK(status.st_mode):
                return Version(LINK, os.fsencode(os.readlink(full)))
            if not stat.S_ISREG(status.st_mode):
                return _nested_repository(full)
            mark = (status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            known = self._known.get(path)
            if known and known[0] == mark:
                return known[1]
            with io.FileIO(full) as file:
                mode = EXECUTABLE if status.st_mode & _EXECUTABLE_BIT else FILE
                small = status.st_size <= DETAIL_LIMIT
                version = Version.of(mode, file.readall()) if small else Version.read(mode, status.st_size, file.read)
        except (FileNotFoundError, NotADirectoryError):
            self._known.discard(path)
            return None
        except OSError as error:
            raise ReviewError(
                _("{path} cannot be read ({cause}).").format(path=path, cause=error.strerror),
                hint=_("Make it readable, or add it to .gitignore."),
            ) from None
        if known and known[1] == version:
            version = known[1]
        settled = time.time_ns() - _changed_at(status) > _SETTLED_NS
        self._known.put(path, (mark if settled else (), version), version.size)
        return version

    def forget(self, paths: Iterable[str] | None = None) -> None:
        for path in dict(self._known.items()) if paths is None else paths:
            self._known.discard(path)

    def written_at(self, path: str) -> int:
        """In nanoseconds. For a file that is gone: when the nearest folder above it last changed."""
        for name in (path, *parents(path)):
            with suppress(OSError):
                return _changed_at(os.lstat(self.repository.absolute(name)))
        return _changed_at(os.lstat(self.repository.root))

    def is_untouched(self, path: str, since: int, beside: str) -> bool:
        """Whether a file has been as it is, and where it is, since that time, when the file `beside` existed."""
        folders = set(parents(path)).difference(parents(beside))  # renaming a folder leaves its files' times alone
        return all(self.written_at(name) < since - _TICK_NS for name in (path, *folders))

    def storable(self, version: Version) -> Version:
        """`version` as it will be read back once written. Windows has no executable bit, and links need a privilege."""
        if version.mode == LINK and self.repository.settings.get("core.symlinks") == "false":
            return version.with_mode(FILE)  # as git checks it out
        return version.with_mode(FILE) if version.mode == EXECUTABLE and not _EXECUTABLE_BIT else version

    def size_of(self, path: str) -> int:
        return os.path.getsize(self.repository.absolute(path))

    def permissions(self, path: str) -> int | None:
        """The permission bits of a regular file."""
        try:
            status = os.lstat(self.repository.absolute(path))
        except OSError:
            return None
        return stat.S_IMODE(status.st_mode) if stat.S_ISREG(status.st_mode) else None

    def read_whole(self, path: str) -> bytes:
        with open(self.repository.absolute(path), "rb") as file:
            return file.read()

    def other_spelling(self, path: str) -> str | None:
        """The file's real name, if the file system takes `path` for it although they differ."""
        return self._spellings.true_name(path)

    def is_behind_link(self, path: str) -> bool:
        return self._behind_link(path, set())

    def _behind_link(self, path: str, real_folders: set[str]) -> bool:
        above = []
        for folder in parents(path):
            if folder in real_folders:
                break
            if os.path.islink(self.repository.absolute(folder)):
                return True
            above.append(folder)
        real_folders.update(above)
        return False


def _changed_at(status: os.stat_result) -> int:
    """In nanoseconds. On Windows `st_ctime` is when the file was made."""
    return max(status.st_ctime_ns, status.st_mtime_ns)


def _nested_repository(full: str) -> Version | None:
    if not os.path.lexists(os.path.join(full, ".git")):
        return None
    changes = Process(full, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    commit = Process(full, "rev-parse", "-q", "--verify", "HEAD").output(ok=(0, 1, 128)).strip()
    # Uncommitted work is named by when each file was written, so that accepting it hides no later edit.
    dirty = [
        entry + _written(os.path.join(os.fsencode(full), entry[3:]))
        for entry in changes.output(ok=(0, 128)).split(b"\0")
        if entry
    ]
    return Version(SUBMODULE, commit + (b"-dirty-" + digest(b"\0".join(dirty))[:8].encode() if dirty else b""))


def _written(full: bytes) -> bytes:
    return b"%d" % _changed_at(os.lstat(full)) if os.path.lexists(full) else b""
