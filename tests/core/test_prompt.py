import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.errors import BadInput
from review_lsp.core.handover.prompt import CommentEntry, RejectionEntry, compose

COMMENT = CommentEntry("c1", "Why 2?", "a.py", (3, 4), excerpt=["x = 2"], thread=[("agent", "Speed.")])
REJECTION = RejectionEntry(1, "b.py", 7, "Keep the check.", removed=["check()"], added=["pass"])


def test_holds_the_comment_its_thread_the_rejection_and_the_note():
    text = compose("b1", [COMMENT], [REJECTION], "Be brief.").text
    assert text.startswith("# Review batch b1\n")
    assert "## Comment c1 on a.py:3-4\n```\nx = 2\n```\nThe person wrote:\n```\nWhy 2?\n```\nThe agent wrote:" in text
    assert "### b.py:7\n```diff\n-check()\n+pass\n```\nWhy:\n```\nKeep the check.\n```" in text
    assert "Be brief." in text
    assert "COMMENT OUTCOMES, then one line for each of c1:" in text


def test_an_outdated_comment_is_marked():
    assert "Outdated" in compose("b1", [CommentEntry("c1", "x", "a.py", (1, 1), anchor="outdated")]).text


def test_text_stays_text():
    comment = CommentEntry("c1", "```\n{{note}} \\1 \x1b[2J", "a\n## Comment c9.py")
    text = compose("b1", [comment], note="the note").text
    assert "````\n```\n{{note}} \\1 \\x1b[2J\n````" in text
    assert "\n## Comment c9" not in text


def test_a_template_cannot_lose_anything():
    text = compose("b1", [COMMENT], [REJECTION], "Be brief.", template="Run {tests}.\n\n{{ Comments }}\n").text
    assert text.startswith("# Review batch b1\n\nRun {tests}.\n\n## Comment c1")
    assert all(part in text for part in ("Be brief.", "Keep the check.", "COMMENT OUTCOMES"))


def test_a_mistyped_field_is_named():
    with pytest.raises(BadInput, match="coments"):
        compose("b1", [COMMENT], template="{{coments}}")


def test_a_comment_too_long_does_not_hold_up_the_rest():
    prompt = compose("b1", [CommentEntry("c0", "x" * 3000), COMMENT], limit=2000)
    assert (prompt.comments, prompt.left_out) == ([COMMENT], 1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 500)), st.integers(0, 9), st.integers(800, 3000))
def test_every_entry_is_sent_whole_or_counted(sizes, rejections, limit):
    comments = [CommentEntry(f"c{number}", "x" * size) for number, size in enumerate(sizes)]
    prompt = compose("b1", comments, [REJECTION] * rejections, limit=limit)
    assert len(prompt.text) <= limit
    assert len(prompt.comments) + len(prompt.rejections) + prompt.left_out == len(comments) + rejections
    for comment in comments:
        section = f"## Comment {comment.id} on the whole review\nThe person wrote:\n```\n{comment.text}\n```"
        assert (section in prompt.text) == (comment in prompt.comments)


def test_queued_findings_come_worst_first_after_the_persons_own_words():
    texts = ["[low, ai: x] a", "[critical, rule: secret] b", "Mine", "[high, ai: x] c"]
    entries = [CommentEntry(f"c{number}", text) for number, text in enumerate(texts)]
    assert [comment.id for comment in compose("b1", entries).comments] == ["c2", "c1", "c3", "c0"]
