"""A round in a repository that jj shares with git, with the real jj."""

import json

import pytest

from tests.repo import numbered


def current_change(jj):
    return jj("log", "--no-graph", "-r@", "-Tchange_id")


def test_a_review_goes_on_through_jjs_commits_and_onto_the_trunk(repo, jj, person):
    repo.write("a", numbered(30, l1="one", l20="two"))
    person("comment", "add", "a:20", "Why?")
    person("accept", person.hunks()[0]["id"])
    for command in ("git init --colocate", "commit -m One", "describe -m Two", "bookmark set main -r @-", "new"):
        jj(*command.split())
        assert person.lines() == ["-line 20", "+two"], command
        assert person.comments() == ["Why?"], command
    assert json.loads(person("status", "--json"))["branch"].startswith("jj:")
    assert ".jj" not in person("status")


def test_each_line_of_work_has_its_review_and_leaving_one_reverts_nothing(repo, jj, person):
    jj("git", "init", "--colocate")
    first = current_change(jj)
    repo.write("a", numbered(30, l1="one"))
    person("comment", "add", "a:1", "Why?")
    person("accept", "a")
    jj("new", "main")
    assert (person.lines(), person.comments()) == ([], [])
    repo.write("b", "other\n")
    assert person.lines() == ["+other"]

    jj("new", first)
    assert (person.lines(), person.comments()) == ([], ["Why?"])
    repo.write("a", numbered(30, l1="one", l20="two"))
    person("diff")
    person("accept", "a")
    jj("edit", first)
    assert person.lines() == []
    repo.write("a", numbered(30))
    assert "-one" in person.lines()  # accepted text that is really gone


@pytest.mark.parametrize("command", ["new main", "rebase -d main"])
def test_a_colleagues_commit_is_not_for_review(repo, jj, person, command):
    repo.sh("git clone -q . ../theirs; git remote add origin ../theirs; git fetch -q; git branch -qu origin/main")
    jj("git", "init", "--colocate")
    jj("bookmark", "track", "main@origin")
    repo.write("b", "ours\n")
    assert person.lines() == ["+ours"]
    jj("commit", "-m", "Ours")
    repo.at("../theirs").commit({"a": numbered(30, l5="theirs")})
    jj("git", "fetch")
    jj(*command.split())
    assert "theirs" in repo.read("a")
    assert person.lines() == (["+ours"] if "rebase" in command else [])


def test_what_jj_would_not_heed_is_refused_or_pointed_out(repo, jj, person):
    jj("git", "init", "--colocate")
    repo.write("a", numbered(30, l1="one", l20="two"))
    person("accept", person.hunks()[0]["id"])
    assert "jj commit" in repo.refused("stage")
    assert "jj commit" in repo.refused("commit", "-m", "One")
    assert "`jj git push` runs no hooks" in person("setup", "git")


def test_a_workspace_without_git_is_told_so(repo, jj):
    jj("git", "init", "--colocate")
    jj("workspace", "add", "../second")
    refusal = repo.at("../second").refused("status")
    assert "jj workspace" in refusal
    assert "git init" not in refusal


def test_the_agents_commit_on_the_trunk_stays_in_review_in_the_next_line_of_work(repo, jj, person):
    jj("git", "init", "--colocate")
    assert person.lines() == []
    repo.write("b", "unseen\n")
    for command in ("commit -m Work", "bookmark set main -r @-", "new main"):
        jj(*command.split())
    assert person.lines() == ["+unseen"]
