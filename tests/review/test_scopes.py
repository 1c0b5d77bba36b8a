import pytest

from tests.repo import numbered


@pytest.fixture
def repo(repo):
    repo.commit({"f": numbered(40), "docs/page": "page\n"})
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(40, l3="committed")})
    repo.write("f", numbered(40, l3="committed", l15="staged"))
    repo.git("add", "f")
    repo.write("f", numbered(40, l3="committed", l15="staged", l27="edited"))
    return repo


@pytest.mark.parametrize(
    ("scope", "added"),
    [
        ("auto", ["committed", "staged", "edited"]),
        ("working", ["staged", "edited"]),
        ("staged", ["staged"]),
        ("branch:main", ["committed", "staged", "edited"]),
        ("commit:HEAD", ["committed"]),
        ("main..work", ["committed"]),
        ("main...", ["committed"]),
        ("folder:docs", ["page"]),
    ],
)
def test_each_scope_shows_its_own_difference_and_names_itself(repo, scope, added):
    assert repo.added("--scope", scope) == added
    assert f"scope {scope}" in repo.run("diff", "--scope", scope)


def test_scope_and_filter_are_remembered(repo):
    repo.write("docs/page", "changed\n")
    repo.run("scope", "working", "docs")
    assert (repo.added(), repo.run("scope")) == (["changed"], "working (docs)\n")
    repo.run("approve", "--unseen")
    repo.run("scope", "working")
    assert repo.added() == ["staged", "edited"]


def test_rejecting_in_staged_only_unstages(repo):
    before = repo.read("f")
    repo.run("reject", "f", "--scope", "staged")
    assert (repo.git("diff", "--cached"), repo.read("f")) == ("", before)
    repo.run("undo")
    assert repo.added("--scope", "staged") == ["staged"]


@pytest.mark.parametrize("scope", ["commit:HEAD", "main..work", "folder:."])
def test_read_only_scopes_take_comments_but_no_rejection(repo, scope):
    assert "read-only" in repo.refused("reject", "f", "--scope", scope)
    repo.comment("f:3", "Why?", "--scope", scope)
    assert [(c["line"], c["anchor"]) for c in repo.comments()] == [(3, "exact")]


def test_accepted_text_carries_between_scopes(repo):
    repo.run("approve", "--unseen", "--scope", "staged")
    assert repo.added() == ["committed", "edited"]
    repo.run("approve", "--unseen", "--scope", "commit:HEAD")
    assert repo.added() == ["edited"]
    repo.run("approve", "--unseen")
    assert repo.added("--scope", "working") == []


def test_text_accepted_in_a_scope_that_shows_other_code_does_not_carry(repo):
    repo.sh("git stash -q; git checkout -q main")
    repo.run("approve", "--unseen", "--scope", "commit:work")
    assert repo.hunks() == []


def test_a_scope_that_no_longer_resolves_is_an_error_and_can_be_changed(repo):
    repo.sh("git branch gone main; review-lsp scope branch:gone; git branch -qD gone")
    assert "knows no commit" in repo.refused("diff")
    repo.run("scope", "auto")
    assert len(repo.hunks()) == 3


@pytest.mark.parametrize(
    ("scope", "code"), [("sideways", 2), ("pr:abc", 2), ("commit:--all", 3), ("folder:nowhere", 3)]
)
def test_a_bad_scope_is_refused(repo, scope, code):
    assert scope.rpartition(":")[2] in repo.refused("scope", scope, code=code)
    assert repo.run("scope") == "auto\n"


def test_a_mistyped_filter_is_refused(repo):
    repo.commit({"src/a.py": "x\n"})
    assert "There is no scr" in repo.refused("scope", "auto", "scr")
    assert repo.json("status")["paths"] == []
