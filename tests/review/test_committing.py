"""Staging, committing and pushing what was accepted."""

import pytest

from tests.repo import numbered

ACCEPTED = numbered(30, l3="accepted")
ON_DISK = numbered(30, l3="accepted", l20="unreviewed")


@pytest.fixture(autouse=True)
def half_accepted(repo, person):
    repo.commit({"f": numbered(30), "gone": "old\n"})
    repo.write("f", ON_DISK)
    person("accept", person.hunks()[0]["id"])


def hook(repo, name, script):
    repo.write(f".git/hooks/{name}", script)
    (repo.root / ".git/hooks" / name).chmod(0o755)


def test_stage_puts_exactly_the_accepted_text_in_the_index(repo, person):
    repo.sh("rm gone; echo new >new; chmod +x new; echo other >other; git add other")
    person("accept", "gone", "new")
    assert "Left out: 2 unreviewed hunks in 2 files (f, other)" in person("stage")
    assert repo.git("diff", "--cached", "--name-status") == "M\tf\nD\tgone\nA\tnew\n"
    assert (repo.git("show", ":f"), repo.read("f")) == (ACCEPTED, ON_DISK)
    assert repo.git("ls-files", "-s", "new").startswith("100755")
    person("undo")
    assert repo.git("diff", "--cached", "--name-only") == "other\n"


def test_undoing_a_stage_never_stages_the_reverse_of_a_later_commit(repo, person):
    person("stage")
    repo.git("commit", "-qm", "Accepted")
    assert "another commit" in repo.refused("undo")
    assert repo.git("diff", "--cached") == ""


def test_text_that_only_the_index_held_can_be_read_after_stage(repo, person):
    repo.sh("cp f ../f; echo only staged >>f; git add f; cp ../f f")
    entry = person("stage").partition("review-lsp log ")[2].split()[0]
    assert "only staged" in person("log", entry, "f")


def test_commit_leaves_unaccepted_text_staged_and_in_review(repo, person):
    repo.git("add", "f")
    person("commit", "-m", "Part")
    assert (repo.git("show", "HEAD:f"), repo.git("show", ":f"), repo.read("f")) == (ACCEPTED, ON_DISK, ON_DISK)
    assert person.lines() == ["-line 20", "+unreviewed"]
    assert "No accepted text" in person("commit", "-m", "Again", code=3)


def test_after_commit_git_shows_only_the_rest(repo, person):
    person("commit", "-m", "Part")
    assert repo.git("status", "--porcelain") == " M f\n"


def test_committed_work_stays_unless_it_was_rejected(repo, person):
    repo.sh("echo keep >keep; echo bad >bad; git add keep bad; git commit -qm Agent")
    person("reject", "bad")
    person("commit", "-m", "Part")
    assert repo.git("ls-tree", "--name-only", "HEAD").split() == ["f", "gone", "keep"]
    assert "+keep" in person.lines()


def test_line_ends_are_stored_as_git_add_would(repo, person):
    repo.git("config", "core.autocrlf", "true")
    repo.write("dos", "one\r\ntwo\r\n")
    person("accept", "dos")
    person("commit", "-m", "Part")
    assert repo.git("cat-file", "-s", "HEAD:dos") == "8\n"


def test_a_failing_hook_changes_nothing_and_is_heard(repo, person):
    hook(repo, "pre-commit", "#!/bin/sh\ngit diff --cached --name-only -- '*f' | sed 's/^/bad: /'; exit 1\n")
    assert "bad: f" in person("commit", "-m", "Part", code=3)
    assert (repo.git("rev-list", "--count", "HEAD"), repo.git("status", "--porcelain")) == ("1\n", " M f\n")


def test_what_a_hook_rewrites_comes_up_for_review(repo, person):
    hook(repo, "pre-commit", "#!/bin/sh\necho by hook >>gone; git add gone\n")
    assert "A hook changed gone" in person("commit", "-m", "Part")
    assert "+by hook" in person.lines()
    assert repo.git("status", "--porcelain") == " M f\n"


@pytest.mark.parametrize("script", ["#!/bin/sh\ncat >../refs\n", "#!/usr/bin/env -S sed -n w../refs -\n"])
def test_the_pre_push_hook_stops_unreviewed_text_and_keeps_the_hook_that_was_there(repo, person, script):
    repo.sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main")
    hook(repo, "pre-push", script)
    person("setup", "git")
    person("setup", "git")
    repo.sh("git commit -qam All")
    assert "nobody accepted (main: f)" in repo.process("git", "push", code=1).stderr
    person("accept", "f", "--unseen")
    repo.process("git", "push", "-q", "origin", "main", code=None)
    assert repo.read("../refs").startswith("refs/heads/main ")
    person("setup", "git", "--remove")
    assert repo.read(".git/hooks/pre-push") == script


def test_a_branch_that_is_not_checked_out_is_checked_too(repo, person):
    repo.sh("git init -q --bare ../origin; git remote add origin ../origin; git push -qu origin main")
    person("setup", "git")
    repo.git("switch", "-qc", "work")
    person("commit", "-m", "Accepted")
    repo.sh("git switch -qc more; git commit -qam Unreviewed; git switch -q main; git push -q origin work")
    assert "(more: f)" in repo.process("git", "push", "origin", "more", code=1).stderr
