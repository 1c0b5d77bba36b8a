import json

import pytest

from review_lsp.review.opening import open_review
from review_lsp.review.since.sections import compare_since
from review_lsp.review.since.verdicts import reject_shown
from tests.actors import PERSON
from tests.repo import numbered


@pytest.fixture
def repo(repo):
    repo.commit({"a.py": numbered(30)})
    repo.write("new.py", numbered(100))
    return repo


def news(person):
    files = json.loads(person("diff", "--json"))["files"]
    return [(file["path"], hunk["removed"], hunk["added"]) for file in files for hunk in file["since_look"]]


def turn(repo, person, files, *comments):
    person("submit", "--print")
    for path, text in files.items():
        repo.write(path, text)
    person("batch", "report", "-", stdin="".join(f"- {key} | COMPLETED | Done.\n" for key in comments))


def comment(person, place):
    return person("comment", "add", place, "Why?").strip()


def test_a_line_that_changed_in_a_new_file_stands_out_until_something_newer_does(repo, person):
    assert news(person) == []
    repo.write("new.py", numbered(100, l50="fixed"))
    assert news(person) == [("new.py", ["line 50"], ["fixed"])]
    assert [line for line in person("diff").splitlines() if "»+" in line] == ["   50»+fixed"]
    assert person.lines("--since", "look") == ["-line 50", "+fixed"]
    repo.write("new.py", numbered(100, l50="fixed", l70="again"))
    assert news(person) == [("new.py", ["line 70"], ["again"])]


def test_verdicts_leave_the_marks_of_other_lines(repo, person):
    repo.write("a.py", numbered(30, l5="five", l6="six", l20="twenty"))
    person("diff")
    repo.write("a.py", numbered(30, l5="five", l6="SIX", l20="twenty"))
    repo.write("new.py", numbered(100, l50="fixed"))
    person("reject", person.hunks()[1]["id"])
    person("accept", "new.py:1-10")
    assert news(person) == [("a.py", ["six"], ["SIX"]), ("new.py", ["line 50"], ["fixed"])]


def test_the_look_shows_files_that_were_never_seen_and_then_all_counts_as_seen(repo, person):
    person("diff")
    repo.write("new.py", numbered(100, l50="fixed"))
    repo.write("a.py", numbered(30, l5="five"))
    assert person.lines("--since", "look") == ["-line 5", "+five", "-line 50", "+fixed"]
    person("approve")
    assert person.lines() == []


def test_a_rejected_change_that_comes_back_is_new(repo, person):
    repo.write("a.py", numbered(30, l5="five"))
    person("reject", person.hunks()[0]["id"])
    repo.write("a.py", numbered(30, l5="five"))
    assert person.lines("--since", "look") == ["-line 5", "+five"]


def test_any_two_rounds_can_be_compared(repo, person):
    for number in (1, 2, 3):
        key = comment(person, "new.py:1")
        turn(repo, person, {"a.py": numbered(30, l5=f"turn {number}")}, key)
        repo.commit()
    assert person.lines("--since", "round:1..3") == ["-line 5", "+turn 2"]
    assert person.lines("--since", "round:2") == ["-turn 1", "+turn 3"]
    assert person.lines("--since", "turn:2") == ["-turn 1", "+turn 2"]
    assert person.lines("--since", "turn") == person.lines("--since-batch") == ["-turn 2", "+turn 3"]
    assert "1 to 3" in repo.refused("diff", "--since", "round:4", code=2)
    assert "There is no" in repo.refused("diff", "--since", "look", "typo.py")
    assert "names nothing" in repo.refused("diff", "--since", "yesterday", code=2)


def test_a_change_without_lines_is_marked_without_a_size(repo, person):
    repo.write("a.py", numbered(30, l5="five"))
    person("diff")
    repo.sh("chmod +x a.py")
    assert "made executable  » changed since you looked" in person("diff")


def test_done_accepts_only_a_fix_that_was_shown_and_is_undone_at_once(repo, person):
    repo.write("a.py", numbered(30, l5="five", l6="six", l20="twenty"))
    person("diff")
    first, second, third = (comment(person, place) for place in ("a.py:5", "a.py:20", "new.py:50"))
    fixes = {"a.py": numbered(30, l5="FIVE", l6="six", l20="TWENTY"), "new.py": numbered(100, l50="fixed")}
    turn(repo, person, fixes, first, second, third)
    assert person.lines("--since", f"comment:{first}") == ["-five", "+FIVE"]
    assert f"Next: comment {second}" in person("comment", "done", first)
    assert f"Undid: Resolved comment {first}. Accepted 1 hunk" in person("undo")
    assert len(person.comments()) == 3
    assert "Accepted 1 hunk" in person("comment", "done", first)
    assert "have not seen" in person("comment", "done", second)
    assert person.lines("a.py") == ["-line 20", "+TWENTY"]
    person("diff", "--since", f"comment:{third}")
    assert "No other comment" in person("comment", "done", third)
    left = person.lines("new.py")
    assert (len(left), "+fixed" in left, person.comments()) == (93, False, [])


def test_a_fix_in_moved_code_leaves_the_move_whole(repo, person):
    function = "def total(cart):\n" + "".join(f"    cart.add({number})\n" for number in range(50))
    repo.write("old.py", f"{function}\n\nKEPT = 1\n")
    person("approve", "--unseen")
    repo.write("old.py", "KEPT = 1\n")
    repo.write("moved.py", function.replace("(20)", "(200)"))
    person("diff")
    key = comment(person, "moved.py:22")
    turn(repo, person, {"moved.py": function}, key)
    person("diff", "--since", f"comment:{key}")
    assert "in moved code" in person("comment", "done", key)
    assert "`total` moved from old.py to moved.py" in person("diff")


def test_a_fix_does_not_carry_a_later_edit_of_its_hunk_past_the_person(repo, person):
    repo.write("a.py", numbered(30, l5="five", l6="six", l7="seven", l8="eight"))
    person("diff")
    key = comment(person, "a.py:5")
    turn(repo, person, {"a.py": numbered(30, l5="FIVE", l6="six", l7="seven", l8="eight")}, key)
    repo.write("a.py", numbered(30, l5="FIVE", l6="six", l7="seven", l8="sneaked"))
    person("diff", "--since", f"comment:{key}")
    person("comment", "done", key)
    assert "+sneaked" in person.lines("a.py")


def test_rejecting_what_is_shown_puts_back_the_earlier_line(repo, person):
    person("diff")
    repo.write("new.py", numbered(100, l50="worse", l70="better"))
    review = open_review(str(repo.root))
    [file] = compare_since(review, "look").files
    reject_shown(review, PERSON, "look", [file.sections[0].id])
    assert repo.read("new.py") == numbered(100, l70="better")


def test_a_long_hunk_has_a_part_for_each_definition(repo, person):
    body = "        pass\n" * 25
    text = f'import os\n\n@cached\ndef one():\n    """\ndef quoted():\n    """\nclass Two:\n    def a(self):\n{body}'
    repo.write("new.py", f"{text}    def b(self):\n{body}")
    [file] = json.loads(person("diff", "--json"))["files"]
    parts = [(part["name"], part["line"], part["end_line"]) for part in file["parts"]]
    assert parts == [("", 1, 2), ("one", 3, 7), ("Two", 8, 8), ("Two.a", 9, 34), ("Two.b", 35, 60)]
