"""Other people's words reach an agent only as the person queued them."""

import json

import pytest

from review_lsp.core.remarks.comments import Author
from review_lsp.core.text import Span
from review_lsp.mcp.reviewing import ReviewTools
from review_lsp.review.opening import open_review
from review_lsp.review.remarks.anchoring import anchor_in_commit
from review_lsp.store import received
from review_lsp.store.received import Words
from tests.repo import numbered

ADA = Author("person", "Ada")


@pytest.fixture
def review(repo, person):
    repo.commit({"f": numbered(9)})
    return open_review(str(repo.root))


@pytest.fixture
def theirs(review):
    anchor = anchor_in_commit(review, review.head.commit, "f", Span(2, 3), "new")
    return received.add_comment(review.store, review.id, Words("u1", ADA, "FIRST", 1), anchor)


@pytest.fixture
def agent_reads(repo, person, monkeypatch):
    """Which of the words in capitals an agent can get, which must be the same by every route."""

    def read():
        with monkeypatch.context() as patch:
            patch.setenv("CLAUDECODE", "1")
            commands = ["comment list", "comment list --all --json", "diff", "export", "status --all-worktrees --json"]
            outputs = [person(*command.split()) for command in commands]
        outputs.append(ReviewTools(lambda: open_review(str(repo.root))).list_comments())
        (words,) = {tuple(word for word in ("FIRST", "EDITED", "LATER") if word in output) for output in outputs}
        return list(words)

    return read


def only(person, *args):
    (comment,) = json.loads(person("comment", "list", "--json", *args))["comments"]
    return comment


def test_it_has_its_author_and_follows_its_code(repo, person, theirs):
    repo.write("f", "new\n" + numbered(9))
    comment = only(person)
    assert (comment["author"], comment["status"], comment["line"], comment["excerpt"]) == ("Ada", "open", 4, ["line 3"])
    assert "someone else's" in person("comment", "edit", theirs, "Mine", code=3)


def test_only_queueing_passes_it_on(repo, person, theirs, agent_reads):
    person("comment", "reply", theirs, "Thanks")
    person("comment", "resolve", theirs)
    person("comment", "reopen", theirs)
    assert (only(person)["status"], agent_reads()) == ("open", [])
    repo.refused("comment", "queue", theirs, env={"CLAUDECODE": "1"})
    assert "Ada: FIRST" in person("comment", "queue", theirs)
    assert agent_reads() == ["FIRST"]
    person("undo")
    assert (only(person)["status"], agent_reads()) == ("open", [])


def test_later_words_wait_for_the_person_again(review, person, theirs, agent_reads):
    person("comment", "queue", theirs)
    received.edit_comment(review.store, theirs, ADA, "EDITED")
    received.put_reply(review.store, theirs, Words("u2", Author("person", "you"), "LATER", 2))
    assert (agent_reads(), only(person)["can_queue"]) == (["FIRST"], True)
    prompt = person("submit", "--print")
    assert "someone else wrote" in prompt and "FIRST" in prompt
    assert "EDITED" not in prompt and "LATER" not in prompt and "The person wrote" not in prompt
    person("comment", "queue", theirs)
    assert (agent_reads(), only(person)["can_queue"]) == (["EDITED", "LATER"], False)


def test_others_cannot_speak_through_the_persons_own_comment(review, person, agent_reads):
    person("comment", "add", "f:1", "FIRST")
    key = only(person)["id"]
    received.put_reply(review.store, key, Words("u2", ADA, "LATER", 2))
    received.edit_comment(review.store, key, ADA, "EDITED")
    person("comment", "reply", key, "And this")
    assert agent_reads() == ["FIRST"]


def test_receiving_again_changes_nothing(review, theirs):
    assert received.put_reply(review.store, theirs, Words("u2", ADA, "LATER", 2))
    before = review.store.generation()
    assert not received.put_reply(review.store, theirs, Words("u2", ADA, "LATER", 2))
    received.edit_comment(review.store, theirs, ADA, "FIRST")
    received.set_resolved(review.store, theirs, ADA, False)
    assert review.store.generation() == before
