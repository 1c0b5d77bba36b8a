import pytest

from review_lsp.core.syntax.parser import SIZE_LIMIT
from tests.core.groups.review import Review

LAYOUT = [
    ("py", "x=f( a,b )\n", "x = f(\n    a,\n    b,\n)\n"),
    ("py", "x = 'it\\'s' 'a'\ny = f'{a[\"k\"]}'\n", 'x = "it\'sa"\ny = f"{a[\'k\']}"\n'),
    ("py", "x = 'abc' 'def' 'g'\n", 'x = "abcdef" "g"\n'),
    ("py", "x = a + \\\n  b\n", "x = (\n    a\n    + b\n)\n"),
    (
        "py",
        "from a import b, c\nfor (i, j) in d: pass\n",
        "from a import (\n    b,\n    c,\n)\nfor i, j in d:\n    pass\n",
    ),
    ("py", "def f():\n  if a:\n    b()\n  c()\n", "\n\ndef f():\n    if a:\n        b()\n\n    c()\n"),
    ("py", "\ufeffé='é'\r\nb=2\r\n", '\ufeffé = "é"\nb = 2\n'),
    ("py", "a: B[C, D] | E = f(a)  # why\n", "a: (\n B[C, D,]\n | E\n) = f(\n a\n)  # why\n"),
    ("py", "a=f( b,'c' )  # noqa\n", 'a = f(b, "c")  # noqa\n'),
    ("c", "int f(){return MAX(a, b)+g(a,b);}\n", "int f() {\n  return MAX(a,\n    b) + g(a, b);\n}\n"),
    ("js", "const f = x => g('a', [1,2])\nf(1)\n", 'const f = (x) =>\n  g("a", [1, 2,]);\nf(1);\n'),
    ("js", "a = `x ${ b+c }`\n", "a = `x ${b + c}`;\n"),
    ("jsx", "f(<p a='b'>one two <b>x</b></p>)\n", 'f(\n  <p a="b">\n    one\n    two <b>x</b>\n  </p>,\n);\n'),
    ("ts", "interface A {a:1,b:2}\n", "interface A {\n  a: 1;\n  b: 2;\n}\n"),
    ("ts", "type A = 1|2\n", "type A =\n  | 1\n  | 2;\n"),
    ("tsx", "const a = <A<B> c={d}/>\n", "const a = (\n  <A<B> c={d} />\n);\n"),
    ("go", "package a\nfunc f(){if (a) {g(1,2)}}\n", "package a\n\nfunc f() {\n\tif a {\n\t\tg(\n1,\n2,\n)\n\t}\n}\n"),
    ("rs", "fn f(a:u8){g(a,vec![1])}\n", "fn f(\n    a: u8,\n) {\n    g(a, vec![\n        1,\n    ])\n}\n"),
    ("java", "class A{int[] a={1};\n/* b\n * c */}\n", "class A {\n  int[] a = {1,};\n  /* b\n   * c */\n}\n"),
    ("c", "#define A 1\nint f(){return A;}\n", "#define A 1\n\nint f()\n{\n\treturn A;\n}\n"),
    ("cpp", "class A{public: int f(int*a){return*a;}};\n", "class A {\n public:\n  int f(int* a) { return *a; }\n};\n"),
    ("cs", "class A{int F(){return 1;}}\n", "class A\n{\n    int F()\n    {\n        return 1;\n    }\n}\n"),
    ("rb", "def f(a)\n g('x',[1,2])\nend\n", 'def f(a)\n  g("x", [1, 2,])\nend\n'),
    ("go", "package a\nconst b=1", "package a\nconst b = 1\n"),
    ("json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
    ("txt", "a\r\n\r\nb\r\n", "a\n\nb\n"),
    ("py", "def broken(:\r\n", "def broken(:\n"),
]

MEANING = [
    ("py", "x = (a,)\n", "x = (a)\n"),
    ("py", "x[a,]\n", "x[a]\n"),
    ("py", "(a,) = b\n", "(a) = b\n"),
    ("py", "x = (a + b) * c\n", "x = a + b * c\n"),
    ("py", "x = (a +\n b)\n", "x = a +\n b\n"),
    ("py", "x = (a < b) < c\n", "x = a < b < c\n"),
    ("py", "x = (a ^ b) & c\n", "x = a ^ b & c\n"),
    ("py", "x = a or (lambda: b)\n", "x = a or lambda: b\n"),
    ("py", "from a import (b,)\n", "from a import b,\n"),
    ("py", "assert (a, b)\n", "assert a, b\n"),
    ("py", "f((a, b))\n", "f(a, b)\n"),
    ("py", "x = ['a', 'b']\n", "x = ['a' 'b']\n"),
    ("py", "x = 'a b'\n", "x = 'a  b'\n"),
    ("py", "x = '\\1' '2'\n", "x = '\\12'\n"),
    ("py", "x = r'\\''\n", 'x = r"\'"\n'),
    ("py", "x = r'a\\n'\n", "x = 'a\\n'\n"),
    ("py", "x = f'{a}'\n", "x = '{a}'\n"),
    ("py", "x = '{a}' f'{b}'\n", "x = f'{a}{b}'\n"),
    ("py", "x = f'{a=}'\n", "x = f'{a = }'\n"),
    ("py", "x = f'{a:>3}'\n", "x = f'{a: >3}'\n"),
    ("py", "x = '''a\n b'''\n", "x = '''a\n  b'''\n"),
    ("py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("py", "if a: b(); c()\n", "if a: b()\nc()\n"),
    ("py", "if a:\n    b()\n    c()\n", "if a:\n    b()\n      c()\n"),
    ("py", "for a in b:\n  if c:\n    d\n  else:\n    e\n", "for a in b:\n  if c:\n    d\nelse:\n    e\n"),
    ("py", "class A:\n  a = 1\n  def f(self):\n    pass\n", "class A:\n  a = 1\ndef f(self):\n    pass\n"),
    ("py", "f(\n  eval(a)\n)  # nosec\n", "f(eval(a))  # nosec\n"),
    ("py", "a = f(b)  # noqa\n", "a = f(\n  b\n)  # noqa\n"),
    ("py", "f(a,\n  b,  # noqa\n)\n", "f(a, b,  # noqa\n)\n"),
    ("py", "a()\nb()  # nosec\n", "a(); b()  # nosec\n"),
    ("py", "a: (B | C)[D]\n", "a: B | C[D]\n"),
    ("py", "a: B[(C, D), E]\n", "a: B[C, D, E]\n"),
    ("py", "a()  # type: ignore\nb()\n", "a()\n# type: ignore\nb()\n"),
    ("py", "#!/bin/python\n", "\n#!/bin/python\n"),
    ("py", "def f(:\n  a( 1 )\n", "def f(:\n  a(1)\n"),
    ("js", "function f() { return a }\n", "function f() { return\na }\n"),
    ("js", "function f() { throw a }\n", "function f() { throw\na }\n"),
    ("js", "function* f() { yield a }\n", "function* f() { yield\na }\n"),
    ("js", "async function f() {}\n", "async\nfunction f() {}\n"),
    ("js", "a = b;\n(c)()\n", "a = b\n(c)()\n"),
    ("js", "a = b;\n[c].d()\n", "a = b\n[c].d()\n"),
    ("js", "a = b;\n`c`\n", "a = b\n`c`\n"),
    ("js", "a++\nb\n", "a\n++\nb\n"),
    ("js", "if (a) b()\n", "if (a); b()\n"),
    ("js", "x = [a,]\n", "x = [a,,]\n"),
    ("js", "x = []\n", "x = [,]\n"),
    ("js", "x = (a?.b).c\n", "x = a?.b.c\n"),
    ("js", "f = () => ({})\n", "f = () => {}\n"),
    ("ts", "f = () => ({a: b})\n", "f = () => {a: b}\n"),
    ("ts", "x = a > (b < c)\n", "x = a > b < c\n"),
    ("js", "x = a || (b = c)\n", "x = a || b = c\n"),
    ("js", "x = `a\n b`\n", "x = `a\n  b`\n"),
    ("js", "x = /a b/\n", "x = /a  b/\n"),
    ("js", "x = '${a}'\n", "x = `${a}`\n"),
    ("ts", "// @ts-ignore\nf(a, b)\n", "// @ts-ignore\nf(a,\n  b)\n"),
    ("ts", "let a: (A | B)[]\n", "let a: A | B[]\n"),
    ("jsx", "<p>a <b/></p>\n", "<p>a\n<b/></p>\n"),
    ("jsx", "<p><a/> <b/></p>\n", "<p><a/><b/></p>\n"),
    ("go", "//go:build a\n\npackage a\n", "// go:build a\n\npackage a\n"),
    ("go", "//go:build a\n\npackage a\n", "//go:build a\npackage a\n"),
    ("go", 'package a\n// int f();\nimport "C"\n', 'package a\n// int f();\n\nimport "C"\n'),
    ("go", "package a\nvar x = `a\n b`\n", "package a\nvar x = `a\n\tb`\n"),
    ("go", "package a\nfunc f() int { return 1 }\n", "package a\nfunc f() int { return\n1 }\n"),
    ("go", "package a\nvar x = f(1,\n)\n", "package a\nvar x = f(1\n)\n"),
    ("rs", "fn f() { let a = (1,); }\n", "fn f() { let a = (1); }\n"),
    ("rs", "fn f() { g(); }\n", "fn f() { g() }\n"),
    ("rs", "fn f() { m!(a); }\n", "fn f() { m!(a,); }\n"),
    ("rs", "fn f() { stringify!(a+b); }\n", "fn f() { stringify!(a + b); }\n"),
    ("rs", 'const A: &str = r#"a b"#;\n', 'const A: &str = r#"a  b"#;\n'),
    ("rs", "/// a\n///     b\nfn f() {}\n", "/// a\n/// b\nfn f() {}\n"),
    ("c", "#define A(x) x\n", "#define A (x) x\n"),
    ("c", "#define A 1\nint b;\n", "#define A 1 int b;\n"),
    ("c", "#define A \\\n int b;\n", "#define A\n int b;\n"),
    ("c", "#include <a.h>\nint b;\n", "#include <a.h> int b;\n"),
    ("c", "int b;\n#include <a.h>\n", "int b; #include <a.h>\n"),
    ("c", "#ifdef A\nint b;\n#endif\n", "#ifdef A int b;\n#endif\n"),
    ("c", "#define S(x) #x\nchar *a = S(b+c);\n", "#define S(x) #x\nchar *a = S(b + c);\n"),
    ("c", "char *a = QUOTE(b+c);\n", "char *a = QUOTE(b + c);\n"),
    ("cpp", "auto a = QUOTE(f(b,c));\n", "auto a = QUOTE(f(b, c));\n"),
    ("c", "int a = M((b));\n", "int a = M(b);\n"),
    ("c", "int a = b + ++c;\n", "int a = b++ + c;\n"),
    ("c", "// a\nint b;\n", "// a int b;\n"),
    ("cpp", 'auto a = R"(b c)";\n', 'auto a = R"(b  c)";\n'),
    ("java", 'class A { String a = """\n b\n """; }\n', 'class A { String a = """\n  b\n """; }\n'),
    ("cs", 'class A { string a = @"b\n c"; }\n', 'class A { string a = @"b\n  c"; }\n'),
    ("cs", 'class A { string a = $"{b} c"; }\n', 'class A { string a = $"{b}  c"; }\n'),
    ("rb", "a = '#{b}'\n", 'a = "#{b}"\n'),
    ("rb", "a - 1\n", "a -1\n"),
    ("rb", "a[1]\n", "a [1]\n"),
    ("rb", "a = <<X\n b\nX\n", "a = <<X\n  b\nX\n"),
    ("rb", "a = b +\n c\n", "a = b\n + c\n"),
    ("json", "[1]\n", "[1,]\n"),
    ("yaml", "a:\n  b: 1\n  c: 2\n  d: 3\n  e: 4\n", "a:\n  b: 1\nc: 2\nd: 3\ne: 4\n"),
    ("txt", "a b\n", "a  b\n"),
]


@pytest.mark.parametrize(("suffix", "old", "new"), LAYOUT)
def test_layout_is_one_group_both_ways(suffix, old, new):
    accepted, rejected = (Review({f"a.{suffix}": old}, {f"a.{suffix}": new}) for _ in range(2))
    assert accepted.titles() == ["Formatting only, 1 file"]
    assert set(accepted.grouping().explained) == {hunk.id for hunk in accepted.changes()[0].hunks}
    accepted.accept_all()
    rejected.reject(*rejected.ids())
    assert accepted.old == {f"a.{suffix}": new}
    assert rejected.new == {f"a.{suffix}": old}


@pytest.mark.parametrize(("suffix", "old", "new"), MEANING)
def test_meaning_is_not_layout(suffix, old, new):
    for before, after in ((old, new), (new, old)):
        review = Review({f"a.{suffix}": before}, {f"a.{suffix}": after})
        review.accept_all()
        assert review.old != review.new
        assert not review.grouping().explained


def test_an_edit_among_formatting_stays():
    review = Review({"a.py": "f( 'a',1 )\n\n\ng( 2 )\n"}, {"a.py": 'f("a", 9)\n\n\ng(2)\n'})
    first, second = review.changes()[0].hunks
    assert first.id not in review.grouping().explained
    assert second.id in review.grouping().explained
    review.accept_all()
    assert review.old == {"a.py": 'f("a", 1)\n\n\ng(2)\n'}


def test_rejecting_formatting_keeps_the_edit():
    review = Review({"a.py": "f( 'a',1 )\n"}, {"a.py": 'f("a", 9)\n'})
    review.reject(*review.ids())
    assert review.new == {"a.py": "f( 'a',9 )\n"}


def test_a_place_can_be_left_out():
    review = Review({"a.py": "a( 1 )\nb( 2 )\n"}, {"a.py": "a(1)\nb(2)\n"})
    plan = review.accept(*review.ids(), leave_out=lambda place: place.new.start == 1)
    assert review.old == {"a.py": "a(1)\nb( 2 )\n"}
    assert (len(plan.done), len(plan.left_out)) == (1, 1)


@pytest.mark.parametrize(
    "text",
    ["a( 1 );\n" * (SIZE_LIMIT // 7), "a( 1 );" * 2000, "a( 1 );\n" + "[\n" * 3000 + "]\n" * 3000, "a( '\udcff' );\n"],
    ids=["huge", "minified", "deep", "not UTF-8"],
)
def test_some_files_stay_hunks(text):
    assert Review({"a.js": text}, {"a.js": text.replace("( ", "(", 1)}).titles() == []
