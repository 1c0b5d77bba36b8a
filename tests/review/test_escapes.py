"""Ways in which a change could slip past review, or a verdict could hit something else."""

import json

import pytest

from review_lsp.review.listing import changes
from tests.repo import numbered


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"f": numbered(30)})


@pytest.mark.parametrize(("looked", "script"), [("working", "true"), ("auto", "git checkout -qb next")])
def test_approval_covers_what_was_shown_in_another_scope_or_before_branching(repo, person, looked, script):
    repo.write("seen", "seen\n")
    person("diff", "--scope", looked)
    repo.sh(f"{script}; echo late >late")
    person("approve")
    assert person.lines() == ["+late"]


@pytest.mark.parametrize("look", ["review-lsp diff | head -1", "review-lsp status --json", "true"])
def test_a_status_or_an_output_that_was_cut_off_is_not_seen(repo, person, look):
    repo.write("long", numbered(20_000))
    repo.sh(look)
    assert "1 hunk that you have not seen" in person("approve")
    assert "1 hunk there is unseen" in person("accept", ".", code=3)
    assert "Accepted 1 hunk" in person("accept", "long")


def test_a_named_file_that_was_only_listed_counts_as_it_was_listed(repo, person):
    repo.write("f", numbered(30, l3="listed"))
    person("status")
    repo.write("f", numbered(30, l3="listed", l20="late"))
    person("accept", "f")
    assert person.lines() == ["-line 20", "+late"]


@pytest.mark.parametrize(("reset", "shown"), [("--hard", ["-guard"]), ("--soft", [])])
def test_a_reset_that_drops_approved_work_is_a_revert(repo, person, reset, shown):
    person("status")
    repo.commit({"g": "guard\n"})
    person.lines()
    person("approve", "--unseen")
    person.lines()
    repo.git("reset", "-q", reset, "HEAD~")
    assert person.lines() == shown
    person("approve", "--unseen")
    repo.commit({"h": "next\n"})
    assert person.lines() == ["+next"]
    person("approve", "--unseen")
    assert (person.lines(), json.loads(person("diff", "--json"))["base"]) == ([], repo.git("rev-parse", "@").strip())


@pytest.mark.parametrize(
    "script",
    [
        "git update-ref -m snapshot HEAD $(git commit-tree -p HEAD -m Work $(git write-tree))",
        "git checkout -qb side; git commit -qm Work; git checkout -q work; git merge -q side",
        "git commit -qm Work; git checkout -q main; git checkout -q work; git branch -m renamed",
        "git commit -qm Work; git checkout -qb next; git reset -q --hard @~; review-lsp status; git merge -q @{1}",
    ],
)
def test_work_stays_in_review_however_it_was_committed_and_landed(repo, person, script):
    repo.git("checkout", "-qb", "work")
    person("status")
    repo.sh(f"echo work >g; git add g; {script}; git branch -f main HEAD")
    assert person.lines() == ["+work"]


@pytest.mark.parametrize(
    ("script", "settings"),
    [
        ("git branch -m develop", ""),
        ("true", 'trunk = "elsewhere"'),
        (
            "git branch -m stable; git clone -q --bare . ../h; git remote add h ../h;"
            " git fetch -q h; git remote set-head h -a",
            "",
        ),
    ],
)
def test_a_branchs_earlier_commits_show_whatever_the_trunk_is_called(repo, person, script, settings):
    repo.configure(settings)
    repo.sh(f"{script}; git checkout -qb work")
    repo.commit({"g": "work\n"})
    assert person.lines() == ["+work"]


@pytest.mark.parametrize("branch", ["main", "work"])
def test_in_a_fork_the_projects_later_commits_do_not_show(repo, person, branch):
    repo.sh(
        "git clone -q --bare . ../fork; git clone -q . ../project; git remote add origin ../fork;"
        " git remote add upstream ../project; git fetch -q origin; git branch -qu origin/main;"
        f" git checkout -qB {branch}"
    )
    repo.commit({"g": "work\n"})
    person("status")
    repo.at("../project").commit({"theirs": "theirs\n"})
    repo.git("pull", "-q", "--rebase", "upstream", "main")
    assert person.lines() == ["+work"]


@pytest.mark.parametrize(("start", "comments"), [("main", []), ("kept", ["Old"])])
def test_a_branchs_name_used_again_starts_a_new_review_unless_it_is_the_same_work(repo, person, start, comments):
    repo.git("checkout", "-qb", "work")
    repo.commit({"g": "old\n"})
    person("approve", "--unseen")
    person("comment", "add", "g:1", "Old")
    repo.sh(f"git branch kept; git checkout -q main; git branch -qD work; git checkout -qb work {start}")
    assert (person.lines(), person.comments()) == ([], comments)
    gone = [review["id"] for review in json.loads(person("reviews", "--json"))["reviews"] if review["gone"]]
    assert [person.comments("--review", str(number)) for number in gone] == ([] if comments else [["Old"]])


@pytest.mark.parametrize(
    ("script", "shown"), [("true", []), ("git checkout -q @~ -- f; git commit -qm Revert", ["-ours", "+line 3"])]
)
def test_approved_commits_stay_accepted_through_a_rebase_without_an_upstream(repo, person, script, shown):
    repo.git("clone", "-q", ".", "../colleague")
    person("status")
    repo.commit({"f": numbered(30, l3="ours")})
    person.lines()
    person("approve", "--unseen")
    person.lines()
    repo.write("../colleague/f", numbered(30, l20="theirs"))
    repo.sh("cd ../colleague; GIT_COMMITTER_EMAIL=colleague@example.invalid git commit -qam Theirs")
    repo.sh(f"{script}; git pull -q --rebase ../colleague main")
    assert person.lines() == shown
    person("approve", "--unseen")
    assert (person.lines(), json.loads(person("diff", "--json"))["base"]) == ([], repo.git("rev-parse", "@").strip())


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("git checkout -qb next; git add -A; git commit -qm Work; git checkout -q main", []),
        ("git checkout -qb next; git reset -q --hard; rm g; git checkout -q main", ["-ours", "+line 3", "-new"]),
        (
            "git add -A; git commit -qm Work; git checkout -qb next; git checkout -q main; git revert -n @",
            ["-ours", "+line 3", "-new"],
        ),
    ],
)
def test_accepted_work_that_left_with_a_branch_is_no_revert_but_any_other_loss_is(repo, person, script, shown):
    repo.sh("sed -i 's/line 3$/ours/' f; echo new >g")
    person("approve", "--unseen")
    repo.sh(script)
    assert person.lines() == shown
    repo.sh("git checkout -qf next")
    assert "+ours" not in person.lines()


def test_a_branch_made_within_the_second_takes_the_comments(repo, person):
    person("comment", "add", "f:1", "Keep")
    repo.sh("sleep 0.02; git switch -qc next main")
    assert person.comments() == ["Keep"]


def test_a_committed_file_that_is_now_ignored_would_still_ship(repo, person):
    repo.git("checkout", "-qb", "work")
    repo.commit({"secret": "text\n"})
    repo.sh("git rm -q --cached secret; echo secret >.git/info/exclude")
    assert "would still ship: secret" in person("status")


def test_a_replaced_base_hides_nothing(repo, person):
    repo.git("checkout", "-qb", "work")
    repo.commit({"g": "work\n"})
    repo.sh("git replace main $(git commit-tree -m Same @^{tree})")
    assert person.lines() == ["+work"]


def test_undo_does_not_lay_a_private_file_open(repo, person):
    repo.sh("echo secret >.env; chmod 600 .env")
    person("reject", ".env")
    person("undo")
    assert (repo.root / ".env").stat().st_mode & 0o777 == 0o600


def test_accepting_lets_the_base_pass_commits_that_others_build_on(repo, person):
    repo.sh("git clone -q --bare . ../home; git remote add origin ../home; git push -qu origin main")
    person("status")
    repo.commit({"f": numbered(30, l3="ours")})
    repo.sh("git push -q; git clone -q ../home ../colleague")

    def colleague_writes(name, line):
        repo.at("../colleague").sh(f"sed -i '{line}s/.*/{name}/' f; git commit -qam Theirs; git push -q")
        repo.git("pull", "-q")

    colleague_writes("far", 20)
    person("accept", person.hunks()[0]["id"])
    colleague_writes("near", 4)
    assert person.lines() == []
    person("undo")
    assert "+ours" in person.lines()


def test_a_file_outside_the_sparse_checkout_cannot_be_rejected(repo, person):
    repo.git("checkout", "-qb", "work")
    repo.commit({"out/g": "work\n"})
    repo.git("sparse-checkout", "set", "--cone", "in")
    assert "outside the sparse checkout" in person("reject", "out/g", code=3)


def test_merge_refuses_committed_text_that_git_status_does_not_show(repo, person):
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(30, l3="bad")})
    repo.sh("git update-index --assume-unchanged f; git show main:f >f")
    assert "nobody accepted" in person("merge", code=3)


def test_a_file_named_like_our_scratch_file_shows(repo, person):
    repo.write("a.review-lsp-write", "new\n")
    assert person.lines() == ["+new"]


def test_a_flood_does_not_take_the_files_beside_it(repo, person, monkeypatch):
    monkeypatch.setattr(changes, "UNTRACKED_LIMIT", 10)
    repo.sh("mkdir -p web/deps/{a,b}; touch web/deps/{a,b}/{1..10}; echo work >web/app.js")
    assert [file["path"] for file in json.loads(person("diff", "--json"))["files"]] == ["web/app.js", "web/deps"]


def test_an_accepted_insertions_id_never_names_its_twin(repo, person):
    repo.sh("sed -i '5a twin' f")
    (first,) = person.hunks()
    person("accept", first["id"])
    repo.sh("sed -i '5a twin' f")
    person("reject", first["id"], code=3)


def test_ids_hold_in_a_file_that_git_stores_in_another_form(repo, person):
    repo.sh("git config filter.f.clean 'tr a-z A-Z'; git config filter.f.smudge 'tr A-Z a-z'")
    repo.commit({".gitattributes": "g filter=f\n", "g": numbered(30)})
    repo.write("g", numbered(30, l3="one", l27="two"))
    for hunk in person.hunks():
        person("accept", hunk["id"])
    assert person.lines() == []


def test_an_id_never_decides_two_files(repo, person):
    for script in ("mv f g", "cp g f"):
        repo.sh(script)
        person.hunks()
        person("approve", "--unseen")
    repo.sh("sed -i 's/line 3$/same/' f g")
    person("reject", person.hunks()[0]["id"])
    assert person.lines() == ["-line 3", "+same"]


def test_an_empty_argument_is_not_the_whole_folder(repo, person):
    repo.write("g", "work\n")
    person("reject", "", code=2)


def test_rejecting_a_renamed_file_spares_removed_lines_with_a_comment(repo, person):
    repo.write("f", numbered(30, l3="commented", l27="other"))
    person("comment", "add", "f:3", "Why?", "--old")
    repo.sh("mv f g")
    person("reject", "g")
    assert repo.read("f") == numbered(30, l3="commented")


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ({"file": "f", "line": 3}, "has no path"),
        ({"path": "f", "Line": 3}, "has no line"),
        ({"path": "f", "end_line": 3}, "has no line"),
        ({"path": "f\0", "line": 3}, "There is no"),
    ],
)
def test_an_imported_comment_never_loses_its_place_silently(person, item, words):
    assert words in person("comment", "import", "-", stdin=json.dumps([item | {"text": "Why?"}]), code=2)


@pytest.mark.parametrize("make", ["git worktree add -q --detach ../w", "git clone -q . ../w"])
@pytest.mark.parametrize("pull", ["../w", "--rebase ../w", "--no-ff --no-rebase --no-edit file://$PWD/../w"])
def test_work_that_is_pulled_from_a_folder_stays(repo, person, make, pull):
    person("status")
    repo.sh(f"{make}; cd ../w; echo work >>f; git commit -qam Work")
    repo.sh(f"git pull -q {pull} HEAD; rm -rf ../w; git worktree prune")
    assert person.lines() == ["+work"]
