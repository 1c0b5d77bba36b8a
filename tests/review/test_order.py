import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.changes.order import extend_order, imports_of, reading_order, role_of
from tests.core.test_rules import TOKEN
from tests.repo import numbered


def ordered(files):
    roles = {path: role_of(path) for path in files}
    return reading_order(roles, {path: imports_of(text.encode()) for path, text in files.items()})


PROJECT = {
    "src/shop/money.py": "",
    "tests/test_money.py": "",
    "src/shop/cart.py": "from .money import Money\n",
    "tests/test_totals.py": "from shop import (\n    cart,\n    money,\n)\n",
    "src/shop/api.py": "import os\nimport shop.cart\n",
    "tests/conftest.py": "",
    "CHANGES.rst": "",
    "docs/conf.py": "",
    ".github/ci.yml": "",
    "pyproject.toml": "",
    "uv.lock": "",
}


def test_source_comes_first_with_each_test_after_its_code():
    assert ordered(PROJECT) == list(PROJECT)


@pytest.mark.parametrize(
    ("user", "text", "used"),
    [
        ("a/b.py", "\ufefffrom ..z import x\r\n", "z.py"),
        ("a.py", "from z import x\n", "z/__init__.py"),
        ("a.ts", "import {\n  x,\n} from './z.js';\n", "z.ts"),
        ("a.js", 'const x = require("./z");\n', "z/index.js"),
        ("a.tsx", 'import X from "@/z/view"\n', "src/z/view.tsx"),
        ("a.go", 'package a\nimport (\n\t"fmt"\n\t"example.com/m/z"\n)\n', "z/one.go"),
        ("src/a.rs", "use crate::z::Money;\n", "src/z.rs"),
        ("src/a.rs", "use crate::{y, z};\n", "src/z.rs"),
        ("src/a.rs", "pub mod z;\n", "src/z/mod.rs"),
        ("src/org/A.java", "import org.z.Money;\n", "src/org/z/Money.java"),
        ("a.c", '#include "z.h"\n', "z.h"),
        ("a.rb", 'require_relative "z"\n', "z.rb"),
        ("lua/a.lua", 'local z = require("p.z")\n', "lua/p/z.lua"),
    ],
)
def test_a_file_comes_before_those_that_import_it(user, text, used):
    assert ordered({user: text, used: ""}) == [used, user]


def test_a_standard_module_is_not_taken_for_its_namesake():
    files = {"shop/compat.py": "from types import TracebackType\n", "shop/types.py": "from .compat import WINDOWS\n"}
    assert ordered(files) == list(files)


NAMES = st.sampled_from("abcdef")


@settings(derandomize=True, max_examples=60)
@given(st.dictionaries(NAMES, st.lists(NAMES)), st.lists(NAMES, unique=True))
def test_every_file_is_listed_once_and_no_known_one_moves(imports, known):
    fresh = reading_order({f"{name}.py": "source" for name in imports}, {f"{n}.py": imports[n] for n in imports})
    known = [f"{name}.py" for name in known]
    order = extend_order(known, fresh)
    assert sorted(order) == sorted({*known, *(f"{name}.py" for name in imports)})
    assert [path for path in order if path in known] == known


def paths(person, command="diff"):
    return [file["path"] for file in json.loads(person(command, "--json"))["files"]]


def test_verdicts_and_edits_do_not_shuffle_the_order(repo, person):
    repo.commit()
    for path, text in {"README.md": "Hi\n", "a.py": "import z\n", "m.py": "1\n", "z.py": "2\n"}.items():
        repo.write(path, text)
    person("diff", "README.md")
    assert paths(person) == paths(person, "status") == ["z.py", "a.py", "m.py", "README.md"]
    repo.write("a.py", "import m\n")
    repo.write("test_a.py", "3\n")
    person("accept", "z.py")
    assert paths(person) == ["a.py", "test_a.py", "m.py", "README.md"]
    person("undo")
    assert paths(person)[:2] == ["z.py", "a.py"]
    person("approve")
    repo.write("a.py", "import m\nmore\n")
    repo.write("m.py", "more\n")
    assert paths(person) == ["m.py", "a.py"]


@pytest.fixture
def branch(repo):
    repo.commit({"f": numbered(9)})
    repo.git("checkout", "-qb", "work")
    repo.commit({"f": numbered(9, l2="first"), "new": "one\n"}, f"Begin \x1b[2J\n\n@@ Because {TOKEN}")
    repo.commit({"f": numbered(9, l2="second", l8="eight"), "new": "two\n"}, "Go on")


def test_the_top_says_why_as_plain_text(branch, person):
    shown = person("diff")
    assert "Begin \\x1b[2J\n│   @@ Because" in shown and TOKEN not in shown
    assert "(+3 -2)" in person("status")
    reasons = json.loads(person("status", "--json"))["purpose"]["reasons"]
    assert [reason["title"] for reason in reasons] == ["Begin \x1b[2J", "Go on"]


@pytest.mark.parametrize("direction", [(), ("--back",)])
def test_what_is_accepted_commit_by_commit_counts_for_the_whole(branch, person, direction):
    for _commit in range(2):
        assert " of 2 in auto" in person("step", *direction)
        person("diff")
        person("accept", ".")
    assert "auto" in person("step", *direction)
    assert person.lines() == []


def test_a_line_that_an_unread_commit_also_changed_stays(branch, person):
    person("step")
    person("step")
    assert person.lines() == ["-first", "+second", "-line 8", "+eight", "-one", "+two"]
    person("accept", ".")
    person("step", "--stop")
    assert person.lines() == ["-line 2", "+second", "+two"]
