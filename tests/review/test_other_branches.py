"""Opening someone else's branch in a worktree of its own."""

import pytest

from tests.repo import Repo, numbered


@pytest.fixture
def theirs(repo):
    """A teammate's clone, on the branch agent/fix, which is pushed but not fetched yet."""
    repo.commit({"f": numbered(30)})
    repo.sh("git clone -q --bare . ../home.git; git clone -q ../home.git ../theirs")
    repo.sh("git remote add origin ../home.git; git fetch -q; git branch -qu origin/main")
    theirs = repo.at("../theirs")
    theirs.commit({"later": "on the trunk\n"})
    theirs.sh("git push -q; git checkout -qb agent/fix")
    push(theirs, {"f": numbered(30, l3="theirs")})
    return theirs


def push(theirs, files):
    theirs.commit(files)
    theirs.git("push", "-qf", "origin", "HEAD")


def opened(repo, person, name):
    return Repo(person("open", name).rpartition(" in ")[2].strip(), repo.env)


def test_only_its_work_shows_and_the_checkout_stays(repo, theirs, person):
    repo.write("f", "my own work\n")
    worktree = opened(repo, person, "agent/fix")
    assert worktree.added() == ["theirs"]
    assert worktree.git("status", "-sb") == "## agent/fix...origin/agent/fix\n"
    assert (repo.git("branch", "--show-current"), repo.read("f")) == ("main\n", "my own work\n")
    assert opened(repo, person, "origin/agent/fix").root == worktree.root


def test_opening_again_brings_what_is_new_and_never_replaces_work(repo, theirs, person):
    worktree = opened(repo, person, "agent/fix")
    worktree.run("approve", "--unseen")
    theirs.git("reset", "-q", "--hard", "main")
    push(theirs, {"f": numbered(30, l3="theirs", l27="newer")})
    repo.git("fetch", "-q")
    assert opened(repo, person, "agent/fix").added() == ["newer"]
    worktree.commit({"f": "mine\n"})
    push(theirs, {"g": "newest\n"})
    assert "has new commits" in person("open", "agent/fix", code=3)
    assert worktree.read("f") == "mine\n"


def test_the_persons_branch_of_the_same_name_is_not_touched(repo, theirs, person):
    repo.git("branch", "agent/fix")
    assert opened(repo, person, "origin/agent/fix").added() == ["theirs"]
    assert repo.git("rev-parse", "agent/fix") == repo.git("rev-parse", "main")


def test_a_forks_trunk_is_reviewed_as_a_branch(repo, theirs, person):
    theirs.sh("git branch -f main agent/fix")
    repo.sh("git fetch -q; git remote add ada ../theirs")
    assert opened(repo, person, "ada/main").added() == ["theirs"]


def test_a_trunk_with_an_unusual_name_is_learnt_from_the_remote(repo, theirs, person):
    repo.sh("git -C ../home.git branch -m main stable; git branch -m stable; git fetch -qp")
    assert opened(repo, person, "agent/fix").added() == ["theirs"]


@pytest.mark.parametrize("name", ["nothing", "agent/*", "a:b", "fix"])
def test_a_wrong_name_is_explained(theirs, person, name):
    assert "There is no branch" in person("open", name, code=3)
