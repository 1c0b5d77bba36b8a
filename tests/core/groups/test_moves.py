from textwrap import indent

import pytest

from review_lsp.core.text import Span
from tests.core.groups.review import Review

SEND = "def send(path, size):\n    data = read(path)\n    if len(data) < size:\n        return data\n    return None\n"
STAY = """\
def stay():
    first = compute(1)
    second = compute(2)
    third = compute(3)
    return [first, second, third] * 100
"""
OTHER = "def other():\n    return 2\n"


def python(*definitions):
    return "\n\n".join(definitions)


def python_class(name, *methods):
    return f"class {name}:\n" + indent("\n".join(methods), "    ")


def check_both_ways(old, new, titles):
    accepted, rejected = Review(old, new), Review(old, new)
    assert accepted.titles() == titles
    assert len(accepted.grouping().explained) == sum(len(change.hunks) for change in accepted.changes())
    accepted.accept_all()
    rejected.reject(*rejected.ids())
    assert accepted.old == new
    assert rejected.new == old


@pytest.mark.parametrize(
    ("suffix", "frame", "definition"),
    [
        ("py", "{}", "@cache\ndef NAME(a):\n    return a + NAME_size\n"),
        ("js", "{}", "/** Doc. */\nexport function NAME(a) {\n  return a + NAME_size;\n}\n"),
        ("ts", "{}", "const NAME = (a: number) => {\n  return a + NAME_size;\n};\n"),
        ("go", "package a\n\n{}", "// Doc.\nfunc NAME(a int) int {\n\treturn a + NAME_size\n}\n"),
        ("rs", "{}", "/// Doc.\n#[inline]\nfn NAME(a: u8) -> u8 {\n    a + NAME_size\n}\n"),
        ("c", "{}", "static int *NAME(int a)\n{\n\treturn a + NAME_size;\n}\n"),
        ("cpp", "{}", "template <class T>\nT NAME(T a) {\n  return a + NAME_size;\n}\n"),
        ("rb", "{}", "def NAME(a)\n  a + NAME_size\nend\n"),
        ("java", "{}", "class NAME {\n  int a = NAME_size;\n}\n"),
        ("cs", "{}", "class NAME\n{\n    int a = NAME_size;\n}\n"),
    ],
)
def test_a_definition_moves_between_files(suffix, frame, definition):
    def file(*names):
        return frame.format("\n".join(definition.replace("NAME", name) for name in names))

    a, b = f"a.{suffix}", f"b.{suffix}"
    old, new = {a: file("Send", "One"), b: file("Two", "Three")}, {a: file("One"), b: file("Two", "Send", "Three")}
    check_both_ways(old, new, [f"`Send` moved from {a} to {b}"])
    check_both_ways({a: file("One", "Send")}, {a: file("One"), b: file("Send")}, [f"`Send` moved from {a} to {b}"])


def test_a_definition_moves_within_a_file():
    check_both_ways(
        {"a.py": python(SEND, STAY, OTHER)}, {"a.py": python(STAY, OTHER, SEND)}, ["`send` moved within a.py"]
    )


def test_a_method_that_changes_its_class_says_so():
    old = python(python_class("A", STAY, SEND), python_class("B", OTHER))
    new = python(python_class("A", STAY), python_class("B", OTHER, SEND))
    check_both_ways({"a.py": old}, {"a.py": new}, ["`A.send` → `B.send` moved within a.py"])


def test_a_method_becomes_a_function_and_says_so():
    old = {"a.py": python_class("A", STAY, SEND), "b.py": OTHER}
    new = {"a.py": python_class("A", STAY), "b.py": python(OTHER, SEND)}
    check_both_ways(old, new, ["`A.send` → `send` moved from a.py to b.py"])
    check_both_ways(new, old, ["`send` → `A.send` moved from b.py to a.py"])


def test_constants_move_but_a_short_variable_does_not():
    constants = 'SIZES = {\n    "small": 1,\n    "large": 2,\n}\nLIMIT = 3 * SIZES["large"]\n'
    old, new = {"a.py": python(STAY, constants)}, {"a.py": STAY, "b.py": constants}
    check_both_ways(old, new, ["`SIZES`, `LIMIT` moved from a.py to b.py"])
    log = "log = logger(__name__)\n"
    assert Review({"a.py": python(STAY, log)}, {"a.py": STAY, "b.py": log}).titles() == []


def test_a_javascript_test_moves_and_names_its_suite():
    def suite(name, *tests):
        cases = (
            f"it('{test}', () => {{\n  expect(cart.{test}({test}_a, {test}_b)).toBe(1 + 2 + 3);\n}});\n"
            for test in tests
        )
        return f"describe('{name}', () => {{\n{indent(''.join(cases), '  ')}}});\n"

    old = {"a.ts": suite("cart", "adds", "pays", "empties"), "b.ts": suite("till", "opens")}
    new = {"a.ts": suite("cart", "adds", "empties"), "b.ts": suite("till", "opens", "pays")}
    check_both_ways(old, new, ["`cart.pays` → `till.pays` moved from a.ts to b.ts"])
    skipped = Review(old, new | {"b.ts": new["b.ts"].replace("describe", "describe.skip")})
    assert skipped.titles() == []


def test_methods_move_to_a_new_block_of_their_type():
    one, two = (f"    fn {name}(&self) -> u8 {{\n        self.{name}_size\n    }}\n" for name in ("first", "second"))
    stays = "struct A {\n    first_size: u8,\n    second_size: u8,\n}\n\n"
    old = {"a.rs": f"{stays}impl A {{\n{one}\n{two}}}\n"}
    review = Review(old, {"a.rs": f"{stays}impl A {{\n{one}}}\n", "b.rs": f"impl A {{\n{two}}}\n"})
    assert review.titles() == ["`A.second` moved from a.rs to b.rs"]
    review.accept_all()
    assert review.old == review.new


def test_a_definition_leaves_its_module_for_a_file():
    test = "#[test]\nfn adds() {\n    let sum = add(1, 2);\n    assert_eq!(sum, 3);\n}\n"
    code = "fn add(a: u8, b: u8) -> u8 {\n    let result = a.wrapping_add(b).wrapping_add(0);\n    result\n}\n"
    old = {"a.rs": f"{code}\nmod tests {{\n{indent(test, '    ')}}}\n"}
    review = Review(old, {"a.rs": code, "tests.rs": test})
    assert review.titles() == ["`tests.adds` → `adds` moved from a.rs to tests.rs"]
    review.accept_all()
    assert review.old == {"a.rs": f"{code}\nmod tests {{\n}}\n", "tests.rs": test}


def test_an_edit_in_moved_code_stays():
    edited = SEND.replace("<", "<=")
    old, new = {"a.py": python(STAY, SEND), "b.py": OTHER}, {"a.py": STAY, "b.py": python(OTHER, edited)}
    accepted, rejected = Review(old, new), Review(old, new)
    assert accepted.titles() == ["`send` moved from a.py to b.py, 1 line differs"]
    assert not accepted.grouping().explained
    (place,) = accepted.grouping().moves
    assert (place.source, place.old, place.path, place.new) == ("a.py", Span(7, 12), "b.py", Span(4, 9))
    assert place.move.differs == ((Span(9, 10), Span(6, 7)),)
    accepted.accept_all()
    rejected.reject(*rejected.ids())
    assert accepted.old == {"a.py": STAY, "b.py": python(OTHER, SEND)}
    assert rejected.new == {"a.py": python(STAY, edited), "b.py": OTHER}


def test_a_decorator_that_is_left_behind_shows_at_both_ends():
    old = {"a.py": python("@admin\n" + SEND, STAY), "b.py": OTHER}
    review = Review(old, {"a.py": "@admin\n" + STAY, "b.py": python(OTHER, SEND)})
    assert not review.grouping().explained
    review.accept_all()
    assert review.old == {"a.py": STAY, "b.py": python(OTHER, "@admin\n" + SEND)}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", python_class("A", STAY, SEND), python(SEND, python_class("A", STAY))),
        ("a.py", python(SEND, STAY, SEND.replace("<", ">")), python(STAY, SEND.replace("<", ">"), SEND)),
        ("a.py", "first = f(\n  argument)\n\n" + STAY + "second = 1\n", STAY + "second = 1\nfirst = f(\n  argument)\n"),
        ("a.py", python(SEND, "if DEBUG:\n" + indent(STAY, "    ")), "if DEBUG:\n" + indent(STAY + SEND, "    ")),
        (
            "a.rb",
            "class A\n  def a\n  end\n  private\n  def secret\n    hidden\n  end\nend\n",
            "class A\n  def secret\n    hidden\n  end\n  def a\n  end\n  private\nend\n",
        ),
    ],
    ids=["out of a class", "past its namesake", "a statement", "under a condition", "out of private"],
)
def test_a_change_of_meaning_is_no_move(path, old, new):
    for before, after in ((old, new), (new, old)):
        review = Review({path: before}, {path: after})
        review.accept_all()
        assert review.old != review.new


def test_imports_follow_a_definition():
    uses = "from helpers import send\nfrom helpers import stay\n"
    old = {"helpers.py": python("import io\n", STAY, SEND), "app.py": uses}
    new = {"helpers.py": python("import io\n", STAY), "files.py": python("import io\n", SEND)}
    review = Review(old, new | {"app.py": uses.replace("helpers", "files")})
    assert review.titles() == ["`send` moved from helpers.py to files.py, with 2 imports"]
    review.accept_all()
    assert review.old == new | {"app.py": "from files import send\nfrom helpers import stay\n"}


def test_a_re_export_follows_a_definition():
    old = {"helpers.py": python(STAY, SEND), "__init__.py": "from .helpers import send as send\n"}
    new = {"helpers.py": python(STAY), "files.py": python(SEND), "__init__.py": "from .files import send as send\n"}
    assert Review(old, new).titles() == ["`send` moved from helpers.py to files.py, with 1 import"]


def test_files_move_with_their_imports():
    old = {"lib/a.py": SEND, "lib/b.py": STAY, "app.py": "from lib.a import send\nimport lib.b\n"}
    new = {"core/a.py": SEND, "core/b.py": STAY, "app.py": "from core.a import send\nimport core.b\n"}
    check_both_ways(old, new, ["2 files moved from lib/ to core/, with 2 imports"])


def test_an_edit_in_a_moved_file_stays():
    review = Review({"a.py": SEND}, {"b.py": SEND.replace("<", "<=")})
    assert review.titles() == ["a.py moved to b.py"]
    review.accept_all()
    assert review.old == {"b.py": SEND}


def test_the_ids_of_a_split_file_hold_in_any_order():
    parts = {name: f"def {name}():\n    return {name}_value + {name}_size\n" for name in ("one", "two", "six")}
    review = Review({"all.py": python(*parts.values())}, {f"{name}.py": text for name, text in parts.items()})
    for id in review.ids():
        review.accept(id)
    review.accept_all()
    assert review.old == review.new
