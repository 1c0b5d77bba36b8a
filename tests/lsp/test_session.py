"""The session that the server and the web page share."""

import errno
import queue
import random
import sys

import pytest

from review_lsp.git import notices
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.opening import open_review
from review_lsp.review.session.session import Session
from tests.repo import numbered

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it compares Linux's ways of watching")


class Listener:
    def __init__(self, repo):
        self.session = Session(lambda: open_review(str(repo.root)))
        self.events = queue.SimpleQueue()
        self.session.subscribe(self.events.put)
        self.session.start_watching()
        while not self.session.is_watching:
            self.events.get(timeout=30)

    def paths(self):
        return sorted(change.path for change in self.session.snapshot().changes)

    def hears_of(self, path):
        """Waits for the event, and returns every path named up to then."""
        heard = set()
        while path not in heard:
            heard |= self.events.get(timeout=30).paths
        return heard

    def hears_of_everything(self):
        while not self.events.get(timeout=30).everything:
            pass


@pytest.fixture
def listen(repo, in_process):
    repo.commit({"a.py": numbered(9), "src/b.py": "b\n", ".gitignore": "build/\n*.log\n"})
    listeners = []
    yield lambda: listeners.append(Listener(repo)) or listeners[-1]
    for listener in listeners:
        listener.session.close()


def test_a_write_that_has_ended_is_in_the_next_snapshot(repo, listen):
    listener = listen()
    assert listener.paths() == []
    repo.write("a.py", "changed\n")
    assert listener.paths() == ["a.py"]
    repo.write("new/deep/c.py", "c\n")
    assert listener.paths() == ["a.py", "new/deep/c.py"]
    repo.write("new/deep/d.py", "d\n")
    repo.write("a.py", numbered(9))
    assert listener.paths() == ["new/deep/c.py", "new/deep/d.py"]
    repo.sh("mv new old; rm -r src")
    assert listener.paths() == ["old/deep/c.py", "old/deep/d.py", "src/b.py"]


def test_ignored_files_make_no_event_until_they_are_no_longer_ignored(repo, listen):
    repo.write("build/deep/out.js", "1\n")
    listener = listen()
    repo.write("build/deep/out.js", "2\n")
    repo.write("run.log", "2\n")
    repo.write("a.py", "changed\n")
    assert listener.hears_of("a.py") == {"a.py"}
    repo.write(".gitignore", "*.log\n")
    assert listener.paths() == [".gitignore", "a.py", "build/deep/out.js"]
    repo.write("build/deep/more.js", "3\n")
    listener.hears_of("build/deep/more.js")


@pytest.mark.parametrize("rules", [".gitignore", "src/.gitignore", ".git/info/exclude"])
def test_files_that_a_new_rule_names_are_still_watched(repo, listen, rules):
    listener = listen()
    assert listener.paths() == []
    repo.sh(f"printf '%s\\n' b.py new/ .gitignore >>{rules}; mkdir -p src/new/deep")
    listener.paths()
    for path in ("src/b.py", "src/new/deep/c.py"):
        repo.write(path, "changed\n")
        assert path in listener.paths()


@pytest.mark.parametrize("seed", range(3))
def test_the_session_agrees_with_a_fresh_review_while_ignore_rules_change(repo, listen, seed):
    def shown(changes):
        return [(change.path, [hunk.added for hunk in change.hunks]) for change in changes]

    chance, listener, steps = random.Random(seed), listen(), []
    listener.paths()
    for number in range(30):
        file = chance.choice(["a.py", "src/b.py", "src/c.py", "out/deep/d.py", "build/e.py"])
        rules = chance.choice([".gitignore", "src/.gitignore", ".git/info/exclude", "../excludes"])
        pattern = chance.choice(["*", "*.py", "b.py", "c.py", "out/", "src/", "!build/"])
        write = f"mkdir -p $(dirname {file}); echo {number} >>{file}"
        choices = [write] * 5 + [f"echo '{pattern}' >>{rules}"] * 3
        choices += [f": >{rules}", f"rm -f {file}", f"git rm -qf --cached {file}", f"git add -f {file}"]
        choices += ["git config core.excludesFile ../excludes", "review-lsp ignores --accept"]
        choices += ["review-lsp accept .gitignore", "review-lsp undo"]
        steps.append(chance.choice(choices))
        repo.sh(f"{steps[-1]} || true")
        fresh = list_changes(open_review(str(repo.root)))
        assert sorted(shown(listener.session.snapshot().changes)) == sorted(shown(fresh)), steps


def test_a_tracked_file_in_an_ignored_folder_is_watched(repo, listen):
    listener = listen()
    repo.write("build/kept.js", "1\n")
    repo.git("add", "-f", "build/kept.js")
    assert listener.paths() == ["build/kept.js"]
    repo.write("build/kept.js", "2\n")
    listener.hears_of("build/kept.js")


def test_a_write_in_a_nested_repository_is_a_change_to_that_repository(repo, listen):
    repo.sh("git init -q inner; cd inner; echo 1 > x; git add x; git commit -qm x")
    listener = listen()
    repo.write("inner/x", "2\n")
    assert listener.hears_of("inner") == {"inner"}


def test_a_large_snapshot_that_was_packed_still_sees_an_edit_of_the_same_size(repo, listen):
    names = [f"many/{number}.py" for number in range(301)]
    repo.commit(dict.fromkeys(names, numbered(400)))
    for name in names:
        repo.write(name, numbered(400, l7="line X"))
    listener = listen()
    listener.session.snapshot().pack_texts(but=())
    assert "data" not in vars(listener.session.snapshot().changes[0].old)
    repo.write(names[0], numbered(400, l7="line Y"))
    repo.write(names[1], numbered(400))
    added = {change.path: change.hunks[0].added for change in listener.session.snapshot().changes if change.old}
    assert (added[names[0]], names[1] in added, added[names[2]]) == (b"line Y\n", False, b"line X\n")


def test_the_branch_and_the_scope_are_never_stale(repo, listen):
    session = listen().session
    repo.git("switch", "-qc", "topic")
    assert session.review().head.branch == "topic"
    repo.run("scope", "staged")
    assert str(session.review().scope) == "staged"


def test_another_process_writing_to_the_store_is_an_event(repo, listen):
    listener = listen()
    assert listener.session.snapshot().threads == []
    while not listener.events.empty():
        listener.events.get()
    repo.comment("a.py:2", "Why?")
    listener.hears_of_everything()
    assert [thread.comment.text for thread in listener.session.snapshot().threads] == ["Why?"]


def test_the_review_stays_true_when_watches_run_out(repo, listen, monkeypatch):
    def refuse(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    listener = listen()
    repo.write("src/b.py", "changed\n")
    listener.hears_of("src/b.py")
    repo.write("new/c.py", "c\n")
    assert listener.paths() == ["new/c.py", "src/b.py"]


def test_systems_that_watch_whole_trees_give_the_same_review(repo, listen, monkeypatch):
    monkeypatch.setattr(notices, "listen", notices.TreeNotices)
    listener = listen()
    assert listener.paths() == []
    repo.write("new/c.py", "c\n")
    assert listener.paths() == ["new/c.py"]
    while listener.events.empty() or "src/b.py" not in listener.events.get().paths:
        repo.sh("echo more >> src/b.py; sleep 0.1")  # watchfiles does not say when it has begun


def test_a_listing_runs_no_rule_and_the_next_snapshot_builds_on_it(repo, listen, monkeypatch):
    session = listen().session
    repo.write("a.py", "breakpoint()\n")
    with monkeypatch.context() as patched:
        patched.delattr("review_lsp.review.session.snapshots.list_findings")
        listing = session.listing()
    snapshot = session.snapshot()
    assert snapshot.changes is listing.changes
    assert [finding.claim.rule for finding in snapshot.findings] == ["debug-leftover"]
