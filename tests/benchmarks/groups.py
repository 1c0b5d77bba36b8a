"""How much of a real change is left to read once its groups are accepted.

    python -m tests.benchmarks.groups [--titles] [--left] [COMMIT | OLD_FOLDER,NEW_FOLDER]…

Commits are those of the current repository. Without any, it takes two refactorings of this project.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

from review_lsp.core.syntax.parser import language_of
from tests.core.groups.review import Review

REFACTORINGS = ["8ded868", "769b8fd"]
LINES_PER_GROUP = 2  # its title, and its example
GIT_AT_ITS_BEST = ["-w", "--ignore-blank-lines", "--color-moved=blocks", "--color-moved-ws=ignore-all-space"]


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout.decode(errors="replace")


def commit_sides(commit):
    sides = {}, {}
    for line in git("diff", "--name-status", "--no-renames", f"{commit}^", commit).splitlines():
        status, path = line.split("\t")
        for side, absent, revision in zip(sides, "AD", (f"{commit}^", commit), strict=True):
            if status != absent and language_of(path):
                side[path] = git("show", f"{revision}:{path}")
    return sides


def folder_side(folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file() and language_of(file.name)]
    return {str(file.relative_to(folder)): file.read_bytes().decode(errors="replace") for file in files}


def git_lines(review, *options):
    """The lines, other than blank ones, that git shows as removed or added."""
    with tempfile.TemporaryDirectory() as folder:
        for name, side in (("old", review.old), ("new", review.new)):
            Path(folder, name).mkdir()
            for path, text in side.items():
                Path(folder, name, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name, path).write_text(text)
        command = ["git", "-c", "color.diff.whitespace=green", "diff", "--no-index", "-M", "--color", *options]
        patch = subprocess.run([*command, "old", "new"], cwd=folder, capture_output=True, check=False).stdout
    marked = [line for line in patch.split(b"\n") if re.match(rb"\x1b\[3[12]m[-+]", line)]
    return sum(bool(re.sub(rb"\x1b\[[0-9;]*m", b"", line)[1:].strip()) for line in marked)


def to_read(review):
    """Each line that the other side of its hunk lacks, ignoring white space."""
    for change in review.changes():
        for hunk in change.hunks:
            for mark, own, other in (("-", hunk.removed, hunk.added), ("+", hunk.added, hunk.removed)):
                known = {b"", *(b"".join(line.split()) for line in other.splitlines())}
                lines = [line for line in own.splitlines() if b"".join(line.split()) not in known]
                yield from (f"{change.path}:{hunk.new.start + 1} {mark}{line.decode()}" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("changes", nargs="*")
    parser.add_argument("--titles", action="store_true", help="print the groups")
    parser.add_argument("--left", action="store_true", help="print what is left to read")
    options = parser.parse_args()
    rows = []
    for name in options.changes or REFACTORINGS:
        review = Review(*(map(folder_side, name.split(",")) if "," in name else commit_sides(name)))
        plain, best, start = git_lines(review), git_lines(review, *GIT_AT_ITS_BEST), time.process_time()
        titles = review.titles()
        seconds, accepted = time.process_time() - start, 0
        for _round in range(5):  # accepting one edit can lay bare another
            if ids := review.ids():
                review.accept(*ids)
                accepted += len(ids)
        left = list(to_read(review))
        rows.append((plain, best, len(left) + LINES_PER_GROUP * accepted))
        print(f"{name}: {figures(*rows[-1])}; {accepted} groups, found in {seconds:.1f} s")
        for line in titles * options.titles + left * options.left:
            print(f"    {line}")
    print(f"In all: {figures(*map(sum, zip(*rows, strict=True)))}")


def figures(plain, best, ours):
    whole = max(plain, 1)
    return f"git diff {plain} lines, git at its best {best} ({best / whole:.2f}), here {ours} ({ours / whole:.2f})"


main()
