import html
import re
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.hunks import compare
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import FILE, LINK, Version
from review_lsp.core.text import Span
from review_lsp.web.colours import colour, paint
from review_lsp.web.documents import render_document
from review_lsp.web.layout import Layout
from review_lsp.web.offers import without_commands
from review_lsp.web.rendering import passages


def change_of(old, new, modes=(FILE, FILE), **options):
    versions = [Version(mode, text.encode()) for mode, text in zip(modes, (old, new), strict=True)]
    return compare("a.py", "a.py", *versions, Numbering.fresh("a.py", "key"), **options)


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def lines_of(layout):
    return [line for block in layout.blocks for row in block.rows for line, _same in groupby(row.lines) if line]


texts = st.lists(st.sampled_from(["", "a = 1", "a = 2", '"""', "if a < b & c:", "\tpass", "名 = 'x'"]), max_size=25)


@given(texts, texts, st.booleans(), st.booleans())
def test_the_rows_spell_out_both_texts(old, new, split, generated):
    change = change_of(*("".join(f"{line}\n" for line in lines) for lines in (old, new)), generated=generated)
    layout = Layout(change, split=split, opened=[Span(0, 10**12)])
    lines = lines_of(layout)
    assert [(line.old, text_of(line.html)) for line in lines if line.kind != "added"] == list(enumerate(old, 1))
    assert [(line.new, text_of(line.html)) for line in lines if line.kind != "removed"] == list(enumerate(new, 1))
    assert [block.hunk for block in layout.blocks if block.hunk] == list(change.hunks)


@given(texts, texts)
def test_only_unchanged_lines_are_left_out(old, new):
    change = change_of("\n".join(old), "\n".join(new))
    changed = [
        [line for line in lines_of(Layout(change, opened=o)) if line.kind != "same"] for o in ([], [Span(0, 99)])
    ]
    assert changed[0] == changed[1]


@given(
    st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" <>&\"'"), max_size=40),
    st.lists(st.integers(0, 40)).map(sorted),
)
def test_painting_keeps_the_text(line, edges):
    painted = paint(line, colour("a.html", line)[0], list(zip(edges[::2], edges[1::2], strict=False)))
    assert text_of(painted) == line or "invisible" in painted
    assert set(re.findall(r"</?(\w+)", painted)) <= {"span", "mark"}
    assert painted.count("<mark>") == painted.count("</mark>")


def test_changed_words_are_marked_as_phrases():
    removed, added = lines_of(Layout(change_of("total = price + the old tax\n", "total = price + a new tax\n")))
    assert re.findall("<mark>(.*?)</mark>", removed.html + added.html) == ["the old", "a new"]


def test_a_line_is_coloured_as_part_of_its_file():
    before = '"""\n' + "words\n" * 9 + 'if not\n"""\n'
    lines = lines_of(Layout(change_of(before, before.replace("if not", "if"))))
    assert all('class="string"' in line.html and "keyword" not in line.html for line in lines)


@pytest.mark.parametrize("path", ["a/b.test.py", "Makefile", "src/CMakeLists.txt", ".bashrc"])
def test_the_language_is_known_by_ending_or_whole_name(path):
    assert colour(path, "# A comment") == [[(0, "aside")], []]


def test_a_split_diff_puts_a_line_beside_its_counterpart():
    layout = Layout(change_of("charge(total)\n", "try:\n    charge(total)\n"), split=True)
    assert [[line and text_of(line.html) for line in row.lines] for row in layout.blocks[0].rows] == [
        [None, "try:"],
        ["charge(total)", "    charge(total)"],
    ]


@pytest.mark.parametrize("character", "\u202e\u2066\u200b\u00a0\x1b\r\U000e0041\u3164\ufe0f\u034f")
def test_hidden_characters_show(character):
    assert text_of(paint(f"a{character}b")) == f"aU+{ord(character):04X}b"


@pytest.mark.parametrize(
    ("new", "traits"),
    [("a\r\n", [{"LF"}, {"CRLF"}]), ("a", [{"LF"}, {"no line end"}]), ("\ufeffa\n", [set(), {"BOM"}])],
)
def test_a_difference_that_cannot_be_seen_is_named(new, traits):
    assert [line.traits for line in lines_of(Layout(change_of("a\n", new)))] == traits


def test_an_emoji_is_no_hidden_character():
    assert paint("\u26a0\ufe0f") == "\u26a0\ufe0f"


def test_a_file_that_becomes_a_link_shows_its_lines_and_the_target():
    lines = lines_of(Layout(change_of("one\n", "elsewhere", (FILE, LINK))))
    assert [(line.kind, text_of(line.html)) for line in lines] == [("added", "elsewhere"), ("removed", "one")]


def test_prose_knows_code_and_nothing_else():
    assert list(passages("Use `a`, [not](b):\n```py\nc\n```\nDone")) == [
        ("words", ["Use ", "a", ", [not](b):"]),
        ("code", ["c"]),
        ("words", ["Done"]),
    ]


@pytest.mark.parametrize(
    ("message", "words", "buttons"),
    [
        ("Write a comment, or see `review-lsp batch list`.", "Write a comment.", ["Timeline"]),
        ("Edit it instead; `review-lsp undo --skip` passes over it.", "Edit it instead.", ["Pass over this action"]),
        ("写一条评论，或查看 `review-lsp batch list`。", "写一条评论。", ["Timeline"]),
        ("`review-lsp init` writes an example.", "`review-lsp init` writes an example.", []),
    ],
)
def test_a_terminal_command_becomes_a_button(message, words, buttons):
    kept, offers = without_commands(message)
    assert (kept, [offer.label for offer in offers]) == (words, buttons)


def test_a_rendered_block_ends_at_its_last_line():
    document = render_document(change_of("", "- a\n- b\n\n\ntext\n\n1. c\n\n"), [])
    assert [part.span for part in document.parts] == [(0, 2), (4, 5), (6, 7)]
