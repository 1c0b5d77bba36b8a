"""Lines that another process appends during a reject: `python -m tests.benchmarks.racing [TRIES]`.

Every line must end up in the file or in the journal. The exit status is 1 if one does not.
"""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.errors import ReviewError
from review_lsp.review.journal.entries import commit, exclusively
from review_lsp.review.journal.writes import Write
from review_lsp.review.opening import open_review
from review_lsp.store import journal, texts
from tests.actors import PERSON
from tests.repo import Repo, numbered, scratch_environment

BASE, CHANGED = numbered(30).encode(), numbered(30, l5="five").encode()
WRITERS = ["reopens", "holds", "renames"]


def writer(file, pipe):
    while order := pipe.recv():
        kind, delay, line = order
        time.sleep(delay)
        if kind == "renames":
            Path(f"{file}.tmp").write_bytes(CHANGED + line)
            os.replace(f"{file}.tmp", file)
        else:
            with open(file, "ab", buffering=0) as opened:
                time.sleep(0.003 if kind == "holds" else 0)
                opened.write(line)
        pipe.send("done")


def race(review, file, pipe, order):
    """Make a reject's write, as `reject` does once it has planned it. Returns what became of the line."""
    file.write_bytes(CHANGED)
    newest, line = journal.newest_id(review.store), order[2]
    pipe.send(order)
    try:
        with exclusively(review):
            write = Write("file", "a.py", Version(FILE, CHANGED), Version(FILE, BASE))
            commit(review, PERSON, "reject", {"en": "Rejected."}, [write])
        verdict = "rejected"
    except ReviewError:
        verdict = "refused"
    pipe.recv()
    entries = range(newest + 1, journal.newest_id(review.store) + 1)
    saved = [write.before for entry in entries for write in journal.writes(review.store, entry)]
    in_journal = any(line in texts.get(review.store, version.digest) for version in saved)
    if line in file.read_bytes():
        return f"{verdict}, in the file" + (" (written just as it was replaced)" if in_journal else "")
    return f"{verdict}, only in the journal" if in_journal else "LOST"


def main(tries):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder, "repo"), scratch_environment(Path(folder, "env")))
        repo.commit({"a.py": BASE})
        os.environ.clear()
        os.environ.update(repo.env)
        file, (pipe, other_end) = repo.root / "a.py", multiprocessing.Pipe()
        process = multiprocessing.Process(target=writer, args=(file, other_end), daemon=True)
        process.start()
        review, dice, outcomes, delay = open_review(str(repo.root)), random.Random(1), Counter(), 0.01
        for number in range(tries):
            kind = WRITERS[number % len(WRITERS)]
            outcome = race(review, file, pipe, (kind, delay * dice.uniform(0.9, 1.1), b"appended %d\n" % number))
            delay *= 1.03 if outcome.startswith("refused") else 0.97  # home in on the moment of the write
            outcomes[kind, outcome] += 1
        pipe.send(None)
        process.join()
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{count:6}  a writer that {kind}: {outcome}")
    lost = sum(count for (_kind, outcome), count in outcomes.items() if outcome == "LOST")
    print(f"{lost} of {tries} lines lost")
    return lost > 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000))
