"""Stands in for Git for Windows: it runs under Wine as git.exe, and has Linux's git do the work.

Wine starts a Linux program but gives no handle to it, so the streams and the exit code go through files.
Imports are slow under Wine and git runs often, so it does without subprocess, shlex and pathlib.
"""

import _winapi
import os
import sys
import time


class StartupInfo:
    dwFlags = wShowWindow = 0
    hStdInput = hStdOutput = hStdError = lpAttributeList = None


def quoted(text):
    """For Linux's shell. Wine's drive Z: is Linux's root."""
    if text[:3].upper() in ("Z:\\", "Z:/"):
        text = text[2:].replace("\\", "/")
    return "'" + text.replace("'", "'\\''") + "'"


def write(name, data):
    with open(os.path.join(folder, name), "wb") as file:
        file.write(data)


def read(name):
    with open(os.path.join(folder, name), "rb") as file:
        return file.read()


folder = os.path.join(os.path.dirname(sys.argv[0]), os.urandom(8).hex())
os.mkdir(folder)
settings = [f"{key}={quoted(value)}" for key, value in os.environ.items() if key.startswith("GIT_")]
command = " ".join([*settings, *map(quoted, [os.environ["LINUX_GIT"], *sys.argv[1:]])])
write("in", sys.stdin.buffer.read() if sys.argv[-1] != "version" else b"")
write("run", f"cd {quoted(folder)}; {command} <in >out 2>err; echo $? >code; /bin/mv code done".encode())
_winapi.CreateProcess(None, f'/bin/sh -c ". {quoted(folder)}/run"', None, None, False, 0, None, None, StartupInfo())
while not os.path.exists(os.path.join(folder, "done")):
    time.sleep(0.02)
output = read("out")
if "rev-parse" in sys.argv or "worktree" in sys.argv:  # Git for Windows says Z:/a/b
    lines = [b"Z:" + line if line.startswith(b"/") else line for line in output.split(b"\n")]
    output = b"\n".join(lines).replace(b"worktree /", b"worktree Z:/")
sys.stdout.buffer.write(output)
sys.stderr.buffer.write(read("err"))
sys.exit(int(read("done")))
