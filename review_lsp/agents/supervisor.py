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

import psutil

PR_SET_CHILD_SUBREAPER = 36


def main(parent: int, command: list[str]) -> int:
    if sys.platform == "linux":
        # Agents run shells in separate sessions. As a subreaper, this process also inherits the orphans of those.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stopped: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, frame: stopped.append(number))
    try:
        agent = subprocess.Popen(command)
    except OSError as error:
        print(error, file=sys.stderr)
        return 127
    # Close our copies of the pipes, so that they close when the agent closes its own.
    os.close(0)
    os.close(1)
    while agent.returncode is None and not stopped and os.getppid() == parent:
        with contextlib.suppress(subprocess.TimeoutExpired):
            agent.wait(0.05)
    _end_descendants(signal.SIGTERM)
    while _end_descendants(signal.SIGKILL):
        pass
    code = agent.returncode or 0
    return code if code >= 0 else 128 - code  # as a shell reports a signal


def _end_descendants(number: int) -> bool:
    """Send the signal to all descendants, and return whether there were any."""
    signalled = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)
            signalled.append(process)
    psutil.wait_procs(signalled, timeout=1)
    return bool(signalled)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
