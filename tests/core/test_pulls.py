import difflib

from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.pulls.marks import marked, split_marks
from review_lsp.core.pulls.patches import last_lines, takes_comment
from review_lsp.core.text import Span

TEXTS = st.lists(st.sampled_from(["a", " ", "\n", "```", "<!-- review-lsp: x -->", "-->"])).map("".join)


@given(TEXTS)
def test_marks_come_back_whatever_the_text_holds(text):
    body = marked(text, ["one", "two"])
    for stored in (body, body.replace("\n", "\r\n") + "\r\n"):
        found, marks = split_marks(stored)
        assert (found.strip(), marks) == (text.strip(), ["one", "two"])


def test_quoted_marks_do_not_count():
    for body in ("> <!-- review-lsp: x -->", "<!-- review-lsp: x -->\nAgreed"):
        assert split_marks(body) == (body, [])


@given(st.sets(st.integers(0, 29)), st.sets(st.integers(0, 29)), st.integers(0, 29), st.integers(1, 9))
def test_lines_take_a_comment_if_one_hunk_shows_them_all(removed, added, start, count):
    old, new = ([f"{number}\n" for number in range(30) if number not in absent] for absent in (added, removed))
    patch = "".join(list(difflib.unified_diff(old, new))[2:])
    for side, lines in (("old", old), ("new", new)):
        if len(chosen := [line.strip() for line in lines[start : start + count]]) == count:
            shown = [last_lines(hunk.partition("\n")[2], side, 30) for hunk in patch.split("@@ -")[1:]]
            assert takes_comment(patch, side, Span(start, start + count)) == any({*chosen} <= {*each} for each in shown)
