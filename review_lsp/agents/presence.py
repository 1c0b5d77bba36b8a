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


class OpenAgent(Struct):
    name: str
    session: str
    root: str
    pid: int
    started: float  # of the process, which tells it from a later one with the same id
    program: str
    codex_home: str = ""
    is_busy: bool = False
    transcript: str = ""
    transcript_size: int = 0  # when its turn began

    def is_alive(self) -> bool:
        import psutil

        try:
            process = psutil.Process(self.pid)
            return abs(process.create_time() - self.started) < 2 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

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
    if (known := find(session)) and known.pid == pid:
        return known
    import psutil

    for gone in (agent for agent in _records() if not agent.is_alive()):
        leave(gone.session)
    process = psutil.Process(pid)
    codex_home = os.environ.get("CODEX_HOME") or str(Path.home() / ".codex")
    return OpenAgent(name, session, root, pid, process.create_time(), process.exe(), codex_home)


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
