"""Writing a file of the working tree in one step, without losing what another program writes at the same time.

Nothing can lock an agent out of a file. So the old file is not overwritten but swapped out, and read once more.
"""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

from review_lsp.core.changes.versions import EXECUTABLE, FILE, LINK, Version
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.core.paths import parents
from review_lsp.core.text import digest
from review_lsp.git.files import SCRATCH, SPARE, Files
from review_lsp.git.swapping import exchange, flush_to_disk, replace, wait_for_writers

WRITER_TIMEOUT = 0.5  # seconds to wait for another program to close the file

Rescue = Callable[[Version], None]  # keeps a version that another program wrote just as we replaced it


def write(
    files: Files, path: str, expected: Version | None, wanted: Version | None, permissions: int | None, rescue: Rescue
) -> None:
    """Replace `expected` by `wanted`, which must hold all its bytes.

    `permissions` apply if the file is created, or if its executable bit changes.
    """
    full = files.repository.absolute(path)
    scratch = _beside(full, SCRATCH)
    _require_room(files, path, wanted)
    try:
        tidy(files, path)
        if wanted:
            os.makedirs(os.path.dirname(full), exist_ok=True)
            _create(scratch, wanted, os.lstat(full) if expected and expected.is_file else None, permissions)
        if expected and expected.is_file and not wait_for_writers(full, WRITER_TIMEOUT):
            raise _in_use(path)
        if files.read(path) != expected:
            raise _changed(path)
        if expected and expected.is_file:
            _swap_out(path, full, expected, wanted, rescue)
        elif wanted is None:
            os.unlink(full)
        elif expected:
            replace(scratch, full)
        else:
            _move_in(path, full)
    except OSError as error:
        raise ReviewError(
            _("{path} cannot be written ({cause}).").format(path=path, cause=error.strerror),
            hint=_("Fix the cause and run the command again."),
        ) from None
    finally:
        tidy(files, path)
    if wanted is None:
        _remove_empty_folders(files, path)


def create(files: Files, path: str, version: Version) -> None:
    write(files, path, None, version, None, rescue=lambda _version: None)  # nothing is replaced


def _swap_out(path: str, full: str, expected: Version, wanted: Version | None, rescue: Rescue) -> None:
    scratch, spare = _beside(full, SCRATCH), _beside(full, SPARE)
    if wanted:
        exchange(scratch, full, spare)
    else:
        replace(full, scratch)
    is_closed = wait_for_writers(scratch, WRITER_TIMEOUT)
    old = _read(scratch)
    is_unchanged = old.data == expected.data if not expected.large else digest(old.data) == expected.digest
    if is_closed and is_unchanged:
        return
    try:
        if is_closed and expected.data and old.data.startswith(expected.data) and (wanted is None or wanted.is_file):
            # Lines were appended. They go where they would have gone a moment later.
            permissions = stat.S_IMODE(os.lstat(scratch).st_mode)
            with open(full, "ab", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
                file.write(old.data[len(expected.data) :])
            return
        # The other program rewrote the file or still has it open, so it gets its file back.
        if os.path.lexists(full):
            exchange(scratch, full, spare)
            wait_for_writers(scratch, WRITER_TIMEOUT)
            ours = _read(scratch)
            if wanted is None or ours.data != wanted.data:
                rescue(ours)
        else:
            replace(scratch, full)
    finally:
        if not is_unchanged:
            rescue(old)
    raise _changed(path) if is_closed else _in_use(path)


def _move_in(path: str, full: str) -> None:
    scratch = _beside(full, SCRATCH)
    if os.path.isdir(full):
        for folder, _folders, _files in os.walk(full, topdown=False):
            os.rmdir(folder)
    try:
        os.link(scratch, full, follow_symlinks=False)  # unlike a rename, this never replaces a file made just now
    except FileExistsError:
        raise _changed(path) from None
    except (OSError, NotImplementedError):  # a file system without hard links
        replace(scratch, full)


def tidy(files: Files, path: str) -> None:
    """Remove what an interrupted write left beside `path`."""
    if not files.is_behind_link(path):
        for name in (SCRATCH, SPARE):
            with suppress(OSError):
                os.unlink(_beside(files.repository.absolute(path), name))


def in_the_way(path: str, other: str) -> ReviewError:
    return ReviewError(
        _("{path} cannot be restored while {other} is in its way.").format(path=path, other=other),
        hint=_("Reject or move {other} first.").format(other=other),
    )


def _changed(path: str) -> StaleHunk:
    return StaleHunk(_("{path} changed just now.").format(path=path), hint=_("Look at it again."))


def _in_use(path: str) -> StaleHunk:
    return StaleHunk(
        _("Another program has {path} open for writing.").format(path=path), hint=_("Try again when it is done.")
    )


def _beside(full: str, name: str) -> str:
    return os.path.join(os.path.dirname(full), name)


def _read(full: str) -> Version:
    if os.path.islink(full):
        return Version(LINK, os.fsencode(os.readlink(full)))
    with open(full, "rb") as file:
        return Version(EXECUTABLE if os.fstat(file.fileno()).st_mode & 0o100 else FILE, file.read())


def _require_room(files: Files, path: str, wanted: Version | None) -> None:
    full = files.repository.absolute(path)
    for folder in parents(path):
        above = files.repository.absolute(folder)
        if os.path.islink(above) or os.path.isfile(above):
            raise in_the_way(path, folder)
    if os.path.lexists(full) and (other := files.other_spelling(path)):
        raise in_the_way(path, other)
    if os.path.islink(full):
        return
    if wanted and os.path.isdir(full) and any(names for _folder, _folders, names in os.walk(full)):
        raise in_the_way(path, path + "/")
    if os.path.isfile(full) and not os.stat(full).st_mode & 0o222:
        raise ReviewError(_("{path} is read-only.").format(path=path), hint=_("Make it writable, then try again."))


def _remove_empty_folders(files: Files, path: str) -> None:
    """As git does, but not the current directory."""
    with suppress(OSError):
        for folder in map(files.repository.absolute, parents(path)):
            if os.path.samefile(folder, "."):
                return
            os.rmdir(folder)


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
        flush_to_disk(file.fileno())
    if like and sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(full, like.st_uid, like.st_gid)
    if permissions is not None:
        os.chmod(full, permissions)  # the umask may have removed some
