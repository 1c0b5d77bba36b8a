"""Which agents are open in which worktree, as their hooks tell it.

The records lie in the user's own state folder, since an agent is often open before its repository has a review.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Process(Struct, frozen=True):
    pid: int
    started: float  # tells it from a later process with the same id

    def is_alive(self) -> bool:
        import psutil

        try:
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


class OpenAgent(Struct):
    name: str
    session: str
    root: str
    process: Process  # that runs its hooks
    window: Process | None  # that the person sees, if it is another
    program: str
    codex_home: str = ""
    is_busy: bool = False
    transcript: str = ""
    transcript_size: int = 0  # when its turn began

    def is_alive(self) -> bool:
        return self.process.is_alive() and (self.window is None or self.is_busy or self.window.is_alive())

    def save(self) -> None:
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = _file(self.session, f"{os.getpid()}.new")
        draft.write_bytes(msgspec.json.encode(self))
        draft.replace(_file(self.session, "json"))

    @property
    def bell(self) -> Path:
        """Exists while a batch waits for it."""
        return _file(self.session, "bell")

    def listener_lock(self) -> "BaseFileLock":
        """Held by the hook that waits for the bell."""
        from filelock import FileLock

        return FileLock(_file(self.session, "lock"), timeout=1)


def arrive(name: str, session: str, root: str, pid: int) -> OpenAgent:
    """The agent's record, made if it has none. The caller saves it."""
    if (known := find(session)) and known.process.pid == pid and (known.window is None or known.window.is_alive()):
        return known
    import psutil

    for gone in (agent for agent in _records() if not agent.is_alive()):
        leave(gone.session)
    process = psutil.Process(pid)
    codex_home = os.environ.get("CODEX_HOME") or str(Path.home() / ".codex")
    window = _codex_terminal(root) if name == "codex" and "app-server" in process.cmdline() else None
    return OpenAgent(name, session, root, Process(pid, process.create_time()), window, process.exe(), codex_home)


def _codex_terminal(root: str) -> Process | None:
    """Codex works in a daemon, which stays when its terminal closes. This is the newest terminal in the worktree."""
    import psutil

    found = []
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            is_client = process.info["name"] in ("codex", "codex.exe") and "app-server" not in process.cmdline()
            if is_client and "queue" not in process.cmdline()[1:2] and Path(process.cwd()).is_relative_to(root):
                found.append(Process(process.pid, process.create_time()))
    return max(found, key=lambda process: process.started, default=None)


def leave(session: str) -> None:
    for ending in ("json", "bell", "lock"):
        _file(session, ending).unlink(missing_ok=True)


def find(session: str) -> OpenAgent | None:
    return _read(_file(session, "json"))


def open_in(root: str) -> list[OpenAgent]:
    """The one that was used last comes first."""
    return [agent for agent in _records() if agent.root == root and agent.is_alive()]


def _records() -> list[OpenAgent]:
    found = []
    for file in _folder().glob("*.json"):
        with suppress(OSError):
            if agent := _read(file):
                found.append((file.stat().st_mtime_ns, agent))
    return [agent for _time, agent in sorted(found, key=lambda pair: -pair[0])]


def _read(file: Path) -> OpenAgent | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=OpenAgent)
    except (OSError, msgspec.DecodeError):
        return None


def _folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "review-lsp/agents")


def _file(session: str, ending: str) -> Path:
    return _folder() / f"{hashlib.sha256(session.encode()).hexdigest()[:16]}.{ending}"
