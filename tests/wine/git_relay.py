"""Stands in for Git for Windows: it runs under Wine as git.exe, and has Linux's git do the work.

Wine starts a Linux program but gives no handle to it, so the streams and the exit code go through files.
"""

import _winapi
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def for_linux(text):
    """Wine's drive Z: is Linux's root."""
    return text[2:].replace("\\", "/") if re.match(r"[zZ]:[\\/]", text) else text


with tempfile.TemporaryDirectory(dir=Path(sys.argv[0]).parent, ignore_cleanup_errors=True) as name:
    folder = Path(name)
    settings = [f"{key}={for_linux(value)}" for key, value in os.environ.items() if key.startswith("GIT_")]
    command = shlex.join(["/usr/bin/env", *settings, os.environ["LINUX_GIT"], *map(for_linux, sys.argv[1:])])
    script = f"cd {shlex.quote(for_linux(name))}; {command} <in >out 2>err; echo $? >code; /bin/mv code done"
    (folder / "in").write_bytes(sys.stdin.buffer.read() if sys.argv[-1] != "version" else b"")
    (folder / "run").write_bytes(script.encode())
    line = subprocess.list2cmdline(["/bin/sh", for_linux(str(folder / "run"))])
    _winapi.CreateProcess(None, line, None, None, False, 0, None, None, subprocess.STARTUPINFO())
    while not (folder / "done").exists():
        time.sleep(0.01)
    output = (folder / "out").read_bytes()
    if "rev-parse" in sys.argv or "worktree" in sys.argv:  # Git for Windows says Z:/a/b
        output = re.sub(rb"(?m)(^|worktree )/", rb"\1Z:/", output)
    sys.stdout.buffer.write(output)
    sys.stderr.buffer.write((folder / "err").read_bytes())
    code = int((folder / "done").read_text())
sys.exit(code)
