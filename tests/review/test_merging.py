import pytest

from tests.repo import numbered


@pytest.fixture
def work(repo):
    repo.commit({"f": numbered(30)})
    repo.run("status")
    repo.git("worktree", "add", "-qb", "work", "../work")
    work = repo.at("../work")
    work.commit({"f": numbered(30, l3="work")})
    return work


def tip(repo):
    return repo.git("rev-parse", "main")


def test_merge_says_all_that_remains(repo, work):
    before = tip(repo)
    work.comment("f:3")
    work.write("new", "x\n")
    work.run("scope", "staged")
    said = work.refused("merge")
    assert all(words in said for words in ("2 unreviewed hunks", "1 open comment", "uncommitted work on work (new)"))
    assert tip(repo) == before


def test_an_accepted_fix_that_is_not_committed_is_named_only_as_uncommitted(work):
    work.write("f", numbered(30, l3="fixed"))
    work.run("approve", "--unseen")
    assert "yet: uncommitted work on work (f)." in work.refused("merge")


@pytest.mark.parametrize("diverged", [False, True])
def test_a_reviewed_branch_lands_and_is_not_reviewed_twice(repo, work, diverged):
    if diverged:
        repo.commit({"f": numbered(30, l27="trunk")})
    work.run("approve", "--unseen")
    assert "Merged work into main" in work.run("merge")
    assert repo.read("f") == numbered(30, l3="work", **{"l27": "trunk"} if diverged else {})
    assert (repo.git("status", "--porcelain"), repo.added()) == ("", ["trunk"] * diverged)


def test_a_base_that_is_checked_out_nowhere_just_moves(repo):
    repo.commit({"f": "a\n"})
    repo.sh(
        "review-lsp status; git checkout -qb work; echo b >f; git commit -qam Work; "
        "review-lsp approve --unseen; review-lsp merge"
    )
    assert tip(repo) == repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "main")
    assert repo.hunks() == []


@pytest.mark.parametrize(
    ("script", "words"),
    [("sed -i 3d f; git commit -qam Clash", "would conflict in f"), ("echo x >>f", "uncommitted work on main")],
)
def test_a_conflict_or_a_dirty_base_leaves_everything_as_it_was(repo, work, script, words):
    work.run("approve", "--unseen")
    repo.sh(script)
    before = tip(repo), repo.git("status", "--porcelain"), repo.read("f")
    assert words in work.refused("merge")
    assert (tip(repo), repo.git("status", "--porcelain"), repo.read("f")) == before


def test_an_ignored_file_in_the_way_is_named(repo, work):
    work.commit({"built": "theirs\n"})
    work.run("approve", "--unseen")
    repo.write(".git/info/exclude", "built\n")
    repo.write("built", "mine\n")
    assert "merge: built" in work.refused("merge")
    assert repo.read("built") == "mine\n"
