"""Crashes, full disks, damage and many processes: nothing is lost."""

import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from review_lsp.core.errors import Unanswered
from review_lsp.review.opening import open_review
from review_lsp.review.state.editor import Buffer, Editor
from review_lsp.review.verdicts.rejecting import reject
from review_lsp.review.verdicts.selection import Selection
from review_lsp.store.database import Store
from tests.actors import PERSON
from tests.repo import COMMAND, numbered

BASE, CHANGED = numbered(9), numbered(9, l5="five")

# Runs the command, and kills it just before its Nth step that reaches the disk, git or the store's file.
KILLED_AT = """
import os, signal, sys
from review_lsp.__main__ import main
from review_lsp.git import writing
from review_lsp.store import journal
left, started = int(sys.argv.pop(1)), False
def step(*_):
    global left
    if started and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
def before(module, name):
    original = getattr(module, name)
    def wrapped(*args, **options):
        global started
        started = started or name == "add"
        step()
        return original(*args, **options)
    setattr(module, name, wrapped)
for module, name in [(journal, "add"), (journal, "find"), (journal, "set_state"), (os, "fsync"), (os, "replace")]:
    before(module, name)
before(writing, "exchange")
before(writing, "wait_for_writers")
sys.addaudithook(lambda event, args: event == "subprocess.Popen" and step())
main()
"""


@pytest.fixture
def repo(repo):
    repo.commit({"f": BASE, "g": BASE})
    repo.write("f", CHANGED)
    repo.write("g", CHANGED)
    return repo


def store_file(repo):
    return repo.root / ".git/review-lsp/store.sqlite3"


def test_a_rejection_killed_at_any_step_happens_whole_or_not_at_all(repo):
    repo.git("add", "f")
    outcomes = []
    for step in range(50):
        done = repo.process(sys.executable, "-c", KILLED_AT, str(step), "reject", "f", "g", code=None)
        repo.run("log")  # any command settles it
        state = (repo.read("f"), repo.read("g"), repo.git("show", ":f"))
        assert state in ((BASE,) * 3, (CHANGED,) * 3)
        assert repo.git("ls-files", "--others") == ""
        outcomes.append(state[0] == BASE)
        if outcomes[-1]:
            repo.run("undo")
            assert (repo.read("f"), repo.read("g"), repo.git("show", ":f")) == (CHANGED,) * 3
        if done.returncode == 0:
            break
    assert outcomes[-2:] == [True, True] and outcomes.count(False) >= 6


@pytest.mark.parametrize("kilobytes", [1, 600], ids=["journal", "file"])
def test_a_full_disk_refuses_the_rejection(repo, kilobytes):
    repo.commit({"big": "filler\n" * 100_000})
    repo.write("big", "precious\n" + "filler\n" * 100_000)
    repo.run("diff")
    limited = f"trap '' XFSZ; ulimit -f {kilobytes}; exec \"$@\""
    said = repo.process("bash", "-c", limited, "-", *COMMAND, "reject", "big", code=3).stderr
    assert "cannot be written" in said
    assert repo.added("big") == ["precious"]
    assert (repo.git("ls-files", "--others"), repo.json("log")["entries"]) == ("", [])


def test_a_read_only_file_refuses_the_whole_rejection(repo):
    repo.sh("chmod a-w g")
    assert "g is read-only" in repo.refused("reject", "f", "g")
    assert (repo.read("f"), repo.read("g")) == (CHANGED, CHANGED)


def test_unsaved_edits_in_an_editor_refuse_a_write_until_it_is_gone(repo):
    editor = Editor(apply=None, settings={})
    editor.buffers["f"] = Buffer(b"typing", unsaved=True, can_hold=None)
    editor.announce(Store(str(store_file(repo).parent)), ".")
    assert "unsaved edits to f" in repo.refused("reject", "f")
    editor.close()
    repo.run("reject", "f")
    assert repo.read("f") == BASE


def test_many_processes_lose_no_update(repo):
    repo.commit({"f": numbered(40), "g": BASE})
    repo.write("f", numbered(40, **{f"l{n}": f"new {n}" for n in range(3, 40, 5)}))
    with ThreadPoolExecutor(8) as pool:  # the first of them makes the store
        list(pool.map(lambda n: repo.comment("g:1", str(n)), range(8)))
        ids = [hunk["id"] for hunk in repo.hunks()]
        list(pool.map(repo.run, ["accept", "reject"] * 4, ids))
    assert (len(repo.comments()), repo.hunks()) == (8, [])
    assert repo.read("f") == numbered(40, **{f"l{n}": f"new {n}" for n in range(3, 40, 10)})


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_damaged_store_is_reported_and_left_alone(repo, content):
    repo.run("status")
    store_file(repo).write_bytes(content)
    assert "is damaged" in repo.refused("diff")
    assert "is damaged" in repo.run("doctor", code=3)
    assert store_file(repo).read_bytes() == content


def test_a_newer_store_is_reported_and_left_alone(repo):
    repo.run("status")
    with closing(sqlite3.connect(store_file(repo))) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = store_file(repo).read_bytes()
    assert "newer review-lsp" in repo.refused("approve")
    assert store_file(repo).read_bytes() == before


def test_the_state_folder_can_be_moved_and_shared(repo, tmp_path):
    repo.env["REVIEW_LSP_STATE_DIR"] = str(tmp_path / "state")
    repo.comment("f:1")
    repo.git("clone", "-q", ".", "../other")
    assert (len(repo.comments()), repo.at("../other").comments(), store_file(repo).exists()) == (1, [], False)


def test_purge_asks_and_keeps_what_reviews_need(repo):
    repo.write("secret", "rejected bytes\n")
    repo.comment("g:5", "open")
    repo.run("comment", "resolve", repo.comment("g:1", "resolved"))
    repo.run("accept", "f")
    repo.run("reject", "secret")
    assert "Nothing was removed" in repo.refused("purge", stdin="n\n")
    repo.run("purge", stdin="y\n")
    (entry,) = [str(entry["id"]) for entry in repo.json("log")["entries"] if entry["verb"] == "reject"]
    assert repo.run("log", entry, "secret") == "rejected bytes\n"
    repo.run("purge", "--days", "0", "--yes")
    assert "no such bytes" in repo.refused("log", entry, "secret")
    assert "nothing to undo" in repo.refused("undo")
    assert [(comment["text"], comment["excerpt"]) for comment in repo.comments("--all")] == [("open", ["five"])]
    assert list(repo.files()) == ["g"]


def test_an_edit_that_the_editor_may_yet_make_keeps_its_bytes(repo, in_process):
    def stall(path, before, after):
        raise Unanswered("No answer.", hint="")

    repo.commit({"late": "old\n"})
    repo.write("late", "new\n")
    editor = Editor(stall, {})
    editor.buffers["late"] = Buffer(b"new\n", False, lambda data: True)
    with pytest.raises(Unanswered):
        reject(open_review(str(repo.root), editor=editor), PERSON, Selection(paths=["late"]))
    assert "interrupted" in repo.run("log")
    assert repo.run("log", "1", "late") == "new\n"
