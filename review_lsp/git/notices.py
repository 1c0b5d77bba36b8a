"""What the operating system says was written."""

import os
import select
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

LOST = ""  # in place of a path: notices were dropped, so anything may have changed


class Notices(Protocol):
    prompt: bool  # `take` knows of every write that has ended
    by_folder: bool  # each folder has to be added

    def add(self, folder: str) -> None:
        """Listen to what lies directly in `folder`."""

    def wait(self) -> None:
        """Block until there may be something to take."""

    def take(self) -> set[str]:
        """The full names of what was written since the last call."""

    def close(self) -> None: ...


def listen(trees: Sequence[str]) -> Notices:
    return FolderNotices(trees) if sys.platform == "linux" else TreeNotices(trees)


class FolderNotices:
    """Linux watches a folder at a time, and only so many. Those past its limit are polled."""

    prompt = by_folder = True

    def __init__(self, trees: Sequence[str]) -> None:
        from inotify_simple import INotify, flags

        self._mask = flags.MODIFY | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB
        self._overflow, self._dropped, self._touched = flags.Q_OVERFLOW, flags.IGNORED, flags.ATTRIB
        self._gone = flags.DELETE | flags.MOVED_FROM
        self._folders: dict[int, str] = {}
        self._polled: dict[str, dict[str, tuple[int, ...]]] = {}
        self._trees = trees
        self._missing: set[str] = set()  # trees that were removed: nothing above them would tell of their return
        self._pause = 1.0
        self._woken, self._wake = os.pipe()
        self._inotify = None
        with suppress(OSError):  # too many programs are watching
            self._inotify = INotify()

    def add(self, folder: str) -> None:
        if self._inotify:
            with suppress(OSError):
                self._folders[self._inotify.add_watch(folder, self._mask)] = folder
                self._polled.pop(folder, None)
                return
        if os.path.isdir(folder) and folder not in self._polled:
            if not self._polled:
                os.write(self._wake, b".")
            self._polled[folder] = _marks(folder)

    def wait(self) -> None:
        if sys.platform != "linux":
            raise NotImplementedError
        poll = select.poll()
        for source in filter(None, (self._woken, self._inotify)):
            poll.register(source, select.POLLIN)
        while not (ready := dict(poll.poll(self._pause * 1000 if self._polled or self._missing else None))):
            if self._polled or any(map(os.path.isdir, list(self._missing))):
                return
        if self._woken in ready:
            os.read(self._woken, 1)

    def take(self) -> set[str]:
        written = self._poll() if self._polled else set()
        for watch, mask, _cookie, name in self._inotify.read(timeout=0) if self._inotify else ():
            if mask & self._overflow:
                written.add(LOST)
            elif mask & self._dropped:
                self._miss(self._folders.pop(watch, LOST))
            elif mask == self._touched and name.endswith(".sqlite3-wal"):
                continue  # under root, SQLite sets the log's owner whenever a reader opens it
            elif name and watch in self._folders:
                written.add(full := os.path.join(self._folders[watch], name))
                if mask & self._gone:  # its own watch is not dropped while a file in it is open, as the store is
                    self._miss(full)
        if back := set(filter(os.path.isdir, self._missing)):
            self._missing -= back
            written.add(LOST)
        return written

    def _miss(self, folder: str) -> None:
        if folder in self._trees:
            self._missing.add(folder)
            os.write(self._wake, b".")

    def _poll(self) -> set[str]:
        started = time.thread_time()
        written: set[str] = set()
        for folder, before in list(self._polled.items()):
            now = self._polled[folder] = _marks(folder)
            written.update(name for name, _mark in before.items() ^ now.items())
            if not now and not os.path.isdir(folder):
                del self._polled[folder]
        self._pause = max(1.0, 20 * (time.thread_time() - started))  # at most a twentieth of a core
        return written

    def close(self) -> None:
        os.close(self._wake)  # which ends `wait`
        if self._inotify:
            self._inotify.close()


def _marks(folder: str) -> dict[str, tuple[int, ...]]:
    marks = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                content = () if entry.is_dir(follow_symlinks=False) else (status.st_size, status.st_ctime_ns)
                marks[entry.path] = (status.st_ino, *content)
    return marks


class TreeNotices:
    """macOS and Windows watch a whole tree at no cost per folder, and report with some delay."""

    prompt = by_folder = False

    def __init__(self, trees: Sequence[str]) -> None:
        from watchfiles import watch

        self._closed = threading.Event()
        self._written: list[str] = []
        existing = [tree for tree in trees if os.path.isdir(tree)]
        self._changes = watch(
            *existing,
            watch_filter=None,
            debounce=100,
            stop_event=self._closed,
            ignore_permission_denied=True,
            rust_timeout=1,
            yield_on_timeout=True,
        )
        # The watch begins only when it is first asked, and the timeout keeps that from blocking.
        self._written += [name for _change, name in next(self._changes)]

    def add(self, folder: str) -> None:
        pass

    def wait(self) -> None:
        self._written += [name for _change, name in next(filter(None, self._changes), ())]

    def take(self) -> set[str]:
        return {self._written.pop() for _name in range(len(self._written))}

    def close(self) -> None:
        self._closed.set()
