import subprocess
import sys

import pytest

from review_lsp.core.groups import Line, with_kept
from review_lsp.core.text import Span
from tests.core.groups.review import Review


def in_files(suffix, old, new, count=3):
    """The same change in several files; N stands for the file's number."""
    return Review(*({f"f{n}.{suffix}": text.replace("N", str(n)) for n in range(count)} for text in (old, new)))


@pytest.mark.parametrize(
    ("suffix", "old", "new", "edit"),
    [
        ("py", "xN = render(aN)\n", "xN = draw(aN)\n", "`render` → `draw`"),
        ("md", "See render in N.\n", "See draw in N.\n", "`render` → `draw`"),
        ("py", "f(aN)\n", "f(aN, ctx)\n", "`ctx` added"),
        ("go", "package a\nvar b = f(ctx, aN)\n", "package a\nvar b = f(aN)\n", "`ctx` removed"),
        ("py", "a: Optional[bN]\n", "a: bN | None\n".replace("None", "none"), "`Optional[…]` → `…| none`"),
        ("py", "a: Union[bN, c]\n", "a: bN | c\n", "`Union[…,…]` → `…|…`"),
        ("py", "f(aN, wait=5)\n", "f(aN, wait=10)\n", "`wait=5` → `wait=10`"),
        ("ts", "import a from 'b/c/dN'\n", "import a from 'x/y/dN'\n", "`b` → `x`, `c` → `y`"),
        ("py", "from a import b\nfrom m import nN\n", "from m import nN\nfrom z import b\n", "`a` → `z`"),
        ("py", "import os\naN()\n", "aN()\n", "`import os` removed"),
        ("rs", "struct AN;\n", "#[derive(Debug)]\nstruct AN;\n", "`#[derive(Debug)]` added"),
        ("py", "aN: typing.Optional[b]\n", "aN: b | none\n", "`typing.Optional[…]` → `…| none`"),
        (
            "rs",
            "macro_rules! m { ($($a:tt),*) => { f(N) } }\n",
            "macro_rules! m { ($($a:tt),*) => { g(N) } }\n",
            "`f` → `g`",
        ),
        ("yml", "aN: 1\n", "aN: 1\nsafe: true\n", "`safe: true` added"),
    ],
)
def test_the_same_edit_three_times_is_one_group(suffix, old, new, edit):
    accepted, rejected = in_files(suffix, old, new), in_files(suffix, old, new)
    assert accepted.titles() == [f"{edit}, 3 places in 3 files"]
    assert len(accepted.grouping().explained) == sum(len(change.hunks) for change in accepted.changes())
    accepted.accept_all()
    rejected.reject(*rejected.ids())
    assert (accepted.old, rejected.new) == (accepted.new, rejected.old)
    assert in_files(suffix, old, new, 2).titles() == []


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "lock()\nwrite()\n", "write()\nlock()\n"),
        ("py", "import a\nimport b\n", "import b\nimport a\n"),
        ("py", "x = (aN,)\n", "x = (aN)\n"),
        ("py", "fN(aN=1)\n", "fN(aN=2)\n"),
        ("py", "def f():\n    aN()\n", "def f():\n    if on:\n        aN()\n"),
        ("js", "aN()\n", "if (on) {\naN()\n}\n"),
        ("py", 'DB_PASSWORD = "s3cr3tvalue1"\n', 'DB_PASSWORD = "s3cr3tvalue2"\n'),
        ("env", "KEYN=one\n", "KEYN=two\n"),
    ],
)
def test_some_edits_are_read_where_they_stand(suffix, old, new):
    review = in_files(suffix, old, new)
    assert review.titles() == []
    assert not any(b"s3cr3t" in entry for entry in review.cache.values())


def test_another_edit_on_the_same_line_stays():
    review = Review({"a.py": "old(1)\nold(2)\nold(a < b)\n"}, {"a.py": "new(1)\nnew(2)\nnew(a <= b)\n"})
    assert not review.grouping().explained
    review.accept_all()
    assert review.old == {"a.py": "new(1)\nnew(2)\nnew(a < b)\n"}


def test_a_rename_and_its_line_breaks_are_accepted_apart():
    review = Review({"a.py": "old(1)\nold(2)\nold(3)\n"}, {"a.py": "new(1)\nnew(2)\nnew(\n    3,\n)\n"})
    rename, layout = review.ids()
    review.accept(layout)
    assert review.old == {"a.py": "old(1)\nold(2)\nold(\n    3,\n)\n"}
    review.accept(rename)
    assert review.old == review.new


def test_places_that_keep_the_old_name_are_listed():
    review = Review(
        {"a.py": "old(1)\nold(2)\nold(3)\nold(4)\nolder()\n"}, {"a.py": "new(1)\nnew(2)\nold(3)\nnew(4)\nolder()\n"}
    )
    assert review.titles() == ["`old` → `new`, 3 places in 1 file; 1 place keeps the old name"]
    (group,) = review.grouping().groups
    assert [place.new for place in group.places] == [Span(0, 1), Span(1, 2), Span(3, 4)]
    assert with_kept(group, [("b.py", b"\nold()\n")]).kept == (Line("a.py", 2), Line("b.py", 1))


@pytest.mark.parametrize(
    ("other", "clashes"),
    [
        ("def new(): ...\n", True),
        ("from m import a, new\n", True),
        ("    return new\n", True),
        ("def g(new): ...\n", False),
        ("from new import a\n", False),
        ("    return a.new  # the new one\n", False),
    ],
)
def test_a_rename_to_a_name_in_use_says_so(other, clashes):
    text = "def f(old):\n    old(1)\n    old(2)\n" + other
    (title,) = Review({"a.py": text}, {"a.py": text.replace("old", "new")}).titles()
    assert title == "`old` → `new`, 3 places in 1 file" + "; `new` was already in use in a.py" * clashes


def test_a_name_that_is_given_up_is_free():
    review = Review(
        {"a.py": "def f():\n" + "    a = 1 + 2 + b\n" * 3}, {"a.py": "def f():\n" + "    b = 1 + 2 + c\n" * 3}
    )
    assert review.titles() == ["`a` → `b`, `b` → `c`, 3 places in 1 file"]


def test_calls_that_lack_an_added_argument_are_listed():
    review = Review(
        {"a.py": "pay(a)\npay(b)\npay(c)\npay(d)\n"}, {"a.py": "pay(a, ctx)\npay(b)\npay(c, ctx)\npay(d, ctx)\n"}
    )
    assert review.titles() == ["`ctx` added, 3 places in 1 file; 1 place keeps the old form"]
    assert review.grouping().groups[0].kept == (Line("a.py", 1),)


def test_an_id_holds_for_the_places_that_were_left_out():
    review = in_files("py", "old(N)\n", "new(N)\n")
    (id,) = review.ids()
    review.accept(id, leave_out=lambda place: place.path == "f1.py")
    assert [change.path for change in review.changes()] == ["f1.py"]
    assert review.ids() == []
    review.accept(id)
    assert review.old == review.new
    assert review.grouping(id).find(id) is None


def test_an_edit_that_breaks_the_syntax_is_no_group():
    assert in_files("py", "import aN\n", "imprt aN\n").titles() == []


def test_other_bytes_are_kept():
    review = in_files("txt", "\ufeffold \udcff N\r\n", "\ufeffnew \udcff N\r\n")
    review.accept_all()
    assert review.old == review.new


def test_a_second_listing_loads_neither_parser_nor_differ():
    script = """
import sys
from tests.core.groups.review import Review, find_groups
review = Review({"a.py": "old( 1 )\\nold(2)\\nold(3)\\n"}, {"a.py": "new(1)\\nnew(2)\\nnew(3)\\n"})
changes, first = review.changes(), review.grouping()
sys.modules.update(ast_grep_py=None, pygit2=None, rapidfuzz=None)
sys.modules["review_lsp.core.changes.diff"].engine.cache_clear()
assert len(first.groups) == 2 and find_groups(changes, review.cache) == first
"""
    subprocess.run([sys.executable, "-c", script], check=True)
