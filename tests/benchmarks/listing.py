"""Listing a whole review, against git and other tools: `python -m tests.benchmarks.listing [REPOSITORY…]`.

difit and git-hunk are timed if they are on PATH. Without arguments, it runs in the three workloads.
"""

import os
import pty
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.benchmarks.server import git, row, timed
from tests.benchmarks.workloads import SIZES, workload
from tests.repo import COMMAND

ROUNDS = 11
TARGETS = {"small": ("difit", 1), "medium": ("difit", 1), "large": ("git diff HEAD", 1.6)}


def run(root, argv, state=""):
    env = os.environ | {"REVIEW_LSP_STATE_DIR": state, "XDG_CONFIG_HOME": state}
    return timed(lambda: subprocess.run(argv, cwd=root, env=env, stdout=subprocess.DEVNULL, check=True))


def first_run(root):
    with tempfile.TemporaryDirectory() as state:
        return run(root, [*COMMAND, "diff", "--json"], state)


def difit(root):
    """From its launch until it has served the diff. It needs a terminal, on which it offers to add untracked files."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    argv, start = ["difit", ".", "--no-open", "--host", "127.0.0.1"], time.perf_counter()
    with subprocess.Popen(argv, cwd=root, stdin=terminal, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stdout if (found := re.search(r"started on \S+:(\d+)", line)))
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/diff").read()
            return time.perf_counter() - start
        finally:
            server.kill()
            os.close(keyboard)
            os.close(terminal)


def measure(root):
    with tempfile.TemporaryDirectory() as state:
        steps = {
            "git diff HEAD": lambda: git(root, "diff", "HEAD"),
            "diff --json": lambda: run(root, [*COMMAND, "diff", "--json"], state),
            "diff --json, first run": lambda: first_run(root),
        } | ({"difit": lambda: difit(root)} if shutil.which("difit") else {})
        rounds = [[step() for step in steps.values()] for _round in range(1 + ROUNDS)][1:]  # the first warms the caches
    times = dict(zip(steps, zip(*rounds, strict=True), strict=True))
    if shutil.which("git-hunk"):
        times["git-hunk"] = [run(root, ["git-hunk", "list", "--json"])]  # once: it can take half a minute
    return times


def main(folders):
    for name, root in ({folder: Path(folder) for folder in folders} or {s: workload(s) for s in SIZES}).items():
        times = measure(root)
        print(f"{name}:", ", ".join(f"{step} {statistics.median(each) * 1000:.0f} ms" for step, each in times.items()))
        reference, target = TARGETS.get(name, ("", 0))
        for step in ("diff --json", "diff --json, first run") if reference in times else ():
            row(f"  {step} / {reference}", times[step], times[reference], target)


if __name__ == "__main__":
    main(sys.argv[1:])
