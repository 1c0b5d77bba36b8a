"""Verdicts on lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.hunks import compare, plan_accept, plan_reject
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.parts import part_on_lines
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.text import Span


def decided(verdict, old, new, first, last, side="new"):
    """The baseline after accepting lines `first` to `last`, or the file after rejecting them."""
    versions = (None if text is None else Version(FILE, text.encode()) for text in (old, new))
    change = compare("f", "f", *versions, Numbering.fresh("f", ""))
    part = part_on_lines(change, verdict, side, [Span(first - 1, last)])
    if not part.hunks:
        return "no change"
    result = (plan_accept if verdict == "accept" else plan_reject)(part, part.hunks)
    return result and result.data.decode()


@pytest.mark.parametrize(
    ("old", "new", "lines", "accepted", "rejected"),
    [
        (None, "a\nb\nc\n", (2, 2), "b\n", "a\nc\n"),
        (None, "a\nb\n", (1, 2), "a\nb\n", None),
        ("a\nb\nc\n", "A\nB\nC\n", (2, 2), "a\nB\nc\n", "A\nb\nC\n"),
        ("pay(cart)\n", "log()\npay(cart, 1)\n", (2, 2), "pay(cart, 1)\n", "log()\npay(cart)\n"),
        ("pay(cart)\n", "x = 1\npay(cart, 1)\n", (1, 1), "x = 1\npay(cart)\n", "pay(cart, 1)\n"),
        ("a\ngone\nb\n", "a\nb\n", (1, 2), "a\nb\n", "a\ngone\nb\n"),
        ("a\ngone\nb\n", "a\nb\n", (2, 2), "no change", "no change"),
        ("a\r\nb", "a\r\nb\r\nc\r\nd", (3, 3), "a\r\nb\r\nc\r\n", "a\r\nb\r\nd"),
    ],
)
def test_a_verdict_covers_the_changes_on_its_lines(old, new, lines, accepted, rejected):
    assert (decided("accept", old, new, *lines), decided("reject", old, new, *lines)) == (accepted, rejected)


def test_removed_lines_are_chosen_on_the_old_side():
    assert decided("reject", "a\nb\nc\nd\n", "a\n", 3, 3, side="old") == "a\nc\n"
    assert decided("accept", "a\nb\n", None, 1, 1, side="old") == "b\n"


@given(
    st.lists(st.sampled_from(["kept", "removed", "added"]), min_size=1, max_size=12),
    st.integers(1, 12),
    st.integers(0, 4),
)
def test_no_added_line_outside_the_selection_is_touched(kinds, first, more):
    lines = [(kind, f"{kind} {number}\n") for number, kind in enumerate(kinds)]
    old, new = ([line for kind, line in lines if kind != other] for other in ("added", "removed"))
    chosen = {line for line in new[first - 1 : first + more] if line.startswith("added")}
    accepted, rejected = (
        decided(verb, "".join(old), "".join(new), first, first + more) for verb in ("accept", "reject")
    )
    if accepted == "no change":
        assert not chosen
        return
    assert {line for line in accepted.splitlines(True) if line.startswith("added")} == chosen
    assert [line for line in rejected.splitlines(True) if line in new] == [line for line in new if line not in chosen]
