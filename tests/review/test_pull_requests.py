"""Opening a pull request in a worktree of its own."""

import pytest

from tests.github import stand_in
from tests.repo import Repo, numbered


@pytest.fixture
def fork(repo):
    with stand_in(repo) as github:
        yield github.fork


def push(fork, files):
    fork.commit(files)
    fork.git("push", "-qf", "origin", "HEAD:refs/pull/7/head")


def enter(repo, scope="pr:7"):
    return Repo(repo.run("scope", scope).rpartition(" is ")[2].strip(), repo.env)


def test_a_forks_pull_request_is_reviewed_without_touching_the_checkout(repo, fork):
    repo.write("f", "my own work\n")
    fork.sh(
        "git checkout -q --detach origin/main; echo later >later; git add .; git commit -qm Later; "
        "git push -q origin HEAD:main"
    )
    assert repo.added("--scope", "pr:7") == ["theirs"]
    worktree = enter(repo)
    repo.comment("f:3", "Please *explain*")
    assert (worktree.json("diff")["scope"], len(worktree.comments())) == ("pr:7", 1)
    assert "### `f:3` (queued)\n\n```\ntheirs\n```\n\nPlease *explain*" in repo.run("export")
    repo.run("scope", "auto")
    assert (repo.added(), repo.comments()) == (["my own work"], [])
    assert repo.git("status", "--porcelain", "--branch") == "## main\n M f\n"


def test_after_a_force_push_only_what_is_new_shows(repo, fork):
    worktree = enter(repo)
    worktree.run("approve", "--unseen")
    fork.git("reset", "-q", "--hard", "origin/main")
    push(fork, {"f": numbered(30, l3="theirs", l27="newer")})
    assert worktree.added("--scope", "pr:7") == ["newer"]


def test_new_commits_never_replace_work_in_the_worktree(repo, fork):
    worktree = enter(repo)
    worktree.write("f", "edited here\n")
    push(fork, {"f": numbered(30, l27="newer")})
    assert "has new commits" in repo.refused("scope", "pr:7")
    assert worktree.read("f") == "edited here\n"


def test_a_url_means_its_own_repository(repo, fork):
    fork.sh("git clone -q --bare . ../github/else/where.git; git remote set-url origin ../github/else/where.git")
    push(fork, {"g": "elsewhere\n"})
    assert repo.added("--scope", "https://github.com/else/where/pull/7/files") == ["elsewhere"]
    assert repo.added("--scope", "pr:7") == ["theirs"]


def test_a_pull_requests_hooks_do_not_run(repo, fork):
    fork.sh(f"mkdir hooks; printf '#!/bin/sh\\ntouch {repo.root}/ran' >hooks/post-checkout; chmod +x hooks/*")
    push(fork, {})
    repo.git("config", "core.hooksPath", "hooks")
    assert (enter(repo).root / "hooks/post-checkout").exists()
    assert not (repo.root / "ran").exists()


def test_what_is_missing_is_explained(repo, fork):
    assert "Could not resolve" in repo.refused("scope", "pr:8")
    del repo.env["GH_TOKEN"]
    assert "gh auth login" in repo.refused("scope", "pr:7")
    (repo.bin / "gh").unlink()
    assert "was not found" in repo.refused("scope", "pr:7")
    assert repo.run("scope") == "auto\n"


def test_a_check_of_a_pull_request_sees_its_latest_commits(repo, fork):
    gate = ("check", "--no-ai", "--scope", "pr:7", "--fail-on", "medium")
    repo.run(*gate)
    push(fork, {"a.py": "breakpoint()\n"})
    assert "a.py:1" in repo.run(*gate, code=1)


def test_the_checkout_keeps_its_queue_while_a_pull_request_is_the_scope(repo, fork):
    repo.comment("f:1")
    worktree = enter(repo)
    repo.comment("f:3")
    queues = repo.json("status", "--all-worktrees")["worktrees"]
    assert [(each["root"], each["queued"]) for each in queues] == [(str(repo.root), 1), (str(worktree.root), 1)]
