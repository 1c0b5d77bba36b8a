"""Starting a process apart from the terminal, and ending it with all that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Options for `Popen`, so that Ctrl-C in the terminal reaches only review-lsp.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}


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
