"""Every worktree's state."""

import json

import pytest

from tests.repo import numbered


@pytest.fixture
def other(repo):
    repo.commit({"f": numbered(30)})
    repo.git("worktree", "add", "-q", "../other", "-b", "other")
    return repo.at("../other")


def listed(person, field):
    return [each[field] for each in json.loads(person("status", "--all-worktrees", "--json"))["worktrees"]]


def test_a_worktree_goes_from_done_to_ready_to_asking(other, person):
    assert listed(person, "state") == ["done", "done"]
    other.write("f", numbered(30, l3="agent"))
    assert (listed(person, "state"), listed(person, "hunks")) == (["done", "ready"], [0, 1])
    other.run("comment", "reply", other.comment("f:3"), "Which one?", env={"CLAUDECODE": "1"})
    assert listed(person, "state") == ["done", "asking"]


@pytest.mark.parametrize(
    ("theirs", "lines"), [({"l20": "theirs"}, [[21], [20]]), ({"l20": "ours"}, [[], []]), ({"l25": "x"}, [[], []])]
)
def test_worktrees_that_change_the_same_lines_differently_say_so(repo, other, person, theirs, lines):
    repo.write("f", "above\n" + numbered(30, l20="ours"))
    other.commit({"f": numbered(30, **theirs)})
    assert [[each["line"] for each in overlaps] for overlaps in listed(person, "overlaps")] == lines


def test_a_worktree_that_cannot_be_read_is_not_done(repo, other, person):
    repo.git("branch", "gone")
    other.run("scope", "branch:gone")
    repo.git("branch", "-D", "gone")
    assert listed(person, "state") == ["done", "failed"]
