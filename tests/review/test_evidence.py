"""A commit leaves the review only on evidence."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from review_lsp.review.listing.changes import list_changes
from review_lsp.review.opening import open_review
from review_lsp.store.database import Store
from tests.repo import MACHINE_PATH, TOOLS, Repo, missing, numbered

OTHER = {f"GIT_{who}_EMAIL": "colleague@example.invalid" for who in ("AUTHOR", "COMMITTER")}
WORK = ["-line 3", "+our work"]


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"f": numbered(30)})


@pytest.fixture
def colleague(repo):
    repo.sh("git clone -q --bare . ../origin; git remote add origin ../origin; git push -qu origin main")
    repo.git("clone", "-q", "../origin", "../colleague")
    return Repo(repo.at("../colleague").root, repo.env | OTHER)


def commit_work(repo):
    repo.commit({"f": numbered(30, l3="our work")})


def why(person):
    return [(one["reason"], one["stays"]) for one in json.loads(person("status", "--json"))["why"]]


@pytest.fixture
def new_git(repo):
    (repo.bin / "git").unlink()
    (repo.bin / "git").symlink_to(shutil.which("git", path=f"{TOOLS}/git/bin:{MACHINE_PATH}"))
    if "history" not in repo.git("--list-cmds=builtins").split():
        missing("a git with `git history`")


@pytest.mark.parametrize("looked", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        "git update-ref HEAD $(git commit-tree -p $(git commit-tree -p @~2 -m One @~^{tree}) -m Two @^{tree})",
        "GIT_EDITOR='sed -i 1s/^/x/' git history reword @~",
        "git replay --onto $(git commit-tree -p @~2 -m Empty @~2^{tree}) @~2..main",
    ],
)
def test_rewritten_work_stays(repo, person, new_git, script, looked):
    person("status")
    commit_work(repo)
    repo.commit({"g": "more\n"})
    if looked:
        person("status")
    before = repo.git("rev-parse", "HEAD")
    repo.sh(script)
    assert repo.git("rev-parse", "HEAD") != before
    assert person.lines() == [*WORK, "+more"]


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("git mv f g", WORK),
        ("sed -i '4s/.*/theirs/' f", WORK),
        ("sed -i '3a theirs' f", WORK),
        ("sed -i 's/our work/our work, edited/' f", ["-line 3", "+our work, edited"]),
        ("sed -i '3d;20a our work' f", ["-line 3", "+our work"]),
        ("sed -i 3d f; echo 'our work' >g; git add g", ["-line 3", "+our work"]),
        ("git revert -n HEAD", []),
    ],
)
def test_pushed_work_stays_whatever_a_colleague_does_with_it(repo, person, colleague, script, shown):
    person("status")
    commit_work(repo)
    repo.git("push", "-q")
    colleague.sh(f"git pull -q; {script}; git commit -qam Theirs; git push -q")
    repo.git("pull", "-q")
    assert person.lines() == shown


def test_work_stays_when_a_colleague_renames_its_file_on_another_line_of_history(repo, person, colleague):
    person("status")
    commit_work(repo)
    colleague.sh("git mv f g; git commit -qm Theirs; git push -q")
    repo.sh("git pull -q --no-rebase --no-edit; git push -q")
    assert (person.lines(), list(repo.files())) == (WORK, ["g"])


@pytest.mark.parametrize("reviewed", ["no", "opened", "approved"])
def test_a_squash_on_the_remote_stays_unless_the_work_was_approved(repo, person, colleague, reviewed):
    person("status")
    repo.git("switch", "-qc", "work")
    repo.commit({"f": numbered(30, l3="a first attempt")})
    commit_work(repo)
    if reviewed != "no":
        person("diff")
    if reviewed == "approved":
        person("approve")
    repo.git("push", "-q", "origin", "work")
    colleague.sh(
        "git pull -q; sed -i '20s/.*/theirs/' f; git commit -qam Theirs; git merge -q --squash origin/work;"
        " echo theirs >g; git add g; git commit -qm Squash; git push -q origin main :work"
    )
    repo.sh("git switch -q main; git pull -q --prune; git branch -qD work")
    assert person.lines() == ([] if reviewed == "approved" else WORK)
    assert why(person) == [("fetched", False), ("fetched", False) if reviewed == "approved" else ("copy", True)]


@pytest.mark.parametrize("merge", ["git merge origin/main || git checkout --ours f", "git merge -s ours origin/main"])
def test_a_merge_that_drops_a_colleagues_lines_stays(repo, person, colleague, merge):
    commit_work(repo)
    person("approve", "--unseen")
    colleague.commit({"f": numbered(30, l3="their line", l20="their fix")})
    colleague.git("push", "-q")
    repo.sh(f"git fetch -q; {merge}; git commit -qam Merge || true; git push -q")
    assert person.lines() == ["-their line", "+our work", "-their fix", "+line 20"]


@pytest.mark.parametrize("pull", ["git pull -q --rebase", "git fetch -q; git merge -q --no-edit origin/main"])
def test_expired_reflogs_neither_hide_our_work_nor_show_a_colleagues(repo, person, colleague, pull):
    person("status")
    commit_work(repo)
    colleague.commit({"g": "theirs\n"})
    colleague.git("push", "-q")
    repo.sh(f"{pull}; git push -q; git reflog expire --expire=now --all")
    colleague.sh("git pull -q; echo later >g; git commit -qam Later; git push -q")
    repo.sh(pull)
    assert person.lines() == WORK


def test_a_fetch_is_remembered_after_its_reflog_expires(repo, person, colleague):
    person("status")
    repo.at("../colleague").sh("echo elsewhere >g; git add g; git commit -qm 'Our address'; git push -q")
    repo.git("fetch", "-q")
    person("status")
    repo.sh("git reflog expire --expire=now --all; git merge -q origin/main")
    assert (person.lines(), why(person)) == ([], [("fetched", False)])


def test_commits_older_than_the_review_stay_out_of_it_after_a_reset_and_back(repo, person):
    commit_work(repo)
    person("status")
    repo.sh("git reset -q --hard @~; review-lsp status; git reset -q --hard @{1}")
    assert (person.lines(), why(person)) == ([], [("older", False)])


@pytest.mark.parametrize("undo_revert", ["", "git reset -q --hard @~"])
def test_text_that_nobody_accepted_never_becomes_the_baseline(repo, person, colleague, undo_revert):
    person("status")
    commit_work(repo)
    repo.sh("git push -q; git revert --no-edit HEAD")
    person("approve", "--unseen")
    assert person.lines() == []
    repo.sh(undo_revert)
    assert person.lines() == (WORK if undo_revert else [])


def test_undoing_an_acceptance_brings_back_the_commit_that_it_let_pass(repo, person):
    repo.write("f", numbered(30, l3="our work"))
    person("accept", person.hunks()[0]["id"])
    repo.commit()
    assert why(person) == [("accepted", False)]
    person("undo")
    assert person.lines() == WORK


def test_status_says_why(repo, person):
    person("status")
    repo.commit({"g": "work\n"}, "Add g")
    assert "Add g · stays: it was here before any fetch brought it" in person("status", "--why")


@pytest.mark.parametrize("scope", ["auto", "working", "branch:main"])
@pytest.mark.parametrize("approved_in", ["auto", "working"])
@pytest.mark.parametrize("committed_too", [False, True])
def test_a_revert_of_approved_work_shows_in_each_scope(repo, person, scope, approved_in, committed_too):
    repo.write("f", numbered(30, l3="our work"))
    person("approve", "--unseen", "--scope", approved_in)
    if committed_too:
        repo.commit()
        assert person.lines("--scope", scope) == []
    repo.sh("git revert --no-edit HEAD" if committed_too else "git checkout -q f")
    assert person.lines("--scope", scope) == ["-our work", "+line 3"]
    person("approve", "--scope", scope)
    assert person.lines("--scope", scope) == []


def test_a_colleagues_revert_of_approved_work_shows_in_no_scope(repo, person, colleague):
    repo.write("f", numbered(30, l3="our work"))
    person("approve", "--unseen", "--scope", "working")
    repo.sh("git commit -qam Work; git push -q")
    person("status")
    colleague.sh("git pull -q; git revert --no-edit HEAD; git push -q")
    repo.git("pull", "-q")
    assert person.lines("--scope", "working") == person.lines() == []


@pytest.mark.parametrize("leave", ["git worktree remove ../agent", "git -C ../agent switch -q --detach"])
def test_a_review_is_taken_up_where_its_branch_is_next_checked_out(repo, person, leave):
    repo.git("worktree", "add", "-qb", "agent", "../agent")
    agent = repo.at("../agent")
    commit_work(agent)
    agent.sh("review-lsp approve --unseen; review-lsp comment add f:3 Why")
    repo.sh(f"{leave}; git switch -q agent")
    assert (person.lines(), person.comments()) == ([], ["Why"])


def test_an_empty_review_says_what_was_compared_and_offers_recent_commits(repo, person):
    commit_work(repo)
    said = person("status")
    assert f"Compared {repo.git('rev-parse', 'HEAD')[:12]}, where this review began, with the working tree." in said
    (scope,) = [word for word in said.split() if word.startswith("branch:")]
    assert person.lines("--scope", scope) == WORK


def test_a_branch_that_is_ahead_is_offered(repo, person):
    repo.git("switch", "-qc", "work")
    commit_work(repo)
    repo.git("switch", "-q", "main")
    assert "use the scope HEAD...work" in person("diff", "--scope", "branch:work")
    assert person.lines("--scope", "HEAD...work") == WORK


def test_a_shallow_clone_with_no_trunk_has_no_base(repo, person):
    repo.sh("git switch -qc work; git commit -q --allow-empty -m Work; git switch -q main")
    repo.git("clone", "-q", "--depth=1", "-b", "work", repo.root.as_uri(), "../shallow")
    shallow = repo.at("../shallow")
    assert "shallow clone" in shallow.refused("status")
    assert shallow.hunks("--scope", "working") == []


def test_a_branch_comes_before_a_tag_of_its_name(repo, person):
    repo.git("tag", "main")
    repo.commit({"g": "trunk\n"})
    repo.git("switch", "-qc", "work", "refs/heads/main")
    commit_work(repo)
    assert person.lines("--scope", "branch:main") == person.lines() == WORK


def test_during_a_merge_the_trunks_files_raise_no_warning(repo, person):
    repo.git("switch", "-qc", "work")
    commit_work(repo)
    repo.git("switch", "-q", "main")
    repo.commit({"f": numbered(30, l3="theirs"), "g": "trunk\n"})
    repo.sh("git switch -q work; git merge main || true")
    assert json.loads(person("status", "--json"))["warnings"] == []


def ids(person, *options):
    return {hunk["added"][0]: hunk["id"] for hunk in person.hunks(*options)}


def test_ids_hold_through_accepts_and_undos(repo, person):
    repo.write("f", numbered(30, **{f"l{line}": f"edit {line}" for line in range(3, 30, 4)}))
    first = ids(person)
    for key in list(first.values())[:4]:
        person("accept", key)
    for _ in range(4):
        person("undo")
    person("accept", first.pop("edit 27"))
    assert ids(person) == first


def test_ids_hold_when_the_base_moves(repo, person, colleague):
    repo.write("f", numbered(30, l20="our work"))
    first = ids(person), ids(person, "--scope", "working")
    for line in ("one", "two"):
        colleague.sh(f"sed -i '1i {line}' f; git commit -qam Theirs; git push -q")
        repo.git("pull", "-q", "--rebase", "--autostash")
        assert (ids(person), ids(person, "--scope", "working")) == first


def test_a_listing_writes_nothing_and_a_repeated_opening_takes_no_lock(repo, person, monkeypatch):
    person("status")
    repo.commit({"f": numbered(30, l3="one", l27="two")})
    person("accept", person.hunks()[0]["id"])
    store = open_review(str(repo.root)).store
    monkeypatch.delattr(Store, "lock")
    with closing(sqlite3.connect(store.file)) as watcher:
        before = watcher.execute("PRAGMA data_version").fetchone()
        for scope in ("auto", "working", "branch:HEAD~", "commit:HEAD"):
            list_changes(open_review(str(repo.root), scope=scope), everything=True)
        assert watcher.execute("PRAGMA data_version").fetchone() == before
