"""Each case runs in a process of its own, since one with other threads never forks."""

import os
import sys

import pytest

from tests.repo import numbered

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="work is shared only on Linux, with two cores"
)

SCRIPT = """
import os, threading
from review_lsp.review.listing import halves
halves.WORTH_A_FORK, parent = 0, os.getpid()
begun, begin = os.pipe()

def work(number):
    if os.getpid() != parent:
        os.write(begin, b".")
    elif number == 1 and threading.active_count() == 1:
        os.read(begun, 1)  # or this process might do it all before the other has started
    {first}
    return number, os.getpid()

{before}
results = halves.in_halves(work, range(20), list[tuple[int, int]])
assert [number for number, pid in results] == list(range(20))
print(len({{pid for number, pid in results}}))
"""
EAGER = """
import sys
from review_lsp.__main__ import main
from review_lsp.core.changes.diff import engine
from review_lsp.review.listing import halves
engine()
halves.WORTH_A_FORK = float(sys.argv.pop(1))
main()
"""


def processes(repo, first="", before=""):
    return repo.process(sys.executable, "-c", SCRIPT.format(first=first, before=before)).stdout.strip()


def test_two_processes_share_the_work_and_keep_its_order(repo):
    assert processes(repo) == "2"


@pytest.mark.parametrize("failure", ["raise ValueError", "os.kill(os.getpid(), 9)"])
def test_work_that_the_other_process_drops_is_done_here(repo, failure):
    assert processes(repo, first=f"if os.getpid() != parent: {failure}") == "1"


def test_a_process_with_threads_does_not_fork(repo):
    assert processes(repo, before="threading.Thread(target=threading.Event().wait, daemon=True).start()") == "1"


def test_sharing_changes_no_answer(repo):
    texts = {f"{n}.py": numbered(20, l3=f"total_{n} = price_{n} * quantity_{n}") for n in range(8)}
    repo.commit(texts)
    notes = ",".join(f'{{"path": "{path}", "line": 3, "text": "Why?"}}' for path in texts)
    repo.run("comment", "import", "-", stdin=f"[{notes}]")
    for n, (path, text) in enumerate(texts.items()):
        repo.write(path if n % 4 else f"moved/{path}", text.replace("line 9", "breakpoint()").replace("*", "+"))
    repo.sh("rm 0.py 4.py")
    for command in (["diff"], ["comment", "list"], ["finding", "list"]):
        shared, alone = (
            repo.process(sys.executable, "-c", EAGER, worth, *command, "--json").stdout for worth in ("0", "inf")
        )
        assert shared == alone and "7.py" in shared
