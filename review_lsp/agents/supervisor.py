"""A program that runs an agent, and ends all its child processes when the agent or review-lsp exits.

It is a separate process because review-lsp may be killed with no chance to clean up.
Usage: supervisor.py PARENT_PID PROGRAM [ARGUMENT...]
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

import psutil

PR_SET_CHILD_SUBREAPER = 36
LISTING_PAUSE = 1  # seconds between listings of the descendants


def main(parent: psutil.Process, command: list[str]) -> int:
    if sys.platform == "linux":
        # Agents run shells in separate sessions. As a subreaper, this process also inherits the orphans of those.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stopped: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, frame: stopped.append(number))
    try:
        agent = subprocess.Popen(command, stdin=0, stdout=1, stderr=2)
    except OSError as error:
        print(error, file=sys.stderr)
        return 127
    # Close our copies of the pipes, so that they close when the agent closes its own.
    os.close(0)
    os.close(1)
    # On macOS and Windows an orphan is nobody's descendant, so each process is noted while its parent still runs.
    family: set[psutil.Process] = set()
    listed = time.monotonic()
    while agent.returncode is None and not stopped and _is_alive(parent):
        with contextlib.suppress(subprocess.TimeoutExpired):
            agent.wait(0.05)
        if time.monotonic() - listed > LISTING_PAUSE:
            family, listed = _with_descendants(family), time.monotonic()
    family = _with_descendants(family)
    _end(family, psutil.Process.terminate)
    while _end(_with_descendants(family), psutil.Process.kill):
        pass
    code = agent.returncode or 0
    return code if code >= 0 else 128 - code  # as a shell reports a signal


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _with_descendants(known: set[psutil.Process]) -> set[psutil.Process]:
    return {*filter(_is_alive, known), *psutil.Process().children(recursive=True)}


def _end(processes: set[psutil.Process], end: Callable[[psutil.Process], None]) -> bool:
    """Return whether there were any to end."""
    ended = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            end(process)
            ended.append(process)
    psutil.wait_procs(ended, timeout=1)
    return bool(ended)


if __name__ == "__main__":
    sys.exit(main(psutil.Process(int(sys.argv[1])), sys.argv[2:]))
