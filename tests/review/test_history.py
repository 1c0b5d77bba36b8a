"""Accepted work stays accepted, and unreviewed work stays visible, whatever git does."""

import pytest

from tests.repo import numbered


@pytest.fixture
def upstream(repo):
    repo.commit({"f": numbered(30), "other": "other\n"})
    repo.sh(
        "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q; "
        "git branch -qu origin/main"
    )
    repo.git("clone", "-q", "../origin.git", "../colleague")
    return repo.at("../colleague")


def half_accepted(repo):
    repo.write("f", numbered(30, l3="accepted", l27="unreviewed"))
    repo.run("accept", repo.hunks()[0]["id"])


def colleague_pushes(upstream):
    upstream.sh("git pull -q; sed -i 's/^line 15$/theirs/' f; echo theirs >>other; git commit -qam Theirs; git push -q")


@pytest.mark.parametrize("branch", ["main", "work"])
@pytest.mark.parametrize(
    "script",
    [
        "git commit -qam Work",
        "git commit -qam Work; git commit -q --amend -m Again",
        "git commit -qa --amend -m Amended",
        "git stash -q; review-lsp status; git stash pop -q",
        "git commit -qam Work; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git commit -qam Work; git push -q origin HEAD:main; git fetch -q",
        "git commit -qam Work; git push -q origin HEAD:main; git fetch -q; git reflog expire --expire=now --all",
        "git commit -qam Work; git branch -m renamed",
        "git checkout -qb next; git commit -qam Work",
        "git commit -qam Work; git checkout -qb next; git checkout -qb further",
        "git commit -qam Work; git checkout -q --detach origin/main; review-lsp status; git checkout -q -",
    ],
)
def test_local_history(repo, upstream, branch, script):
    repo.git("checkout", "-qB", branch)
    half_accepted(repo)
    repo.sh(script)
    assert repo.added() == ["unreviewed"]


@pytest.mark.parametrize("branch", ["main", "work"])
@pytest.mark.parametrize(
    "script",
    [
        "git pull -q --rebase --autostash origin main",
        "git commit -qam Work; git pull -q --rebase origin main",
        "git commit -qam Work; git pull -q --no-rebase --no-edit origin main",
        "git commit -qam Work; git pull -q --no-rebase --no-edit origin main; git push -q origin HEAD:main",
        "git commit -qam Work; git pull -q --rebase origin main; git push -q origin HEAD:main",
        "git commit -qam Work; git fetch -q; git merge -q --no-commit origin/main",
        "git commit -qam Work; git fetch -q",
    ],
)
def test_the_trunks_later_commits_never_show(repo, upstream, branch, script):
    repo.git("checkout", "-qB", branch)
    half_accepted(repo)
    colleague_pushes(upstream)
    repo.sh(script)
    assert repo.added() == ["unreviewed"]


def test_pushed_work_stays_in_review_under_a_colleagues_commits(repo, upstream):
    half_accepted(repo)
    repo.sh("git commit -qam Work; git push -q")
    colleague_pushes(upstream)
    repo.git("pull", "-q")
    assert repo.added() == ["unreviewed"]
    repo.run("reject", "f")
    assert repo.read("f") == numbered(30, l3="accepted", l15="theirs")


def test_trunk_commits_made_in_this_worktree_do_not_show_on_a_branch(repo):
    repo.commit({"f": numbered(30)})
    repo.git("checkout", "-qb", "work")
    half_accepted(repo)
    repo.sh(
        "git commit -qam Work; git checkout -q main; echo x >x; git add x; git commit -qm Trunk; "
        "git checkout -q work; git rebase -q main"
    )
    assert repo.added() == ["unreviewed"]


def test_approving_moves_the_base_and_undo_moves_it_back(repo):
    repo.commit({"f": numbered(30)})
    start = repo.json("diff")["base"]
    repo.commit({"new": "a\nb\n"})
    repo.write("new", "a\nb\nc\n")
    repo.run("diff")
    repo.run("approve", "--unseen")
    assert (repo.json("diff")["base"], repo.hunks()) == (repo.git("rev-parse", "HEAD").strip(), [])
    repo.run("undo")
    assert (repo.json("diff")["base"], repo.added()) == (start, ["a", "b", "c"])


def test_approving_does_not_pass_a_commit_that_holds_rejected_text(repo):
    repo.commit({"f": numbered(30)})
    repo.run("status")
    repo.commit({"f": numbered(30, l3="bad", l27="good")})
    repo.run("reject", repo.hunks()[0]["id"])
    repo.run("approve", "--unseen")
    assert repo.hunks() == []
    assert "would still ship" in repo.run("status")


def test_commits_before_the_first_review_of_an_empty_repository_stay_in_it(repo):
    repo.write("f", "one\n")
    repo.run("status")
    repo.commit()
    assert repo.added() == ["one"]


def test_accepted_text_that_the_trunk_later_reverts_does_not_haunt(repo, upstream):
    repo.write("f", numbered(30, l3="ours"))
    repo.run("approve", "--unseen")
    repo.sh("git commit -qam Work; git push -q; review-lsp approve --unseen; review-lsp status")
    upstream.sh("git pull -q; git revert --no-edit HEAD; git push -q")
    repo.git("pull", "-q")
    assert repo.hunks() == []


def test_a_conflict_with_the_new_base_is_unreviewed_again(repo, upstream):
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(30, l3="accepted", l15="ours")})
    repo.run("approve", "--unseen")
    colleague_pushes(upstream)
    repo.sh("git pull -q --rebase -X theirs origin main")
    assert [(hunk["removed"], hunk["added"]) for hunk in repo.hunks()] == [(["theirs"], ["ours"])]


def test_a_review_lasts_through_a_rebase_in_progress(repo, upstream):
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(30, l3="commented", l15="ours")})
    repo.comment("f:3")
    colleague_pushes(upstream)
    repo.git("pull", "-q", "--rebase", "origin", "main", code=1)
    assert (repo.files()["f"]["status"], len(repo.comments())) == ("conflicted", 1)
    assert "unresolved conflict" in repo.refused("reject", "f")
    assert "conflict-marker" in [finding["rule"] for finding in repo.json("finding", "list")["findings"]]


def test_switching_branches_puts_the_review_aside(repo):
    repo.commit({"f": numbered(30)})
    repo.sh("git branch older; git checkout -qb visited; git checkout -q main")
    half_accepted(repo)
    key = repo.comment("f:27")
    for branch in ("older", "visited"):
        repo.git("checkout", "-q", branch)
        assert repo.comments() == []
    repo.git("checkout", "-q", "main")
    assert ([comment["id"] for comment in repo.comments()], repo.added()) == ([key], ["unreviewed"])


def test_a_new_branch_takes_the_open_comments_with_it(repo):
    repo.commit({"f": numbered(30)})
    repo.run("comment", "resolve", repo.comment("f:1"))
    key = repo.comment("f:2")
    repo.git("checkout", "-qb", "next")
    assert [comment["id"] for comment in repo.comments("--all")] == [key]


def test_a_review_whose_branch_is_gone_can_still_be_read(repo):
    repo.commit({"f": numbered(30)})
    repo.git("checkout", "-qb", "work")
    repo.comment("f:2", "Keep me")
    repo.sh("git checkout -q main; git branch -qD work")
    (gone,) = [review for review in repo.json("reviews")["reviews"] if review["gone"]]
    assert [comment["text"] for comment in repo.comments("--review", str(gone["id"]))] == ["Keep me"]


@pytest.mark.parametrize("approved", [False, True])
def test_work_stays_in_review_on_a_trunk_that_is_first_seen_after_the_merge(repo, approved):
    repo.commit({"f": numbered(9)})
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(9, l3="work")})
    repo.sh("review-lsp approve --unseen" if approved else "review-lsp status")
    repo.sh("git checkout -q main; git merge -q work; git branch -qd work")
    assert repo.added() == ([] if approved else ["work"])


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize("merge", ["git merge -q work", "git merge -q --squash work; git commit -qm Squash"])
@pytest.mark.parametrize("late", [{}, {"l7": "late"}])
def test_what_was_accepted_and_then_committed_on_a_branch_stays_accepted_on_the_trunk(repo, seen, merge, late):
    repo.commit({"f": numbered(9)})
    if seen:
        repo.run("status")
    repo.git("checkout", "-qb", "work")
    repo.write("f", numbered(9, l3="work"))
    repo.run("approve", "--unseen")
    repo.commit({"f": numbered(9, l3="work", **late)})
    repo.sh(f"git checkout -q main; {merge}")
    assert repo.added() == (["late"] if late else [])
    if not late:
        repo.commit({"f": numbered(9)})
        assert repo.added() == ["line 3"]


def test_a_colleagues_branch_brings_none_of_the_trunks_commits_into_review(repo):
    repo.commit({"f": numbered(9)})
    repo.sh("git checkout -qb theirs; echo x > g; git add .; git commit -qm Theirs; git checkout -q main")
    repo.commit({"f": numbered(9, l3="other")})
    repo.git("clone", "-q", ".", "../clone")
    clone = repo.at("../clone")
    clone.git("checkout", "-q", "theirs")
    clone.run("approve", "--unseen")
    repo.git("merge", "-q", "--no-edit", "theirs")
    clone.sh("git checkout -q main; git pull -q")
    assert clone.added() == []
