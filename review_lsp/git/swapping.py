"""What it takes to replace a file while another program may be writing to it."""

import errno
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

_POLL = 0.001  # seconds
_BUSY_TIMEOUT = 1  # seconds
_AT_FDCWD, _RENAME_EXCHANGE, _RENAME_SWAP = -100, 2, 2


def exchange(one: str, other: str, spare: str) -> None:
    """Swap two files, so that whatever `other` held at that moment can still be read afterwards.

    Where the system cannot do that in one step, the name `spare` is used in between.
    """
    swap = _system_swap()
    # In this order, watchers hear that `other` left and came back. VS Code's drops "came and left" as no change.
    if swap and swap(os.fsencode(other), os.fsencode(one)) == 0:
        return
    try:
        os.link(other, spare, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(other, spare, follow_symlinks=False)
    replace(one, other)
    replace(spare, one)


def replace(source: str, target: str) -> None:
    """Windows refuses while any program has either file open, as virus scanners and indexers do for a moment."""
    deadline = time.monotonic() + _BUSY_TIMEOUT
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(_POLL)
    return os.replace(source, target)


def flush_to_disk(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync leaves the bytes in the drive's cache
        import fcntl

        with suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@cache
def _system_swap() -> Callable[[bytes, bytes], int] | None:
    if sys.platform == "win32":
        return None
    import ctypes

    libc = ctypes.CDLL(None)
    if hasattr(libc, "renameat2"):
        return lambda one, other: libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _RENAME_EXCHANGE)
    if hasattr(libc, "renamex_np"):
        return lambda one, other: libc.renamex_np(one, other, _RENAME_SWAP)
    return None


def wait_for_writers(file: str, timeout: float) -> bool:
    """Wait until no program has the file open for writing, and return whether that happened.

    Only Linux can tell. Elsewhere the answer is True at once; Windows refuses to replace an open file anyway.
    """
    deadline = time.monotonic() + timeout
    while _is_lease_refused(file):
        if time.monotonic() > deadline:
            # Network file systems refuse leases on any file, so there a refusal means nothing.
            with tempfile.TemporaryFile(dir=os.path.dirname(file)) as unused:
                control = os.open(f"/proc/self/fd/{unused.fileno()}", os.O_RDONLY)
            try:
                return _is_lease_refused(f"/proc/self/fd/{control}")
            finally:
                os.close(control)
        time.sleep(_POLL)
    return True


def _is_lease_refused(file: str) -> bool:
    """Linux grants a read lease only on a file that nobody has open for writing."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with open(file, "rb", buffering=0) as opened:  # closing it ends the lease
            # A writer that comes meanwhile makes the kernel signal us. The default, SIGIO, would end this process.
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN
    return False
