"""Starting a process apart from the terminal, and ending it with all that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_LAUNCH = "import subprocess, sys; subprocess.Popen(sys.argv[1:], stdin=0, stdout=1, stderr=2)"

# Options for `Popen`, so that Ctrl-C in the terminal reaches only review-lsp.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}


def start_detached(command: Sequence[str], folder: str) -> None:
    """Returns once it has printed a line, or has ended.

    A launcher starts it and exits, so that it is no child of ours: editors end a server together with its children.
    """
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _LAUNCH, *command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **OWN_GROUP,
    ) as launcher:
        assert launcher.stdout
        launcher.stdout.readline()


@contextmanager
def ending(pid: int) -> Iterator[None]:
    """Ask a running child that has its `OWN_GROUP` to end. The body waits for that, and then the rest is killed."""
    import psutil  # slow to import

    family = []
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        # Listed first: on Windows `terminate` ends the leader at once, and its children could no longer be found.
        family = [leader, *leader.children(recursive=True)]
        leader.terminate()
    try:
        yield
    finally:
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        kill_group(pid)


def kill_group(pid: int) -> None:
    """A process whose parent has ended is no longer a descendant, but it is still in the group."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies
            os.killpg(pid, signal.SIGKILL)
