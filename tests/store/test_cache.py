"""The cache of derived results: it saves time, and never changes an answer."""

import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.lru import LruCache
from review_lsp.store import cache as module
from review_lsp.store.cache import Cache
from tests.repo import COMMAND, numbered


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """With no memory, as if each call came from a new process."""
    monkeypatch.setattr(module, "_memory", LruCache(0))
    return Cache(str(tmp_path), writes_to_disk=True)


def texts(cache, numbers, computed=None):
    def compute(number):
        if computed is not None:
            computed.append(number)
        return f"text {number} " * 20

    found = cache.get_many("texts", {number: number for number in numbers}, str, compute)
    assert found == {number: f"text {number} " * 20 for number in numbers}


def test_only_what_is_missing_is_computed(cache):
    computed = []
    texts(cache, [1, 2], computed)
    texts(cache, [2, 3, 1], computed)
    assert computed == [1, 2, 3]
    assert cache.get("another kind", 1, str, lambda: "other") == "other"


def test_another_version_of_the_product_computes_again(cache, monkeypatch):
    texts(cache, [1])
    monkeypatch.setattr(module, "_code_version", lambda: "next")
    assert cache.get("texts", 1, str, lambda: "new") == "new"


def test_the_file_is_private(cache):
    texts(cache, [1])
    assert [os.stat(path).st_mode & 0o077 for path in (cache.file, os.path.dirname(cache.file))] == [0, 0]


@pytest.mark.parametrize("seed", range(30))
def test_damage_anywhere_in_the_file_changes_no_result(cache, seed):
    texts(cache, range(100))
    chance, data = random.Random(seed), bytearray(Path(cache.file).read_bytes())
    for _ in range(20):
        data[chance.randrange(len(data) if seed % 2 else 4096)] = chance.randrange(256)
    Path(cache.file).write_bytes(data)
    texts(cache, range(110))


def test_a_file_that_is_no_database_is_replaced(cache):
    texts(cache, [1])
    Path(cache.file).write_text("nonsense" * 100)
    computed = []
    texts(cache, [1], computed)
    texts(cache, [1], computed)
    assert computed == [1]


def test_a_locked_or_unwritable_cache_only_costs_time(cache, tmp_path):
    texts(cache, [1])
    with closing(sqlite3.connect(cache.file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        texts(cache, [1, 2])
    texts(Cache(str(tmp_path / "gone"), writes_to_disk=True), [1])
    assert not (tmp_path / "gone").exists()


def test_threads_may_use_and_delete_it_at_once(cache):
    def work(number):
        texts(cache, range(number, number + 20))
        if number % 7 == 0:
            cache.clear()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(60)))


def test_the_oldest_results_make_room(cache, monkeypatch):
    monkeypatch.setattr(module, "DISK_LIMIT", 100_000)
    for start in range(0, 2000, 100):
        texts(cache, range(start, start + 100))
        assert os.path.getsize(cache.file) <= 100_000
    computed = []
    texts(cache, [0, 1999], computed)
    assert computed == [0]


def test_an_editors_cache_reads_the_file_and_never_writes_it(cache, tmp_path):
    texts(cache, [1])
    before, computed = Path(cache.file).read_bytes(), []
    texts(Cache(str(tmp_path), writes_to_disk=False), [1, 2], computed)
    assert (computed, Path(cache.file).read_bytes()) == ([2], before)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3000))))
def test_memory_keeps_the_newest_entries_within_its_limit(puts):
    memory = LruCache(5000)
    for key, size in puts:
        memory.put(key, size, size)
        assert memory.get(key) == size
        assert sum(size for _key, size in memory.items()) <= 5000


def test_a_repeated_listing_loads_no_diff_engine_or_patterns_and_reads_no_blob(repo):
    repo.commit({"a.py": numbered(30), "old.py": numbered(40), ".gitattributes": "* text=auto\n"})
    repo.sh("mv old.py new.py; echo more >>new.py; echo 'password = \"k8Zq!p2Lm9x\"' >>a.py")

    def listing():
        done = repo.process(
            COMMAND[0], "-X", "importtime", *COMMAND[1:], "diff", "--json", env={"GIT_TRACE": str(trace)}
        )
        log = done.stderr + trace.read_text()
        trace.unlink()
        return done.stdout, [word for word in ("pygit2", "secrets.tokens", "cat-file") if word in log]

    trace = repo.root.parent / "trace"
    first, used = listing()
    assert used == ["pygit2", "secrets.tokens", "cat-file"]
    assert listing() == (first, [])


def test_an_edit_that_keeps_the_size_and_the_time_is_listed(repo):
    repo.commit({"a.py": "one\n"})
    repo.write("a.py", "two\n")
    assert repo.added() == ["two"]
    before = os.stat(repo.root / "a.py")
    repo.write("a.py", "ten\n")
    os.utime(repo.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.added() == ["ten"]


def test_findings_follow_the_rule_settings(repo):
    repo.commit({"a.py": "x = 1\n"})
    repo.write("a.py", "x = 1\nbreakpoint()\n")
    [finding] = repo.json("finding", "list")["findings"]
    repo.configure(f'[rules]\noff = ["{finding["rule"]}"]\n')
    assert repo.json("finding", "list")["findings"] == []


def test_help_loads_no_git_library(repo):
    assert "gitdb" not in repo.process(COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help").stderr
