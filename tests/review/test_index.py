"""What rejecting does to git's index."""

import json

import pytest

from tests.repo import numbered


def test_a_rejection_never_drops_a_staged_file_that_is_in_its_way(repo, person):
    repo.commit({"d/a": "old\n"})
    repo.sh("git rm -qr d; echo only-staged >d; git add d; echo later >d")
    for scope in ("auto", "staged"):
        assert "in its way" in person("reject", "d/a", "--scope", scope, code=3)
        assert repo.git("show", ":d") == "only-staged\n"
    person("reject", ".", "--unseen")
    assert repo.git("status", "--porcelain") == ""
    person("undo")
    assert (repo.git("show", ":d"), repo.read("d")) == ("only-staged\n", "later\n")


@pytest.mark.parametrize("script", ["echo new >g", "mv f g"])
def test_a_rejected_file_leaves_no_intent_to_add(repo, person, script):
    repo.commit({"f": numbered(5)})
    repo.sh(f"{script}; git add -N g")
    person("reject", "g")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("end", "before", "after"),
    [
        ("\r\n", "true", "echo '* text=auto' >.git/info/attributes"),
        ("\r\n", "true", "git config core.autocrlf true"),
        ("\n", "git config core.autocrlf true", "git config core.safecrlf true"),
    ],
)
def test_unstaging_a_hunk_keeps_the_other_lines_ends(repo, person, end, before, after):
    repo.sh(before)
    repo.commit({"f": numbered(30).replace("\n", end)})
    repo.write("f", numbered(30, l3="bad", l27="good").replace("\n", end))
    repo.sh(f"git add f; {after}")
    person("reject", person.hunks()[0]["id"])
    assert repo.git("diff", "--cached", "--numstat") == "1\t1\tf\n"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("staging", ["git add -A", "git add -u", "git add g"])
def test_a_staged_rename_with_edits_is_rejected_hunk_by_hunk(repo, person, staging, order):
    repo.commit({"f": numbered(30)})
    repo.write("g", numbered(30, l3="one", l27="two"))
    repo.sh(f"rm f; {staging}")
    for hunk in person.hunks()[::order]:
        person("reject", hunk["id"])
    assert repo.git("status", "--porcelain") == ""


def test_in_a_hook_staged_is_what_the_commit_will_hold(repo):
    repo.commit({"f": "old\n", "g": "old\n"})
    hook = "review-lsp diff --scope staged --json >../seen.json"
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook}\n")
    repo.sh("chmod +x .git/hooks/pre-commit; echo staged >g; git add g; echo new >f; git commit -qm Partial f")
    assert [file["path"] for file in json.loads(repo.read("../seen.json"))["files"]] == ["f"]
