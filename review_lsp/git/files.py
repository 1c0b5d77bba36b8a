"""Reading and writing the working tree, never through a link."""

import io
import os
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from review_lsp.core.changes.versions import DETAIL_LIMIT, EXECUTABLE, FILE, LINK, SUBMODULE, Version
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.core.lru import LruCache
from review_lsp.core.paths import parents
from review_lsp.core.text import digest
from review_lsp.git.repository import Process, Repository
from review_lsp.git.spellings import Spellings

SCRATCH = ".review-lsp-write"  # beside the file, because a rename cannot cross file systems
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
                mode = EXECUTABLE if status.st_mode & 0o100 else FILE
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
        settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        self._known.put(path, (mark if settled else (), version), version.size)
        return version

    def forget(self, paths: Iterable[str] | None = None) -> None:
        for path in dict(self._known.items()) if paths is None else paths:
            self._known.discard(path)

    def written_at(self, path: str) -> int:
        """In nanoseconds. For a file that is gone: when the nearest folder above it last changed."""
        for name in (path, *parents(path)):
            with suppress(OSError):
                return os.lstat(self.repository.absolute(name)).st_ctime_ns
        return os.lstat(self.repository.root).st_ctime_ns

    def is_untouched(self, path: str, since: int, beside: str) -> bool:
        """Whether a file has been as it is, and where it is, since that time, when the file `beside` existed."""
        folders = set(parents(path)).difference(parents(beside))  # renaming a folder leaves its files' times alone
        return all(self.written_at(name) < since - _TICK_NS for name in (path, *folders))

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

    def write(
        self, path: str, expected: Version | None, wanted: Version | None, *, permissions: int | None = None
    ) -> None:
        """Replace `expected` by `wanted`, which holds all its bytes, in one step. A new file may be `private`."""
        full = self.repository.absolute(path)
        scratch = os.path.join(os.path.dirname(full), SCRATCH)
        self._require_room(path, wanted)
        try:
            if wanted:
                os.makedirs(os.path.dirname(full), exist_ok=True)
                self.tidy(path)
                _create(scratch, wanted, os.lstat(full) if expected and expected.is_file else None, permissions)
            # As late as possible: nothing locks an agent out of the file.
            if self.read(path) != expected:
                raise StaleHunk(_("{path} changed just now.").format(path=path), hint=_("Look at it again."))
            if wanted is None:
                os.unlink(full)
                self._prune(path)
            else:
                if expected is None and os.path.isdir(full):
                    for folder, _folders, _files in os.walk(full, topdown=False):
                        os.rmdir(folder)
                os.replace(scratch, full)
        except OSError as error:
            raise ReviewError(
                _("{path} cannot be written ({cause}).").format(path=path, cause=error.strerror),
                hint=_("Mend that, then try again."),
            ) from None
        finally:
            self.tidy(path)

    def tidy(self, path: str) -> None:
        """Remove what an interrupted write left beside `path`."""
        if not self._behind_link(path, set()):
            with suppress(OSError):
                os.unlink(os.path.join(os.path.dirname(self.repository.absolute(path)), SCRATCH))

    def _require_room(self, path: str, wanted: Version | None) -> None:
        full = self.repository.absolute(path)
        for folder in parents(path):
            above = self.repository.absolute(folder)
            if os.path.islink(above) or os.path.isfile(above):
                raise in_the_way(path, folder)
        if os.path.lexists(full) and (other := self._spellings.true_name(path)):
            raise in_the_way(path, other)
        if os.path.islink(full):
            return
        if wanted and os.path.isdir(full) and any(files for _folder, _folders, files in os.walk(full)):
            raise in_the_way(path, path + "/")
        if os.path.isfile(full) and not os.stat(full).st_mode & 0o222:
            raise ReviewError(_("{path} is read-only.").format(path=path), hint=_("Make it writable, then try again."))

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

    def _prune(self, path: str) -> None:
        """Remove the folders that are empty now, as git does, but not the one that the person stands in."""
        with suppress(OSError):
            for folder in map(self.repository.absolute, parents(path)):
                if os.path.samefile(folder, "."):
                    return
                os.rmdir(folder)


def in_the_way(path: str, other: str) -> ReviewError:
    return ReviewError(
        _("{path} cannot be restored while {other} is in its way.").format(path=path, other=other),
        hint=_("Reject or move {other} first.").format(other=other),
    )


def _create(full: str, version: Version, like: os.stat_result | None, permissions: int | None) -> None:
    if version.mode == LINK:
        os.symlink(os.fsdecode(version.data), full)
        return
    executable = version.mode == EXECUTABLE
    if like and (permissions is None or bool(like.st_mode & 0o100) == executable):
        permissions = stat.S_IMODE(like.st_mode)
    if permissions is not None and bool(permissions & 0o100) != executable:
        permissions = permissions | (permissions & 0o444) >> 2 if executable else permissions & ~0o111
    default = 0o777 if executable else 0o666
    with open(full, "xb", opener=lambda name, flags: os.open(name, flags, permissions or default)) as file:
        file.write(version.data)
        file.flush()
        os.fsync(file.fileno())
    if like:
        with suppress(PermissionError, AttributeError):
            os.chown(full, like.st_uid, like.st_gid)
    if permissions is not None:
        os.chmod(full, permissions)  # the umask may have removed some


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
    return b"%d" % os.lstat(full).st_ctime_ns if os.path.lexists(full) else b""
