"""Listing a whole review, against git and other tools: `python -m tests.benchmarks.listing [--cpu] [NAME…]`.

difit and git-hunk are timed if they are on PATH. A name is a workload's, or a repository's folder. Without
names, it runs in the three workloads. With --cpu it counts processor time, which suits a busy machine, and leaves
difit out.
"""

import json
import os
import pty
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.benchmarks.server import row
from tests.benchmarks.workloads import SIZES, workload
from tests.repo import COMMAND

ROUNDS = 7
CPU = "--cpu" in sys.argv
# For each workload: a step, what it is compared with, and the highest ratio that meets the aim.
AIMS = {
    "small": [("diff --json", "git-hunk", 1), ("diff --json", "difit", 1)],
    "medium": [("diff --json", "difit", 1)],
    "large": [("diff --json", "git diff HEAD", 1), ("diff --json, first run", "git diff HEAD", 3)],
}


def environment(state):
    """With a scratch home, and without the marks of any agent that runs the benchmark."""
    return {"PATH": os.environ["PATH"], "HOME": state, "REVIEW_LSP_STATE_DIR": state}


def clock():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime if CPU else time.perf_counter()


def run(root, argv, state):
    start = clock()
    subprocess.run(argv, cwd=root, env=environment(state), stdout=subprocess.DEVNULL, check=True)
    return clock() - start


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


def accept_a_hunk(root, state):
    """The acceptance is undone afterwards, so that each round lists the same."""
    listed = subprocess.run(
        [*COMMAND, "diff", "--json"], cwd=root, env=environment(state), capture_output=True, check=True
    )
    hunk = json.loads(listed.stdout)["files"][0]["hunks"][0]["id"]
    seconds = run(root, [*COMMAND, "accept", hunk], state)
    run(root, [*COMMAND, "undo"], state)
    return seconds


def measure(root, small):
    with tempfile.TemporaryDirectory() as state:
        steps = {
            "git diff HEAD": lambda: run(root, ["git", "diff", "HEAD"], state),
            "diff --json": lambda: run(root, [*COMMAND, "diff", "--json"], state),
            "diff --json, first run": lambda: first_run(root),
            "status": lambda: run(root, [*COMMAND, "status"], state),
            "diff": lambda: run(root, [*COMMAND, "diff"], state),
            "accept ID": lambda: accept_a_hunk(root, state),
        }
        if shutil.which("difit") and not CPU:
            steps["difit"] = lambda: difit(root)
        if small and shutil.which("git-hunk"):  # it takes half a minute in the large workload
            steps["git-hunk"] = lambda: run(root, ["git-hunk", "list", "--json"], state)
        rounds = [[step() for step in steps.values()] for _round in range(1 + ROUNDS)][1:]  # the first warms the caches
    return dict(zip(steps, zip(*rounds, strict=True), strict=True))


def main(arguments):
    for name in arguments or SIZES:
        times = measure(workload(name) if name in SIZES else Path(name), small=name == "small")
        print(f"{name}:", ", ".join(f"{step} {statistics.median(each) * 1000:.0f} ms" for step, each in times.items()))
        for step, reference, aim in AIMS.get(name, ()):
            if reference in times:
                row(f"  {step} / {reference}", times[step], times[reference], aim)


if __name__ == "__main__":
    main([argument for argument in sys.argv[1:] if argument != "--cpu"])
