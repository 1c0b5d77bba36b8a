import json

import pytest

from tests.repo import numbered

CODE = "def total(cart):\n    prices = [item.price for item in cart.items]\n    return sum(prices) - cart.discount\n"


@pytest.fixture
def repo(repo):
    repo.commit({"f": numbered(9), "cart.py": CODE})
    return repo


def places(repo):
    return [(c["path"], c["line"], c["end_line"], c["side"], c["anchor"]) for c in repo.comments()]


def test_a_thread_from_first_word_to_deletion_and_back(repo):
    key = repo.comment("f:2-3", "First")
    repo.run("comment", "edit", key, "Second")
    repo.run("comment", "resolve", key)
    assert repo.comments() == []
    repo.run("comment", "reply", key, "Not yet")
    repo.run("comment", "move", key, "f:7")
    repo.run("comment", "delete", key)
    assert repo.comments("--all") == []
    repo.run("undo")
    (comment,) = repo.comments()
    assert (comment["text"], comment["status"], comment["line"]) == ("Second", "queued", 7)
    assert [(reply["author"], reply["text"]) for reply in comment["replies"]] == [("you", "Not yet")]


def test_comments_on_lines_removed_lines_files_and_the_review(repo):
    repo.write("f", numbered(9).replace("line 5\n", ""))
    repo.comment(".")
    repo.comment("f")
    repo.comment("f:5", "Gone?", "--old")
    repo.comment("f:7-8")
    repo.write("f", "top\n" + repo.read("f"))
    assert places(repo) == [
        (None, None, None, "new", "exact"),
        ("f", None, None, "new", "exact"),
        ("f", 5, 5, "old", "exact"),
        ("f", 8, 9, "new", "exact"),
    ]
    shown = repo.run("diff").splitlines()
    assert "Gone?" in shown[next(at for at, line in enumerate(shown) if "-line 5" in line) + 2]


def test_comments_follow_a_rename_even_once_it_is_approved_and_committed(repo):
    repo.comment("cart.py")
    repo.comment("cart.py:3")
    repo.sh("git mv cart.py basket.py; git commit -qm Rename; review-lsp approve --unseen")
    assert [place[:2] for place in places(repo)] == [("basket.py", None), ("basket.py", 3)]


def test_a_comment_on_rejected_code_is_outdated_until_the_undo(repo):
    repo.write("cart.py", CODE + "\n\nprint(total(debug_cart))\n")
    repo.comment("cart.py:6")
    repo.run("reject", repo.hunks()[0]["id"])
    assert [(c["anchor"], c["excerpt"]) for c in repo.comments()] == [("outdated", ["print(total(debug_cart))"])]
    repo.run("undo")
    assert places(repo) == [("cart.py", 6, 6, "new", "exact")]


def test_an_import_is_whole_or_not_at_all(repo):
    good = {"path": "f", "line": 2, "end_line": 3, "text": "ok"}
    assert "no line 99" in repo.refused("comment", "import", "-", stdin=json.dumps([good, good | {"end_line": 99}]))
    assert "Entry 2" in repo.refused("comment", "import", "-", stdin=json.dumps([good, {"path": "f"}]), code=2)
    assert repo.comments() == []
    repo.run("comment", "import", "-", stdin="\ufeff" + json.dumps([good], indent=1).replace("\n", "\r\n"))
    assert places(repo) == [("f", 2, 3, "new", "exact")]


HELPER = "def helper(order):\n    total = normalise(order.lines)\n    return total * EXCHANGE_RATE\n"


def test_a_comment_does_not_jump_to_a_copy_that_was_there_all_along(repo):
    repo.commit()
    repo.write("one.py", HELPER)
    repo.write("two.py", HELPER)
    repo.sh("sleep 0.05")  # file times are coarse
    repo.comment("one.py", "Delete this file")
    repo.comment("one.py:2")
    repo.sh("rm one.py")
    assert [(each["path"], each["anchor"]) for each in repo.comments()] == [("one.py", "outdated")] * 2
    repo.write("three.py", HELPER)
    assert [(each["path"], each["line"]) for each in repo.comments()] == [("three.py", None), ("three.py", 2)]


def test_a_comment_follows_the_renaming_of_its_folder(repo):
    repo.commit({"src/deep/one.py": HELPER})
    repo.sh("sleep 0.05")
    repo.comment("src/deep/one.py:2")
    repo.sh("mv src lib")
    assert [(each["path"], each["anchor"]) for each in repo.comments()] == [("lib/deep/one.py", "exact")]


def test_a_comment_goes_back_with_a_rename_that_is_taken_back(repo):
    repo.commit({"one.py": HELPER})
    repo.sh("mv one.py two.py")
    repo.comment("two.py:2")
    repo.run("reject", "two.py")
    assert [(each["path"], each["line"], each["anchor"]) for each in repo.comments()] == [("one.py", 2, "exact")]
