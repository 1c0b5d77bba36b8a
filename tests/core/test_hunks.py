"""The laws of hunks and merges, on texts made of few distinct lines, so that twins abound."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import compare, plan_accept, plan_reject
from review_lsp.core.changes.merge import adopt, carry, follow, with_line_ends_of
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.renames import find_renames
from review_lsp.core.changes.versions import EXECUTABLE, FILE, LINK, Version
from review_lsp.core.text import Span, count_lines, split_lines

lines = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\n", b"d\r\n", b"\xe9\n", b"e\rf\n"]), max_size=25)
texts = st.builds(lambda parts, last: b"".join(parts) + last, lines, st.sampled_from([b"", b"end"]))
files = st.builds(Version, st.sampled_from([FILE, EXECUTABLE]), texts)
versions = files | st.sampled_from([None, Version(LINK, b"target"), Version(FILE, b"\0")])


def changed(old, new):
    return compare("f", "f", old, new, Numbering.fresh("f", ""))


def text(data):
    return Version(FILE, data.replace(" ", "\n").encode() + b"\n")


@given(versions, versions, st.randoms())
def test_rejecting_all_hunks_in_any_order_gives_the_baseline(old, new, random):
    for _ in range(60):
        if hunks := (change := changed(old, new)).hunks:
            new = plan_reject(change, [random.choice(hunks)])
    assert new == old


@given(versions, versions, st.randoms())
def test_accepting_all_hunks_in_any_order_leaves_none(old, new, random):
    for _ in range(60):
        if hunks := (change := changed(old, new)).hunks:
            old = plan_accept(change, [random.choice(hunks)])
    assert old == new


@given(files, files, st.randoms())
def test_accepting_some_hunks_is_rejecting_the_others(old, new, random):
    change = changed(old, new)
    some = [hunk for hunk in change.hunks if random.random() < 0.5]
    assert plan_accept(change, some) == plan_reject(change, [hunk for hunk in change.hunks if hunk not in some])
    assert len({hunk.id for hunk in change.hunks}) == len(change.hunks)


@given(texts, texts)
def test_a_hunk_holds_exactly_the_lines_of_its_spans(old, new):
    for hunk in changed(Version(FILE, old), Version(FILE, new)).hunks:
        assert hunk.removed == b"".join(split_lines(old)[slice(*hunk.old)])
        assert hunk.added == b"".join(split_lines(new)[slice(*hunk.new)])


def test_changes_one_line_apart_are_one_hunk():
    assert [len(changed(text("a b c d e"), text(new)).hunks) for new in ("A b C d e", "A b c D e")] == [1, 2]


@given(st.lists(texts, min_size=2, max_size=4))
def test_no_two_lines_ever_share_a_label(history):
    numbering = Numbering.fresh("f", "0")
    for step, (old, new) in enumerate(itertools.pairwise(history), 1):
        numbering = numbering.carried(old, new, str(step))
        assert len({numbering.label(line) for line in range(count_lines(new) + 1)}) == count_lines(new) + 1


@given(texts, texts)
def test_an_untouched_line_is_followed_to_itself(old, new):
    edits = diff(old, new)
    for line, content in enumerate(split_lines(old)):
        if not any(edit.old.start <= line < edit.old.end for edit in edits):
            assert split_lines(new)[slice(*follow(edits, Span(line, line + 1)))] == [content]


def test_carrying_keeps_the_other_side_where_they_conflict():
    assert carry(text("a b c d e"), text("A b c d E"), text("a b c d x")) == (text("A b c d x"), False)
    assert carry(text("a b c d e"), text("A b c d E"), text("z y a b c d E")).version == text("z y a b c d E")
    assert carry(text("a b c d e"), text("A b c d E"), text("a b x c d E")) == (text("A b x c d E"), True)


def test_adopting_takes_only_what_the_current_text_has():
    assert adopt(text("a b c d e"), text("A b c d E"), text("a b c d e"), text("A b c d e")) == text("A b c d e")


@given(texts, texts)
def test_matching_line_ends_changes_nothing_else(data, model):
    matched = with_line_ends_of(Version(FILE, data), Version(FILE, model)).data
    assert matched.replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")


def test_a_rename_needs_half_of_the_text():
    gone = {"a": text("one two three four"), "b": text("five six seven eight")}
    assert find_renames(gone, {"x": text("one two three 4"), "y": text("five 6 7 8")}) == {"x": "a"}
