import pytest

from tests.core.groups.review import Review
from tests.core.groups.test_moves import check_both_ways
from tests.core.groups.test_repeats import in_files

GO = "package a\n\nimport (\n{})\n"


def go(*paths):
    return GO.format("".join(f"\t{path}\n" for path in paths))


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "import b\nimport a\na(b)\n", "import a\nimport b\na(b)\n"),
        ("py", "from m import c, b as d, a\n", "from m import a, b as d, c\n"),
        ("py", "from m import a, b\n", "from m import a\nfrom m import b\n"),
        ("ts", "import { b } from 'b'\nimport A from 'a'\n", "import A from 'a'\nimport { b } from 'b'\n"),
        ("ts", "import {\n  b,\n  a,\n} from 'm'\n", "import {\n  a,\n  b,\n} from 'm'\n"),
        ("go", go('"os"', '"fmt"'), go('"fmt"', '"os"')),
        ("rs", "use m::a;\nuse m::b;\n", "use m::{a, b};\n"),
    ],
)
def test_reordered_imports_are_one_group(suffix, old, new):
    review = in_files(suffix, old, new)
    check_both_ways(review.old, review.new, ["Imports reordered, 3 places in 3 files"])


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("py", "from a import x\n", "from b import x\n"),
        ("py", "from a import x\n", "from b import *\n"),
        ("py", "from a import x\n", "import patches\n"),
        ("py", "from a import x\n", "patch()\nfrom b import y\nfrom c import z\n"),
        ("py", "from a import x\n", "if on:\n    from b import y\n"),
        ("ts", "import { a } from 'a'\n", "import 'polyfill'\n"),
        ("c", "#include <a.h>\n", "#include <b.h>\n"),
    ],
)
def test_an_order_that_matters_stays(suffix, first, second):
    assert not any("reordered" in title for title in in_files(suffix, first + second, second + first).titles())


@pytest.mark.parametrize(
    ("suffix", "above", "a", "b"),
    [
        ("rs", "#[cfg(test)]\n", "use m::a;\n", "use n::b;\n"),
        ("ts", "// @ts-ignore\n", "import { a } from 'a'\n", "import { b } from 'b'\n"),
    ],
)
def test_an_import_does_not_leave_its_attribute(suffix, above, a, b):
    assert in_files(suffix, above + a + b, above + b + a).titles() == []


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("ts", "import a from 'b{'\n"),
        ("ts", "import a from '}b{'\n"),
        ("ts", "import {} from 'b'\n"),
        ("rs", "use {self};\n"),
        ("go", 'package a\nimport ("a"; "b{"; "")\n'),
    ],
)
def test_an_odd_import_is_an_ordinary_edit(suffix, text):
    review = in_files(suffix, "package a\n" if suffix == "go" else "\n", text)
    review.accept_all()
    assert review.old == review.new


def test_a_name_that_comes_with_the_sorting_stays():
    review = in_files("py", "from m import c, a\n", "from m import a, bN, c\n")
    review.accept_all()
    assert review.old["f0.py"] == "from m import a, c\n"


@pytest.mark.parametrize(
    "imports",
    [
        ("from m import b, old, z\n", "from m import a, b, z\n"),
        ("from m import b\nfrom m import old\n", "from m import a\nfrom m import b\n"),
    ],
)
def test_a_renamed_import_is_sorted_to_its_place(imports):
    review = in_files("py", imports[0] + "old(N)\n", imports[1] + "a(N)\n")
    check_both_ways(review.old, review.new, ["`old` → `a`, 6 places in 3 files"])


CALLS = "".join(f"    q.Call{number}(1, 2, 3);\n" for number in range(12))


@pytest.mark.parametrize(
    ("source", "target", "before", "after", "needed", "function"),
    [
        (
            "a.py",
            "b.py",
            "from x import p, q\n",
            "from x import q\n",
            "from a import g\nfrom x import p\n",
            "def {}():\n{}",
        ),
        (
            "a.ts",
            "lib/b.ts",
            'import { p, q } from "./x";\n',
            'import { q } from "./x";\n',
            'import { g } from "../a";\nimport { p } from "../x";\n',
            "function {}() {{\n{}}}\n",
        ),
        ("a.go", "b.go", go('"p"', '"q"'), go('"q"'), go('"p"'), "func {}() {{\n{}}}\n"),
        ("a.rs", "b.rs", "use x::{p, q};\n", "use x::q;\n", "use crate::a::g;\nuse x::p;\n", "fn {}() {{\n{}}}\n"),
    ],
)
def test_the_imports_that_moved_code_needs_follow_it(source, target, before, after, needed, function):
    stays, moves = function.format("g", CALLS), function.format("f", "    p.Call(g);\n    p.Wait(g);\n")
    old, new = {source: f"{before}\n{stays}\n{moves}"}, {source: f"{after}\n{stays}", target: f"{needed}\n{moves}"}
    imports = 2 if source == "a.go" else 3
    check_both_ways(old, new, [f"`f` moved from {source} to {target}, with {imports} imports"])


@pytest.mark.parametrize(
    "other", ["from y import p\n", "from x import q as p\n", "from .x import p\n", "from x import q\n"]
)
def test_another_import_does_not_follow(other):
    stays, moves = f"def g():\n{CALLS}", "def f():\n    p.call(1)\n    p.wait(2)\n"
    old = {"a.py": f"from .x import p, r\nfrom x import q, s\n\n{stays}\n{moves}"}
    review = Review(
        old, {"a.py": f"from .x import p, r\nfrom x import q, s\n\n{stays}", "lib/b.py": f"{other}\n{moves}"}
    )
    review.accept_all()
    assert "import" not in review.old["lib/b.py"]


def test_imports_that_cross_on_their_way_keep_their_names():
    old = "from core.one import aN\nfrom m import b\nfrom core.two import cN\n"
    new = "from core.sub.two import cN\nfrom m import b\nfrom core.sub.one import aN\n"
    review = in_files("py", old, new)
    check_both_ways(review.old, review.new, ["`.sub` added, 6 places in 3 files"])
