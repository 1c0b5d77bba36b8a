"""A store that the first release wrote opens whole."""

import json
import os
import shutil
import sqlite3
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from review_lsp.store.database import Store
from tests.repo import Repo, numbered, scratch_environment
from tests.store.make_version_1 import ARCHIVE
from tests.store.test_schema import describe

# For each statement of the migration in turn, a child is killed just before it. Prints what each child left behind.
KILLED_AT_EACH_STEP = """
import itertools, os, signal, sqlite3, sys
from contextlib import closing
from review_lsp.store.database import Store
connect = sqlite3.connect
def dump():
    with closing(connect(sys.argv[1] + "/store.sqlite3")) as store:
        return store.execute("PRAGMA user_version").fetchone(), list(store.iterdump())
before = dump()
for step in itertools.count():
    if (child := os.fork()) == 0:
        steps = itertools.count()
        def doomed(*args, **options):
            connection = connect(*args, **options)
            connection.set_trace_callback(lambda sql: next(steps) == step and os.kill(os.getpid(), signal.SIGKILL))
            return connection
        sqlite3.connect = doomed
        Store(sys.argv[1])
        os._exit(0)
    if os.waitpid(child, 0)[1] != signal.SIGKILL:
        break
    print("whole" if dump() == before else "changed")
"""

# Both processes have read the old version before either migrates.
MEETING = """
import os, sys, time
from review_lsp.store import schema
from review_lsp.store.database import Store
migrate = schema.migrate
def together(connection):
    os.mkdir(os.path.join(sys.argv[2], str(os.getpid())))
    while len(os.listdir(sys.argv[2])) < 2:
        time.sleep(0.001)
    migrate(connection)
schema.migrate = together
print(Store(sys.argv[1]).rows("SELECT uid FROM comments"))
"""


@pytest.fixture
def repo(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="tar")
    return Repo(tmp_path / "repo", scratch_environment(tmp_path / "env"))


@pytest.fixture
def folder(repo):
    return str(repo.root / ".git/review-lsp")


def within(old, new):
    """`new` without the fields that `old` did not have."""
    if isinstance(old, dict):
        return {name: within(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


def assert_lists_what_the_release_did(repo, *listings):
    printed = json.loads(repo.read("../printed.json"))
    for listing in listings or printed:
        assert within(printed[listing], repo.json(*listing.split())) == printed[listing]


def test_everything_is_listed_as_before_with_the_same_ids(repo):
    assert_lists_what_the_release_did(repo)
    assert repo.json("status")["rejections"] == 2


def test_the_schema_is_that_of_a_new_store_and_all_references_hold(folder, tmp_path):
    with closing(sqlite3.connect(f"{folder}/store.sqlite3")) as released:
        assert released.execute("PRAGMA user_version").fetchone() == (1,)
    store = Store(folder)
    assert describe(store) == describe(Store(str(tmp_path / "new")))
    assert store.rows("PRAGMA foreign_key_check") == []


def test_two_copies_of_a_store_share_no_global_id(folder, tmp_path):
    stores = Store(shutil.copytree(folder, str(tmp_path / "copy"))), Store(folder)
    ids = [
        uid for store in stores for (uid,) in store.rows("SELECT uid FROM comments UNION ALL SELECT uid FROM replies")
    ]
    assert len(set(ids)) == len(ids) == 12


def test_the_undo_history_goes_on_in_both_directions(repo):
    repo.run("redo")
    assert repo.hunks() == []
    for _entry in range(5):
        repo.run("undo")
    assert "nothing to undo" in repo.refused("undo")
    assert repo.read("a.py") == numbered(30, l5="five", l15="fifteen", l25="eval(one)", l29="exec(other)")
    assert (repo.root / "private.txt").stat().st_mode & 0o777 == 0o600
    assert "five" in repo.added() and "Oops." in [comment["text"] for comment in repo.comments()]


def test_the_persons_old_words_get_their_name_with_their_next_write(repo):
    repo.git("config", "user.name", "A Name")
    repo.comment("a.py:1")
    authors = {(comment["author"], comment["author_name"]) for comment in repo.comments("--all")}
    assert authors == {("you", "A Name"), ("check", "check")}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_leaves_the_old_store_whole(repo, folder):
    left = repo.process(sys.executable, "-c", KILLED_AT_EACH_STEP, folder).stdout.split()
    assert set(left) == {"whole"} and len(left) > 50
    assert_lists_what_the_release_did(repo, "comment list --all", "log")


def test_two_processes_migrate_at_once(repo, folder, tmp_path):
    (tmp_path / "arrived").mkdir()
    command = sys.executable, "-c", MEETING, folder, tmp_path / "arrived"
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _number: repo.process(*command).stdout, range(2))
    assert one == other
    assert_lists_what_the_release_did(repo, "comment list --all")
