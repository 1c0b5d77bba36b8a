"""Accept, approve, reject, undo and redo, from the terminal."""

import pytest

from tests.repo import numbered

BASE = numbered(30)
CHANGED = numbered(30, l3="three", l27="twenty-seven")


@pytest.fixture
def repo(repo):
    repo.commit({"f": BASE})
    repo.write("f", CHANGED)
    return repo


def test_accepting_touches_neither_file_nor_index(repo):
    index = (repo.root / ".git/index").read_bytes()
    first, second = repo.hunks()
    repo.run("accept", first["id"])
    assert repo.hunks() == [second]
    assert (repo.read("f"), (repo.root / ".git/index").read_bytes()) == (CHANGED, index)
    assert [hunk["accepted"] for hunk in repo.hunks("--all")] == [True, False]


def test_undo_and_redo_walk_back_and_forth(repo):
    first, second = repo.hunks()
    repo.run("accept", first["id"])
    repo.run("reject", second["id"], "-m", "no")
    assert repo.json("status")["rejections"] == 1
    assert "Rejected 1 hunk in f" in repo.run("undo")
    assert (repo.read("f"), repo.json("status")["rejections"]) == (CHANGED, 0)
    repo.run("undo")
    assert repo.hunks() == [first, second]
    assert "nothing to undo" in repo.refused("undo")
    repo.run("redo")
    repo.run("redo")
    assert (repo.read("f"), repo.hunks()) == (numbered(30, l3="three"), [])
    assert "nothing to redo" in repo.refused("redo")
    assert [entry["verb"] for entry in repo.json("log")["entries"]] == [
        "redo",
        "redo",
        "undo",
        "undo",
        "reject",
        "accept",
    ]


def test_a_new_action_ends_the_chance_to_redo(repo):
    first, second = repo.hunks()
    repo.run("reject", first["id"])
    repo.run("undo")
    repo.run("accept", second["id"])
    assert "nothing to redo" in repo.refused("redo")


def test_undo_keeps_later_edits_elsewhere(repo):
    repo.run("reject", repo.hunks()[1]["id"])
    repo.write("f", "top\n" + repo.read("f"))
    repo.run("undo")
    assert repo.read("f") == "top\n" + CHANGED


def test_undo_that_no_longer_applies_offers_the_saved_bytes(repo):
    first, second = repo.hunks()
    repo.run("reject", first["id"])
    repo.run("reject", second["id"])
    repo.write("f", numbered(30, l27="something else"))
    assert "review-lsp log 2" in repo.refused("undo")
    assert repo.run("log", "2", "f") == numbered(30, l27="twenty-seven")
    repo.run("undo", "--skip")
    repo.run("undo")
    assert repo.read("f") == numbered(30, l3="three", l27="something else")


def test_a_stale_id_is_refused_and_an_edit_elsewhere_is_not_stale(repo):
    first, second = repo.hunks()
    repo.write("f", "top\n\n\n" + numbered(30, l3="THREE", l27="twenty-seven"))
    assert first["id"] in repo.refused("reject", first["id"], second["id"])
    assert "twenty-seven" in repo.read("f")
    repo.run("reject", second["id"])
    assert repo.read("f") == "top\n\n\n" + numbered(30, l3="THREE")


def test_an_id_never_names_a_twin_that_slides_into_its_place(repo):
    block = "a\nb\nc\nd\ne\n"
    repo.commit({"f": BASE, "g": "top\n\n\n" + block * 3})
    repo.write("g", "1\n2\n3\n4\n5\ntop\n\n\n" + block.replace("c", "C") * 3)
    top, *twins = repo.hunks("g")
    repo.run("accept", top["id"])
    assert [hunk["id"] for hunk in repo.hunks("g")] == [hunk["id"] for hunk in twins]
    repo.run("reject", twins[1]["id"])
    repo.refused("reject", twins[1]["id"])
    assert repo.read("g").count("C") == 2


def test_an_id_holds_when_the_base_moves_under_it(repo):
    repo.write("f", numbered(30, l27="twenty-seven"))
    (hunk,) = repo.hunks("--scope", "working")
    repo.commit({"f": "top\n" + BASE})
    repo.write("f", "top\n" + numbered(30, l27="twenty-seven"))
    assert [one["id"] for one in repo.hunks("--scope", "working")] == [hunk["id"]]


def test_an_id_holds_when_its_files_rename_is_accepted(repo):
    repo.sh("mv f g")
    rename, first, second = repo.hunks()
    repo.run("accept", rename["id"])
    assert repo.hunks() == [first, second]
    assert repo.files()["g"]["status"] == "modified"


def test_after_approval_only_later_changes_show_even_a_revert(repo):
    repo.run("diff")
    repo.run("approve", "-m", "Good work")
    assert repo.hunks() == []
    assert [(c["path"], c["text"], c["status"]) for c in repo.comments()] == [(None, "Good work", "queued")]
    repo.write("f", numbered(30, l3="three", l15="new"))
    assert repo.added() == ["new", "line 27"]


@pytest.mark.parametrize("verdict", [("approve",), ("accept", ".")])
def test_what_landed_after_looking_stays_unreviewed(repo, verdict):
    repo.write("new", "a\nb\n")
    repo.run("diff")
    repo.write("f", numbered(30, l3="three", l4="beside", l15="apart", l27="twenty-seven"))
    repo.write("new", "a\nb\nappended\n")
    repo.write("unseen", "late\n")
    repo.run("diff", env={"REVIEW_LSP_AGENT": "1"})
    repo.run("status")
    assert "have not seen" in repo.run(*verdict)
    assert repo.added() == ["beside", "apart", "appended", "late"]


def test_approving_does_not_bring_back_what_was_rejected(repo):
    repo.run("reject", repo.hunks()[0]["id"])
    repo.write("f", numbered(30, l3="again", l27="twenty-seven"))
    repo.run("approve")
    assert [(hunk["removed"], hunk["added"]) for hunk in repo.hunks()] == [(["line 3"], ["again"])]


def test_approving_after_a_filtered_listing_covers_only_those_paths(repo):
    repo.write("other", "x\n")
    repo.run("diff", "f")
    repo.run("approve")
    assert list(repo.files()) == ["other"]


def test_rejecting_a_file_spares_commented_and_unseen_hunks(repo):
    repo.comment("f:3")
    repo.run("diff")
    repo.write("f", numbered(30, l3="three", l15="late", l27="twenty-seven"))
    said = repo.run("reject", "f")
    assert "Skipped 1 hunk that has a comment" in said and "1 hunk that you have not seen" in said
    assert repo.read("f") == numbered(30, l3="three", l15="late")


def test_rejecting_unstages_that_hunk_alone(repo):
    repo.git("add", "f")
    repo.run("reject", repo.hunks()[0]["id"])
    assert repo.git("show", ":f") == numbered(30, l27="twenty-seven")


def test_an_index_that_is_locked_for_a_moment_is_waited_for(repo):
    repo.sh("git add f; touch .git/index.lock; (sleep 1; rm .git/index.lock) & review-lsp reject f; wait")
    assert repo.git("status", "--short") == ""


def test_a_locked_index_refuses_a_staged_rejection_whole(repo):
    repo.sh("git add f; touch .git/index.lock")
    assert "locked the index" in repo.refused("reject", "f")
    assert (repo.read("f"), repo.json("log")["entries"]) == (CHANGED, [])


@pytest.mark.parametrize(
    "change",
    [
        "git mv f g",
        "git add f; git mv f g; echo more >>g",
        "git add f; mv f g",
        "git rm -qf f",
        "echo x >new; git add new; echo y >>new",
        "chmod +x f; git add f",
        "rm f; mkdir f; echo x >f/inner; git add -A",
        "rm f; ln -s elsewhere f; git add f",
    ],
)
def test_rejecting_everything_cleans_the_index_too_and_undo_restores_it(repo, change):
    repo.sh(change)
    before = repo.git("ls-files", "--stage"), repo.git("status", "--porcelain"), repo.git("diff")
    repo.run("reject", ".", "--unseen")
    assert repo.git("status", "--porcelain") == ""
    repo.run("undo")
    assert (repo.git("ls-files", "--stage"), repo.git("status", "--porcelain"), repo.git("diff")) == before


@pytest.mark.parametrize("place", ["HEAD", "index"])
def test_status_warns_of_unaccepted_text_that_would_still_ship(repo, place):
    repo.run("status")
    repo.sh("git add f" if place == "index" else "git commit -qam Work")
    assert repo.json("status")["warnings"] == []
    repo.write("f", BASE)
    (warning,) = repo.json("status")["warnings"]
    assert place in warning and "would still ship: f" in warning


@pytest.mark.parametrize("keep", ["git add f", "git commit -qam Work"])
def test_accepted_text_that_a_later_change_replaced_is_no_warning(repo, keep):
    repo.git("checkout", "-qb", "topic")
    repo.write("f", "first\n")
    repo.run("approve", "--unseen")
    repo.sh(keep)
    repo.write("f", "second\n")
    repo.run("approve", "--unseen")
    assert repo.json("status")["warnings"] == []


@pytest.mark.parametrize(
    "command",
    ["accept f", "reject f", "approve", "undo", "redo", "scope staged", "comment resolve c1", "comment delete c1"],
)
def test_an_agent_cannot_decide(repo, command):
    assert "Only the person" in repo.refused(*command.split(), env={"REVIEW_LSP_AGENT": "1"})
    assert len(repo.hunks()) == 2
