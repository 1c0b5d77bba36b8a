"""How well comments follow heavy real edits, between distant releases of Java, JavaScript, C++ and Python packages.

    python -m tests.benchmarks.anchors_real [--misses]

The releases are fetched with npm and pip, and only read. The labels are in anchors_real.txt.
"""

import subprocess
import sys
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from review_lsp.core.anchors import place
from review_lsp.core.text import Span
from tests.benchmarks.anchors import Tally, landing, shifted


@cache
def release(registry, package, version):
    """The files of one release."""
    with tempfile.TemporaryDirectory() as folder:
        npm = ["npm", "pack", "--silent", f"{package}@{version}"]
        pip = ["pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", f"{package}=={version}"]
        subprocess.run(npm if registry == "npm" else pip, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (archive,) = Path(folder).iterdir()
        if registry == "npm":
            with tarfile.open(archive) as tar:
                return {m.name.partition("/")[2]: tar.extractfile(m).read() for m in tar if m.isfile()}
        with zipfile.ZipFile(archive) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}


def main():
    tally = Tally()
    for entry in Path(__file__).with_suffix(".txt").read_text().strip().split("\n\n")[1:]:
        heading, labels = entry.split("\n")
        registry, package, first, second, path = heading.split()
        old, new = release(registry, package, first)[path], release(registry, package, second)[path]
        answers = {
            int(line) - 1: [None if answer == "x" else (path, int(answer) - 1) for answer in rest.split("|")]
            for line, rest in (label.split(">") for label in labels.split())
        }
        placements = place(path, old, [Span(n, n + 1) for n in answers], new, list)
        for (line, right), placement in zip(answers.items(), placements, strict=True):
            by_diff = shifted(path, old, new, line)
            kinds = [package] if by_diff else [package, "lines that the diff touches"]
            tally.add(kinds, right, landing(placement), by_diff, f"{heading}:{line + 1}")
    tally.show("--misses" in sys.argv)


if __name__ == "__main__":
    main()
