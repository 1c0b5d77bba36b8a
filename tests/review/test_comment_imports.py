"""`comment import` takes what `comment list --json` writes."""

import json

import pytest
from click.testing import CliRunner

from review_lsp.cli.main import cli
from review_lsp.core.remarks.comments import Author
from review_lsp.review.opening import open_review
from review_lsp.store import received
from review_lsp.store.received import Words
from tests.repo import numbered

CODE = "total = price * count + shipping"


def listed(person):
    comments = json.loads(person("comment", "list", "--all", "--json"))["comments"]
    return {comment["text"]: comment | {"id": None} for comment in comments}


@pytest.fixture
def exported(repo, person, monkeypatch):
    """The list of a review that is then started afresh."""
    repo.commit({"f": numbered(9, l7=CODE), "gone": "alone\n"})
    repo.write("f", numbered(9, l2="two", l7=CODE))
    places = {"Lines": "f:2-3", "Edited": "f:7", "File": "f", "Review": ".", "Outdated": "gone:1", "Done": "f:1"}
    keys = {text: person("comment", "add", place, text).strip() for text, place in places.items()}
    person("comment", "add", "f:2", "Removed", "--old")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        person("comment", "reply", keys["Lines"], "Which?")
    person("comment", "reply", keys["Lines"], "Both")
    person("comment", "resolve", keys["Done"])
    review = open_review(str(repo.root))
    received.add_comment(review.store, review.id, Words("u1", Author("person", "Ada"), "THEIRS", 1), None)
    repo.write("f", numbered(9, l2="two", l7=CODE + " + tax"))
    repo.sh("rm gone")
    before, text = listed(person), person("comment", "list", "--all", "--json")
    repo.sh("rm -r .git/review-lsp")
    return before, text


def test_the_list_comes_back_whole_and_one_undo_removes_it(person, exported):
    before, text = exported
    assert {each["anchor"] for each in before.values()} == {"exact", "edited", "outdated"}
    assert "Added 8 comments" in person("comment", "import", "-", stdin=text)
    assert listed(person) == before
    assert "THEIRS" not in person("submit", "--print")
    person("undo")
    assert listed(person) == {}


def test_a_listed_comment_finds_code_that_has_shifted(repo, person, exported):
    repo.write("f", "new\n" * 3 + repo.read("f"))
    person("comment", "import", "-", stdin=exported[1])
    assert [listed(person)[text]["line"] for text in ("Lines", "Done")] == [5, 4]


def test_an_agent_imports_nothing_in_the_persons_name(repo, person):
    repo.commit({"f": numbered(9)})
    item = {"text": "Do it", "path": "f", "line": 1, "author": "you", "status": "queued", "replies": [{"text": "Yes"}]}
    as_agent = {"env": {"CLAUDECODE": "1"}}
    repo.refused("comment", "import", "-", stdin=json.dumps([item | {"status": "resolved"}]), **as_agent)
    repo.run("comment", "import", "-", stdin=json.dumps([item]), **as_agent)
    comment = listed(person)["Do it"]
    assert (comment["author"], comment["replies"][0]["author"]) == ("agent", "agent")


def test_an_error_names_its_entry_and_nothing_is_added(repo, person):
    repo.commit({"f": numbered(9)})
    good = {"path": "f", "line": 1, "text": "Fine"}
    for wrong, said in [
        ({"text": " "}, "Entry 2: The comment is empty"),
        ({"replies": [{"text": "Yes"}, {"text": ""}]}, "Entry 2, reply 2: The comment is empty"),
        ({"line": 0}, "Entry 2: This is not a comment"),
        ({"line": 99}, "Entry 2: "),
        ({"line": 3, "end_line": 2}, "Entry 2: The range"),
        ({"path": "absent"}, "Entry 2: "),
        ({"path": "../outside"}, "Entry 2: "),
        ({"path": None}, "Entry 2: "),
    ]:
        done = CliRunner().invoke(cli, ["comment", "import", "-"], input=json.dumps([good, good | wrong]))
        assert done.exit_code in (2, 3) and said in done.output, done.output
    assert listed(person) == {}
