"""Whatever clones do, and in whatever order they sync, they end with the same review and lose no comment."""

import itertools
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.text import Span
from review_lsp.review.journal import history
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import comments, findings, triage
from review_lsp.review.remarks.comments import Target
from review_lsp.review.sharing.syncing import sync
from tests.repo import numbered
from tests.review.clones import Team

PERSON = Actor("person", "cli")
ACTIONS = ["add", "reply", "edit", "move", "resolve", "reopen", "delete", "undo", "dismiss", "restore"]
STEPS = st.tuples(
    st.integers(0, 3), st.sampled_from([*ACTIONS, "sync", "sync", "sync", "race", "refused"]), st.integers(0, 2)
)
_numbers = itertools.count()


def shown(review):
    threads = [
        (each.comment.text, each.span, each.comment.status == "resolved", [one.text for one in each.comment.replies])
        for each in comments.list_comments(review, resolved=True)
    ]
    return sorted(threads), [finding.span for finding in findings.list_findings(review)]


def own_words(review):
    threads = comments.list_comments(review, resolved=True)
    return [words.text for thread in threads for words in thread.comment.messages if not words.foreign]


def act(review, action, number):
    """On the thread or finding with that number, if there is one. Only authors edit, move and delete."""
    text, target = f"words {next(_numbers)}", Target("f", Span(number, number + 1))
    threads = [each.comment for each in comments.list_comments(review, resolved=True)]
    threads = [each for each in threads if not (each.foreign and action in ("edit", "move", "delete"))]
    if action == "add":
        comments.add_comment(review, PERSON, target, text)
    elif action == "undo":
        with suppress(ReviewError):  # there is nothing to undo, or it was answered since
            history.undo(review, PERSON)
    elif action == "dismiss":
        for finding in findings.list_findings(review)[number % 2 :][:1]:
            triage.dismiss(review, PERSON, finding)
    elif action == "restore":
        for finding in findings.list_dismissed(review)[:1]:
            triage.restore(review, PERSON, finding.id)
    elif threads:
        key = threads[number % len(threads)].id
        argument = {"reply": (key, text), "edit": (key, text), "move": (key, target)}.get(action, ([key],))
        getattr(comments, action)(review, PERSON, *argument)


@contextmanager
def refusing(team):
    team.remote.git("config", "receive.hideRefs", "refs/review-lsp")
    yield
    team.remote.git("config", "--unset", "receive.hideRefs")


@settings(
    max_examples=int(os.environ.get("REVIEW_LSP_EXAMPLES", "4")),
    derandomize="REVIEW_LSP_EXAMPLES" not in os.environ,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(count=st.integers(2, 4), steps=st.lists(STEPS, min_size=15, max_size=30))
@example(  # each clone changes the same thread and the same finding while offline
    count=3,
    steps=[(0, "move", 1), (0, "edit", 0), (1, "resolve", 0), (2, "reply", 0), (0, "reply", 0), (0, "delete", 0)]
    + [(clone, "dismiss", 0) for clone in range(3)]
    + [(0, "refused", 0), (0, "race", 0), (1, "restore", 0)],
)
def test_clones_agree_in_the_end(repo, person, count, steps):
    if not (repo.root / "f").exists():
        repo.commit({"f": numbered(5)})
        repo.git("switch", "-qc", "topic")
        repo.commit({"app.py": "eval(first)\n\n\neval(second)\n"})
    team = Team(repo, person, f"remote{next(_numbers)}")
    reviews = [open_review(str(team.clone(f"Clone{number}").repo.root)) for number in range(count)]

    def race():
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(lambda review: sync(review, PERSON).message, reviews))

    act(reviews[0], "add", 0)
    for review in reviews:
        sync(review, PERSON)
    for clone, action, number in steps:
        review = reviews[clone % count]
        if action == "race":
            race()
        elif action == "refused":
            with refusing(team), suppress(ReviewError):
                sync(review, PERSON)
        elif action == "sync":
            sync(review, PERSON)
        else:
            act(review, action, number)

    written = [own_words(review) for review in reviews]
    for _round in range(3):  # to send, to receive, and for a thread that a reply saved from deletion
        race()
    first, *others = map(shown, reviews)
    assert all(other == first for other in others)
    everywhere = Counter(text for comment, _span, _resolved, replies in first[0] for text in (comment, *replies))
    assert max(everywhere.values(), default=1) == 1
    if not any(action in ("delete", "undo") for _clone, action, _number in steps):
        assert everywhere.keys() == {text for words in written for text in words}
    assert all(text in everywhere for review in reviews for text in own_words(review))

    before = team.logs(), [review.store.generation() for review in reviews]
    assert all("Received nothing new. Sent nothing." in message for message in race())
    assert (team.logs(), [review.store.generation() for review in reviews]) == before
