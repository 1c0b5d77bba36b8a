"""Changed words. In these examples, «marks» stand around what must be marked."""

import ast
import re
import textwrap

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from msgspec.structs import replace

from review_lsp.core.changes.hunks import compare
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.changes.words import MAX_CHARACTERS, Mark, changed_words
from review_lsp.core.text import readable, split_lines


def change_of(old, new, path="a.py"):
    old, new = (Version(FILE, text if isinstance(text, bytes) else text.encode()) for text in (old, new))
    return compare(path, path, old, new, Numbering.fresh(path, ""))


def marks_of(change, show=readable):
    shown = [[[show(line) for line in split_lines(side)] for side in (h.removed, h.added)] for h in change.hunks]
    return [mark for marks in changed_words(change, shown) for mark in marks]


def with_marks(text, marks, side):
    lines = text.split("\n")
    for mark in reversed([mark for mark in marks if mark.side == side]):
        line = lines[mark.line]
        lines[mark.line] = f"{line[: mark.start]}«{line[mark.start : mark.end]}»{line[mark.end :]}"
    return "\n".join(lines)


def check(old, new, path="a.py"):
    plain_old, plain_new = (re.sub("[«»]", "", text) for text in (old, new))
    marks = marks_of(change_of(plain_old, plain_new, path))
    assert (with_marks(plain_old, marks, "old"), with_marks(plain_new, marks, "new")) == (old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if a «<» b:\n", "if a «<=» b:\n"),
        ("x = «old_name»(1, «2»)\n", "x = «new_name»(1, «3»)\n"),
        ("if «not »ready:\n", "if ready:\n"),
        ("# «one two» three\n", "# «uno dos» three\n"),
        ("say('价格«太高»了')\n", "say('价格«很低»了')\n"),
        ("a\n", "a\n«    b()»\n«»\n"),
        ("«a = 1»\n", "«pay()»\n"),
        ("pay(«a»)\n", "pay(«b»)\n«log(a)»\n"),
        ("first()\n«second()»\n", "«second()»\nfirst()\n"),
    ],
)
def test_only_the_words_that_differ_are_marked(old, new):
    check(old, new)


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("pay(cart, user)\n", "pay(\n    cart,\n    user\n)\n", "a.py"),
        ("pay(cart, «user», 3)\n", "pay(\n    cart,\n    «guest»,\n    3«,»\n)\n", "a.py"),
        ("«f»(a,\n  b)\n", "«longer»(a,\n       b)\n", "a.py"),
        ("x = a.b().c();\n", "x = a\n  .b()\n  .c();\n", "a.ts"),
        ("x = { a, b };\n", "x = {\n  a,\n  b\n};\n", "a.js"),
        ("One two «three»\nfour five.\n", "One two\n«drei» four five.\n", "a.md"),
        ("f(a, b)\n", "f(\n    a,\n«    log(b, c, d),»\n    b)\n", "a.py"),
    ],
)
def test_wrapping_is_not_marked(old, new, path):
    check(old, new, path)
    check(new, old, path)


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("x = 'a« »b'\n", "x = 'a«  »b'\n", "a.py"),
        ("x = 1\n", "x = 1«  »\n", "a.py"),
        ("rm -r /tmp\n", "rm -r /« »tmp\n", "a.sh"),
        ("x = a« »+ b\n", "x = a«»\n+ b\n", "a.py"),
        ("return« »x.y(z,)\n", "return«»\n  x.y(z,\n  )\n", "a.js"),
        ("f(a,  # why« »b,\n)\n", "f(a,  # why«»\nb,\n)\n", "a.py"),
        ('f("""a,« »b""")\n', 'f("""a,«»\nb""")\n', "a.py"),
        ("x = `\n«  »a\n`\n", "x = `\n«    »a\n`\n", "a.js"),
        ("x = <<SQL\n  a\n«  »b\nSQL\n", "x = <<SQL\n  a\n«    »b\nSQL\n", "a.rb"),
        ("all:\n«\t»cc a.c\n", "all:\n«    »cc a.c\n", "Makefile"),
        ("a:\n  b: 1\n«  »c: 2\n", "a:\n  b: 1\n«»c: 2\n", "a.yml"),
        ("Pay« »- or not.\n", "Pay«»\n- or not.\n", "a.md"),
        ("```\nrm a« »b\n```\n", "```\nrm a«»\nb\n```\n", "a.md"),
        ("x = 1«»\n", "x = 1«»", "a.py"),
    ],
)
def test_white_space_that_can_matter_is_marked(old, new, path):
    check(old, new, path)
    check(new, old, path)


def test_line_ends_and_a_bom_get_empty_marks():
    assert marks_of(change_of("ab\n", "ab\r\n")) == [Mark("old", 0, 2, 2), Mark("new", 0, 2, 2)]
    assert marks_of(change_of("ab\n", "\ufeffab\n")) == [Mark("old", 0, 0, 0), Mark("new", 0, 0, 0)]
    assert marks_of(change_of("a b\r\n", "a c\r\n")) == [Mark("old", 0, 2, 3), Mark("new", 0, 2, 3)]


def test_lines_that_differ_but_look_the_same_are_marked_whole():
    whole = [Mark("old", 0, 0, 7), Mark("new", 0, 0, 7)]
    assert marks_of(change_of("key=one\n", "key=two\n"), show=lambda line: "key=***") == whole
    assert marks_of(change_of(b"key\xe9\n", b"key\xe8\n")) == whole


BODY = "".join(f"    for item in step_{n}():\n        pay(item, {n})\n" + "\n\n" * (n % 7 == 3) for n in range(20))


def test_forty_lines_under_a_new_if_are_one_changed_line():
    old, new = f"def f():\n{BODY}", f"def f():\n«    if ready:»\n{textwrap.indent(BODY, '    ')}"
    check(old, new)
    check(new, old)


def test_a_new_block_with_braces():
    check(
        "func f() {\n\tfor {\n\t\ta()\n\t}\n\tb()\n}\n",
        "func f() {\n«\tif ok {»\n\t\tfor {\n\t\t\ta()\n\t\t}\n\t\tb()\n«\t}»\n}\n",
        "a.go",
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("if a:\n    b()\n«    »c()\n", "if a:\n    b()\n«»c()\n"),
        ("if a:\n    b()\n«    »for c in d:\n        e()\n", "if a:\n    b()\n«»for c in d:\n    e()\n"),
        ("if «a»:\n    b()\n«    »c()\n", "if «z»:\n    b()\n«»c()\n"),
        ("«if a:»\n    b()\n    b()\n«    »c()\n", "«while z:»\n    b()\n    b()\n«»c()\n"),
        # Under the new `if`, c() was not indented with the rest, and so left the loop.
        ("«»for a in b:\n    a()\n    c()\n", "«if z:»\n«    »for a in b:\n        a()\n    c()\n"),
        ('x = """\n«»a\n«»"""\n', '«if z:»\n    x = """\n«    »a\n«    »"""\n'),
    ],
)
def test_indentation_that_changes_a_block_or_a_string_is_marked(old, new):
    check(old, new)
    check(new, old)


def test_a_filtered_listing_marks_all_indentation():
    change = change_of(f"def f():\n{BODY}", f"def f():\n    if ready:\n{textwrap.indent(BODY, '    ')}")
    last = change.hunks[-1]
    assert {mark.line for mark in marks_of(replace(change, hunks=(last,))) if mark.side == "new"} == {*range(*last.new)}


def test_huge_hunks_are_marked_whole():
    line = "a," * MAX_CHARACTERS
    assert [(m.start, m.end) for m in marks_of(change_of(line + "b\n", line + "c\n"))] == [(0, len(line) + 1)] * 2
    old, new = ("".join(f"{name}({n})\n" for n in range(20_000)) for name in ("old", "new"))
    assert len(marks_of(change_of(old, new))) == 40_000


pieces = st.sampled_from(["a", "bb", " ", "  ", "\t", "\n", "\n    ", "\r\n", ",", "(", ")", "'", '"""', "#", "é", "{"])
texts = st.lists(pieces, max_size=30).map("".join)


@given(texts, texts, texts, st.sampled_from(["a.py", "a.js", "a.md", "a.sh", "a.c", "a.unknown"]))
def test_what_is_not_marked_is_the_same_on_both_sides(shared, old, new, path):
    old, new = shared + old + shared, shared + new + shared
    marks = marks_of(change_of(old, new, path))
    unmarked = []
    for side, text in (("old", old), ("new", new)):
        own = [mark for mark in marks if mark.side == side]
        lines = [readable(line) for line in split_lines(text.encode())]
        assert own == sorted(own)
        assert all(0 <= mark.start <= mark.end <= len(lines[mark.line]) for mark in own)
        unmarked.append(re.sub(r"«.*?»|\s", "", with_marks(text, own, side)))
    assert unmarked[0] == unmarked[1]


@st.composite
def programs(draw):
    """Lines as (depth, text), for a valid Python program."""
    lines, depth = [], 0
    for number in range(draw(st.integers(2, 8))):
        depth = draw(st.integers(0, depth))
        if draw(st.booleans()):
            lines.append((depth, f"if test_{number}:"))
            depth += 1
        lines.append((depth, f"step_{number}()"))
    return lines


def source(lines):
    return "".join(f"{'    ' * depth}{text}\n" for depth, text in lines)


def tree(text):
    try:
        return ast.dump(ast.parse(text))
    except SyntaxError:
        return None


@given(programs(), st.data(), st.booleans(), st.booleans())
def test_a_statement_that_changes_its_block_is_always_marked(lines, data, under_new_if, backwards):
    shifted = [
        [*lines[:row], (depth + shift, text), *lines[row + 1 :]]
        for row, (depth, text) in enumerate(lines)
        for shift in (-2, -1, 1)
        if depth + shift >= 0
    ]
    valid = [program for program in shifted if tree(source(program)) not in (None, tree(source(lines)))]
    assume(valid)
    moved = data.draw(st.sampled_from(valid))

    def marked_lines(after):
        if under_new_if:
            after = [(0, "while other:"), *((depth + 1, text) for depth, text in after)]
        texts = [source(lines), source(after)]
        return len(marks_of(change_of(*(reversed(texts) if backwards else texts))))

    assert marked_lines(lines) == under_new_if
    assert marked_lines(moved) > under_new_if
