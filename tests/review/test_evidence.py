"""What a turn changed for each comment, and rejected changes that come back."""

import json

import pytest

from tests.repo import numbered


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"src/a.py": numbered(60), "b.py": numbered(9)})


def turn(repo, person, outcomes, files):
    person("submit", "--print")
    for path, text in files.items():
        repo.write(path, text)
    lines = [f"- {key} | {outcome}" for key, outcome in outcomes.items()]
    return person("batch", "report", stdin="\n".join(["COMMENT OUTCOMES", *lines]))


def comment(person, place):
    return person("comment", "add", place, "Fix this.").strip()


def field(person, name, *options):
    return [each[name] for each in json.loads(person("comment", "list", "--json", *options))["comments"]]


@pytest.mark.parametrize(
    ("said", "edits", "change"),
    [
        ("Done.", {"l12": "x"}, "here"),
        ("Done.", {"l40": "x"}, "elsewhere"),
        ("Moved the check to `a.py:40`.", {"l40": "x"}, "elsewhere"),
        ("It is in b.py.", {}, "elsewhere"),
        ("See src/a.py:50.", {}, "nothing"),
        ("Done.", {}, "nothing"),
    ],
)
def test_a_claim_is_checked_against_the_turn(repo, person, said, edits, change):
    files = {"src/a.py": numbered(60, **edits), "b.py": numbered(9, l1="y")}
    receipt = turn(repo, person, {comment(person, "src/a.py:10"): f"COMPLETED | {said}"}, files)
    assert (field(person, "change"), "did not change" in receipt) == ([change], change == "nothing")
    assert ("only other code changed" in receipt) == (change == "elsewhere")


def test_a_change_made_elsewhere_is_listed_as_unasked_but_printed_once(repo, person):
    files = {"src/a.py": numbered(60, l40="fix"), "b.py": numbered(9, l1="stray")}
    turn(repo, person, {comment(person, "src/a.py:10"): "COMPLETED | Done."}, files)
    shown = person("batch", "show")
    assert (shown.count("+fix"), shown.count("+stray")) == (1, 1)
    assert "@@ src/a.py:40  shown above" in shown


def test_another_comments_fix_nearby_does_not_cover_a_false_claim(repo, person):
    keys = [comment(person, f"src/a.py:{line}") for line in (10, 13)]
    turn(repo, person, dict.fromkeys(keys, "COMPLETED | Done."), {"src/a.py": numbered(60, l10="x")})
    assert field(person, "change") == ["here", "nothing"]


def test_a_question_waits_for_the_person_until_they_reply(repo, person):
    key = comment(person, "b.py:1")
    assert "waits for your answer" in turn(repo, person, {key: "UNRESOLVED | Which?"}, {})
    assert "waits for your answer" in person("comment", "list")
    person("comment", "reply", key, "The first.")
    assert field(person, "awaits_answer") == [False]


@pytest.mark.parametrize("way", ["reopen", "undo"])
def test_an_answer_that_was_taken_back_is_no_question(repo, person, way):
    key = comment(person, "src/a.py:10")
    turn(repo, person, {key: "COMPLETED | Done."}, {"src/a.py": numbered(60, l10="x")})
    person(*{"reopen": ("comment", "reopen", key), "undo": ("batch", "undo")}[way])
    assert field(person, "awaits_answer") == [False]
    turn(repo, person, {key: "UNRESOLVED | Which?"}, {})
    assert field(person, "awaits_answer") == [True]


def test_a_reopened_comment_says_so_and_why(repo, person):
    key = comment(person, "b.py:1")
    turn(repo, person, {key: "COMPLETED | Done."}, {"b.py": numbered(9, l1="x")})
    person("comment", "reopen", key, "-m", "Still wrong.")
    prompt = person("submit", "--print")
    assert "Reopened" in prompt and "Still wrong." in prompt


def test_taking_a_turn_back_reopens_the_resolved_comments_whose_fix_went(repo, person):
    keys = [comment(person, "b.py:1"), comment(person, "src/a.py:1")]
    turn(repo, person, dict.fromkeys(keys, "COMPLETED | Done."), {"b.py": numbered(9, l1="x")})
    person("comment", "resolve", *keys)
    person("batch", "undo", "--yes")
    assert field(person, "status", "--all") == ["queued", "resolved"]
    person("undo")
    assert field(person, "status", "--all") == ["resolved", "resolved"]


def returned(person):
    found = json.loads(person("finding", "list", "--json"))["findings"]
    return [each for each in found if each["rule"] == "rejected-again"]


@pytest.mark.parametrize(
    ("again", "lines"),
    [
        ("retry(forever=True)", (5, 5)),
        ("  retry(\n    forever=True)", (5, 6)),
        ("before()\n\nretry(forever=True)\n\nafter()", (7, 7)),
    ],
)
def test_a_rejected_change_that_comes_back_is_a_high_finding(repo, person, again, lines):
    repo.write("b.py", numbered(9, l5="retry(forever=True)"))
    person("reject", "b.py", "-m", "Not for ever.")
    person("submit", "--print")
    repo.write("b.py", numbered(9, l5=again))
    (found,) = returned(person)
    assert (found["severity"], found["detail"]) == ("high", "Your reason was: Not for ever.")
    assert (found["line"], found["end_line"]) == lines


def test_each_change_that_is_back_in_one_hunk_is_marked_on_its_own_lines(repo, person):
    repo.commit({"c.py": "a\nb\nrequire_login(user)\nc\nd\ne\nf\n"})
    repo.write("c.py", "a\nb\nc\nd\nretry(forever=True)\ne\nf\n")
    person("reject", "c.py")
    repo.write("c.py", "a\nx\nretry(forever=True)\ny\nf\n")
    marked = {(each["side"], each["line"], each["end_line"]) for each in returned(person)}
    assert marked == {("old", 3, 3), ("new", 3, 3)}


def test_a_twin_that_was_left_alone_and_an_undone_rejection_raise_nothing(repo, person):
    repo.write("b.py", numbered(9, l1="line 1\nretry(forever=True)", l8="line 8\nretry(forever=True)"))
    person("reject", person.hunks()[0]["id"])
    assert returned(person) == []
    person("undo")
    assert returned(person) == []


def test_the_report_names_a_rejected_change_that_is_back(repo, person):
    files = {"b.py": numbered(9, l5="retry(forever=True)"), "src/a.py": numbered(60, l9="retry(forever=True)")}
    for path, text in files.items():
        repo.write(path, text)
    person("reject", *files)
    key = comment(person, "b.py:1")
    assert "you rejected is back in b.py, src/a.py." in turn(repo, person, {key: "COMPLETED | Done."}, files)


def test_a_change_that_nobody_tied_to_a_comment_is_not_accepted_as_its_fix(repo, person):
    key = comment(person, "src/a.py:12")
    turn(repo, person, {key: "COMPLETED | Done."}, {"src/a.py": numbered(60, l40="x")})
    person("diff")
    person("comment", "done", key)
    assert person.lines() == ["-line 40", "+x"]


def test_approve_names_the_high_findings_that_go_with_it(repo, person):
    repo.write("b.py", "import requests\nrequests.get(url, verify=False)\n")
    repo.write("c.py", "x = 1\n")
    person("diff")
    assert "high findings, in b.py." in person("approve")
