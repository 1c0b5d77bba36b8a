"""Repositories to time things in: real source cut into files, with uncommitted changes.

They are built once, under $REVIEW_LSP_WORKLOADS or the temporary folder. `hot.py` has 5,000 lines and 100 hunks.
"""

import os
import random
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

SIZES = {"small": (200, 10), "medium": (5_000, 200), "large": (50_000, 2_000)}  # files, and how many are changed


def workload(size):
    root = Path(os.environ.get("REVIEW_LSP_WORKLOADS") or Path(tempfile.gettempdir(), "review-lsp-workloads"), size)
    if not root.exists():
        unfinished = root.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        _build(unfinished, *SIZES[size])
        unfinished.rename(root)
    return root


def _build(root, files, changed):
    chance = random.Random(0)
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    source = b"".join(module.read_bytes() for module in modules).splitlines(keepends=True)

    def write(name, length):
        first = chance.randrange(len(source) - length)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"".join(source[first : first + length]))

    def edit(name, hunks):
        lines = (root / name).read_bytes().splitlines(keepends=True)
        for number in range(hunks, 0, -1):
            at, gone = len(lines) * number // (hunks + 1), chance.randrange(3)
            lines[at : at + gone] = [b"    step_%x = run()\n" % chance.getrandbits(32)] * chance.randrange(not gone, 4)
        (root / name).write_bytes(b"".join(lines))

    names = [f"part{number // 1000}/package{number // 25}/module{number}.py" for number in range(files)]
    edited = names[:: files // changed]
    for name in names:
        write(name, chance.randint(20, 120))
    for name in edited:
        write(name, chance.randint(120, 600))
    write("hot.py", 5_000)
    settings = ("config user.name Benchmark", "config user.email benchmark@example.invalid", "config gc.auto 0")
    for step in ("init -q -b main", *settings, "add -A", "commit -qm Base", "repack -adq --window=0"):
        subprocess.run(["git", *step.split()], cwd=root, check=True)
    for name in edited:
        edit(name, chance.randint(1, 9))
    edit("hot.py", 100)
    for name in edited[::10]:
        write(name.replace("module", "added"), 80)
    subprocess.run(["git", "status"], cwd=root, stdout=subprocess.DEVNULL, check=True)  # refreshes the index
