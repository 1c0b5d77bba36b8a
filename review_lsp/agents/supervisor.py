"""A program that runs an agent, and ends all that it started once the agent or review-lsp is gone.

It is a process of its own because review-lsp may be killed with no chance to clean up.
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
        # Agents run their shells in sessions of their own. This way even the orphans of those stay ours.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stopped: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, frame: stopped.append(number))
    try:
        agent = subprocess.Popen(command)
    except OSError as error:
        print(error, file=sys.stderr)
        return 127
    # The pipes must end when the agent's ends do.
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
    """Whether any was there to be signalled."""
    signalled = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)
            signalled.append(process)
    psutil.wait_procs(signalled, timeout=1)
    return bool(signalled)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
