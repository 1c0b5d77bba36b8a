"""Undo takes back the person's last action, whatever it was."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from review_lsp.core.actors import Actor
from review_lsp.core.text import Span
from review_lsp.review import typed
from review_lsp.review.journal import history
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import comments, drafts
from review_lsp.review.remarks.comments import Target
from review_lsp.store import comments as stored_comments
from tests.actors import PERSON
from tests.repo import numbered

AGENT = Actor("agent", "mcp")
BASE, CHANGED = numbered(30), numbered(30, l5="five", l25="twenty-five")
REJECTED = numbered(30, l25="twenty-five")


@pytest.fixture
def repo(repo):
    repo.commit({"a.py": BASE})
    repo.write("a.py", CHANGED)
    return repo


@pytest.fixture
def review(repo, person):
    return open_review(str(repo.root))


def threads(person):
    return json.loads(person("comment", "list", "--all", "--json"))["comments"]


def findings(person):
    return [finding["id"] for finding in json.loads(person("finding", "list", "--json"))["findings"]]


def queued_rejections(person):
    return json.loads(person("status", "--json"))["rejections"]


@pytest.mark.parametrize(
    "action",
    [
        "comment add a.py:25 Another",
        "comment reply {open} More",
        "comment reply {resolved} More",
        "comment edit {open} Other",
        "comment move {open} a.py:25",
        "comment resolve {open}",
        "comment reopen {resolved}",
        "comment delete {open} {resolved}",
        "finding dismiss {finding}",
        "finding promote {finding}",
        "finding restore {dismissed}",
    ],
)
def test_each_action_is_undone_and_redone_and_no_file_is_written(repo, person, action):
    repo.write("b.py", "eval(one)\n\n\nexec(other)\n")
    names = {name: person("comment", "add", "a.py:25", name).strip() for name in ("open", "resolved")}
    names["finding"], names["dismissed"] = findings(person)
    person("comment", "resolve", names["resolved"])
    person("comment", "move", names["open"], "a.py:1")
    person("finding", "dismiss", names["dismissed"])
    person("reject", person.hunks()[0]["id"])
    before = threads(person), findings(person)
    person(*action.format(**names).split())
    after = threads(person), findings(person)
    person("undo")
    assert (threads(person), findings(person)) == before != after
    person("redo")
    assert (threads(person), findings(person), repo.read("a.py")) == (*after, REJECTED)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["reply", "edit", "move", "resolve", "reopen", "undo"]), max_size=8))
def test_undo_walks_back_through_every_state(review, verbs):
    key = comments.add_comment(review, PERSON, Target("a.py", Span(4, 5)), "First")
    actions = {
        "reply": lambda number: comments.reply(review, PERSON, key, f"Reply {number}"),
        "edit": lambda number: comments.edit(review, PERSON, key, f"Text {number}"),
        "move": lambda number: comments.move(review, PERSON, key, Target("a.py", Span(10 + number, 20))),
        "resolve": lambda number: comments.resolve(review, PERSON, [key]),
        "reopen": lambda number: comments.reopen(review, PERSON, [key]),
    }
    states = [None, stored_comments.find(review.store, review.id, key)]
    for number, verb in enumerate([*verbs, *["undo"] * 9]):
        if verb == "undo":
            history.undo(review, PERSON)
            states.pop()
            assert stored_comments.find(review.store, review.id, key) == states[-1]
            if len(states) == 1:
                break
        else:
            actions[verb](number)
            if (state := stored_comments.find(review.store, review.id, key)) != states[-1]:
                states.append(state)
    assert history.next_undo(review) is None


def test_undo_says_what_is_next_and_where_and_refuses_another(repo, review, person):
    person("reject", person.hunks()[1]["id"])
    step = history.next_undo(review)
    assert (step.verb, step.path, step.line, step.files) == ("reject", "a.py", 25, ["a.py"])
    assert step.summary in person("undo", "--dry-run") and history.next_undo(review) == step
    person("comment", "add", "a.py:5", "Why?")
    assert "Added comment" in person("undo", "--entry", str(step.entry), code=3)
    repo.write("a.py", "new line\n" + repo.read("a.py"))
    result = history.undo(review, PERSON)
    assert (result.path, result.line, history.next_redo(review).verb) == ("a.py", 6, "comment")
    assert person("log", str(history.next_redo(review).entry)) == "Why?\n"


def test_an_agents_reply_is_an_event_but_neither_undone_nor_the_end_of_redo(review, person):
    key = person("comment", "add", "a.py:5", "Why?").strip()
    person("accept", "a.py")
    person("undo")
    comments.reply(review, AGENT, key, "Because.")
    person("redo")
    person("undo")
    assert "answered" in person("undo", code=3)
    assert [reply["text"] for reply in threads(person)[0]["replies"]] == ["Because."]
    sql = "SELECT subject, kind, entry NOT NULL FROM events JOIN authors ON authors.id = author"
    assert review.store.rows(sql) == [("comments", "person", 1), ("replies", "agent", 0)]


def test_undoing_words_that_were_sent_says_so_and_the_batch_cannot_complete_them(person):
    key = person("comment", "add", "a.py:5", "Old").strip()
    person("comment", "edit", key, "New")
    person("submit", "--print")
    assert "already received" in person("undo")
    person("batch", "report", stdin=f"{key} | COMPLETED")
    assert [(thread["text"], thread["status"]) for thread in threads(person)] == [("Old", "queued")]


@pytest.mark.parametrize(
    ("meanwhile", "status"),
    [("log", "sent"), ("batch release", "queued"), ("batch report", "addressed")],
)
def test_undoing_a_resolve_gives_the_status_that_the_batch_has_reached(person, meanwhile, status):
    key = person("comment", "add", "a.py:5", "Why?").strip()
    person("submit", "--print")
    person("comment", "resolve", key)
    person(*meanwhile.split(), stdin=f"{key} | COMPLETED")
    person("undo")
    assert threads(person)[0]["status"] == status


@pytest.mark.parametrize("kind", ["comment", "reply"])
def test_all_saves_of_a_draft_are_one_action_and_it_can_be_saved_after_an_undo(review, person, kind):
    key = person("comment", "add", "a.py:5", "First").strip()
    before = threads(person)
    name = review.repository.name
    draft = drafts.Draft(name, kind, Target()) if kind == "comment" else drafts.Draft(name, kind, comment=key)
    file = drafts.begin(review, draft, [])
    for text in ("W", "Wh", "Why"):
        drafts.take(review, PERSON, file, text)
    after = threads(person)
    person("undo")
    assert threads(person) == before
    person("redo")
    assert threads(person) == after
    person("undo")
    drafts.take(review, PERSON, file, "Why not")
    assert "Why not" in person("comment", "list")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o755, 0o750, 0o666], ids=oct)
def test_undo_restores_a_deleted_files_permissions(repo, person, mode):
    repo.write("new", "text\n")
    (repo.root / "new").chmod(mode)
    for command in (["reject", "new"], ["undo"], ["redo"], ["undo"]):
        person(*command)
    assert (repo.root / "new").stat().st_mode & 0o7777 == mode


@pytest.mark.parametrize("script", ["chmod 744 a.py", "chmod 600 a.py; mv a.py b.py"])
def test_undo_restores_permissions_that_git_does_not_know(repo, person, script):
    repo.sh(script)
    before = repo.sh("ls -l *.py").split()[0]
    person("reject", *[hunk["id"] for hunk in person.hunks()])
    person("undo")
    assert repo.sh("ls -l *.py").split()[0] == before


def test_the_person_is_stored_by_name_and_stays_you_under_another(repo, person):
    repo.sh("git config user.name 'Old Name'; git config user.email old@example.invalid")
    key = person("comment", "add", "a.py:5", "Why?").strip()
    repo.git("config", "user.name", "New Name")
    person("comment", "reply", key, "Well?")
    (thread,) = threads(person)
    authors = [(each["author"], each["author_name"]) for each in (thread, *thread["replies"])]
    assert authors == [("you", "Old Name"), ("you", "New Name")]
    with closing(sqlite3.connect(repo.root / ".git/review-lsp/store.sqlite3")) as store:
        assert store.execute("SELECT DISTINCT kind, email FROM authors").fetchall() == [
            ("person", "old@example.invalid")
        ]


def test_a_rejection_is_sent_if_an_agent_wrote_it_again_but_not_once_it_is_accepted(repo, review, person):
    person("reject", person.hunks()[0]["id"])
    again = numbered(30, l5="five", l6="six", l25="twenty-five")
    repo.write("a.py", again)
    typed.edited(review, "a.py", REJECTED.encode(), again.encode())  # the editor reads the file again
    typed.saved(review, "a.py", again.encode(), (again + "typed\n").encode())
    person("accept", person.hunks()[1]["id"])
    assert queued_rejections(person) == 1
    person("accept", person.hunks()[0]["id"])
    assert "Nothing is queued" in person("submit", "--print", code=3)
    person("undo")
    assert "five" in person("submit", "--print")


def test_accepting_the_same_text_elsewhere_leaves_a_rejection(repo, person):
    repo.write("a.py", numbered(30, l5="line 5\nlog()", l25="line 25\nlog()"))
    person("reject", person.hunks()[0]["id"])
    person("accept", person.hunks()[0]["id"])
    assert queued_rejections(person) == 1


def test_a_rejection_follows_the_editors_own_undo_and_redo(review, person):
    person("reject", person.hunks()[0]["id"])
    typed.edited(review, "a.py", REJECTED.encode(), CHANGED.encode())
    assert queued_rejections(person) == 0
    typed.edited(review, "a.py", CHANGED.encode(), REJECTED.encode())
    assert queued_rejections(person) == 1


def test_rejecting_says_when_a_commit_still_holds_the_change(repo, person):
    person("diff")
    repo.commit({"a.py": numbered(30, l5="five"), "new.py": "x\n"})
    repo.write("a.py", CHANGED)
    committed, uncommitted, new_file = person.hunks()
    assert "commit" not in person("reject", uncommitted["id"])
    assert "commit still holds what you rejected in a.py, new.py" in person("reject", committed["id"], new_file["id"])
