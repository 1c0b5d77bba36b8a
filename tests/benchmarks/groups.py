"""How much of a real change is left to read once its groups are accepted.

    python -m tests.benchmarks.groups [--titles] [COMMIT | OLD_FOLDER,NEW_FOLDER]…

Commits are those of the current repository. Without any, it takes two refactorings of this project.
"""

import argparse
import subprocess
import time
from pathlib import Path

from review_lsp.core.syntax.parser import language_of
from tests.core.groups.review import Review

REFACTORINGS = ["8ded868", "769b8fd"]
LINES_PER_GROUP = 2  # its title, and its example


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


def changed_lines(review):
    """For each hunk, its two sides without white space and blank lines."""
    for hunk in (hunk for change in review.changes() for hunk in change.hunks):
        yield [
            [b"".join(line.split()) for line in side.splitlines() if line.strip()]
            for side in (hunk.removed, hunk.added)
        ]


def to_read(review):
    """The lines that the other side of their hunk lacks."""
    count = 0
    for old, new in changed_lines(review):
        both = set(old) & set(new)
        count += sum(line not in both for line in old + new)
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("changes", nargs="*")
    parser.add_argument("--titles", action="store_true")
    options = parser.parse_args()
    all_before = all_after = 0
    for name in options.changes or REFACTORINGS:
        review = Review(*(map(folder_side, name.split(",")) if "," in name else commit_sides(name)))
        before, start = to_read(review), time.process_time()
        titles = review.titles()
        seconds, accepted = time.process_time() - start, 0
        for _round in range(5):  # accepting one edit can lay bare another
            if ids := review.ids():
                review.accept(*ids)
                accepted += len(ids)
        after = to_read(review) + LINES_PER_GROUP * accepted
        print(f"{name}: {before} lines without groups, {after} with {accepted} groups, found in {seconds:.1f} s")
        if options.titles:
            print(*(f"    {title}" for title in titles), sep="\n")
        all_before, all_after = all_before + before, all_after + after
    print(f"In all: {all_after} of {all_before} lines, or {all_after / max(all_before, 1):.2f}")


main()
