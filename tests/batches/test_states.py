"""Any order of what people and agents can do keeps every comment in exactly one place."""

import tempfile
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import OPEN
from review_lsp.core.handover.outcomes import Outcome
from review_lsp.review.batches import pulling, states, undoing
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import comments
from review_lsp.store import batches
from tests.actors import PERSON

ACTIONS = ["add", "edit", "resolve", "reopen", "offer", "take", "complete", "fail", "release", "crash"]


def act(review, action, key):
    match action:
        case "add":
            comments.add_comment(review, PERSON, comments.Target(), "Why?")
        case "edit":
            comments.reply(review, PERSON, key, "More.")
        case "resolve" | "reopen":
            getattr(comments, action)(review, PERSON, [key])
        case "offer":
            states.claim(review, states.new_id(), "pulled")
        case "take":
            pulling.take(review)
        case "complete" | "fail":
            pulling.report_outcomes(review, [(key, Outcome("completed" if action == "complete" else "failed"))])
        case "release":
            undoing.release(review, PERSON)
        case "crash":  # nobody holds its lock
            batch = states.claim(review, states.new_id(), "driven")
            if not states.start(review, batch.id):
                states.depart(review, batch.id)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2)), min_size=12, max_size=20))
def test_no_comment_is_stranded_claimed_twice_or_addressed_unclaimed(work, in_process, monkeypatch, steps):
    monkeypatch.setenv("REVIEW_LSP_STATE_DIR", tempfile.mkdtemp(dir=work.root.parent))
    review = open_review(str(work.root))
    keys = [comments.add_comment(review, PERSON, comments.Target(), "Why?") for _ in range(3)]
    for action, number in steps:
        with suppress(ReviewError):
            act(review, action, keys[number])
        states.recover(review)
        every = batches.latest(review.store, review.repository.name)
        for comment in (comments.find_comment(review, key) for key in keys):
            items = [
                (b, item) for b in every if (item := b.items.get(comment.id)) and item.revision == comment.revision
            ]
            claims = sum(batch.state in OPEN for batch, _ in items)
            completed = any(item.outcome == Outcome("completed") for _, item in items)
            if comment.status != "resolved":
                assert (claims, completed) == (comment.status == "sent", comment.status == "addressed")
