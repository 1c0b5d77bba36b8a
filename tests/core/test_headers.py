"""Hunks' headers. In each example the change is at the @."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.headers import hunk_headers
from tests.core.test_words import change_of, programs, source


def headers(path, text):
    return hunk_headers(change_of(text.replace("@", "old"), text.replace("@", "new"), path))


@pytest.mark.parametrize(
    ("path", "text", "header"),
    [
        (
            "a.py",
            "class Cart:\n    def add(self): ...\n    async def total(self):\n        if a:\n            @\n",
            "Cart.total",
        ),
        ("a.py", "def total(\n    items,\n) -> int:\n# note\n\n    @\n", "total"),
        (
            "a.py",
            "class Cart:\n    def add(self):\n        pass\n    def total(self, @):\n        pass\n",
            "Cart.total",
        ),
        ("a.py", "def total():\n    pass\n\n@ = 1\n", ""),
        (
            "a.ts",
            "export class Cart {\n  private async total(a: A): Promise<B> {\n    if (a) {\n      @\n",
            "Cart.total",
        ),
        ("a.js", "export const total = async (items) => {\n  items.forEach((item) => {\n    @\n", "total"),
        ("a.js", "export default function total(a) {\n  run(a, function () {\n    @\n", "total"),
        ("a.js", "function total(a) {\n  const b = run(\n    @,\n", "total"),
        ("a.go", "func (c *Cart) Total() int {\nloop:\n\tfor {\n\t\t@\n", "Cart.Total"),
        ("a.go", "type Cart struct {\n\t@ int\n", "Cart"),
        ("a.rs", "impl<T> fmt::Display for Cart<T> {\n    fn fmt()\n    where\n    {\n        @\n", "Cart.fmt"),
        ("a.rs", "impl<T: Into<U>> Cart<T> {\n    fn total() {\n        @\n", "Cart.total"),
        ("A.java", "public final class Cart {\n  List<A> total() throws B {\n    run(\n      @);\n", "Cart.total"),
        ("a.c", "static struct cart *total(int a)\n{\n#ifdef A\nout:\n\twhile (a) {\n\t\t@;\n", "total"),
        ("a.c", "static int\ntotal(int a)\n{\n\t@;\n", "total"),
        ("a.cpp", "int Cart::total() const {\n  @;\n", "Cart.total"),
        ("a.hpp", "class Cart : public A {\npublic:\n  int total() {\n    @;\n", "Cart.total"),
        ("a.cs", "namespace Shop\n{\n  class Cart\n  {\n    public int Total()\n    {\n      @;\n", "Cart.Total"),
        ("a.rb", "module Shop\n  class Cart\n    def self.empty?\n      @\n", "Shop.Cart.empty?"),
        ("a.md", "# Shop\n\n## The cart ##\n\n```sh\n# no heading\n```\n@\n", "The cart"),
        ("a.txt", "def total():\n    @\n", ""),
    ],
)
def test_a_header_names_what_holds_the_hunk(path, text, header):
    assert headers(path, text) == [header]
    assert headers(path, "\ufeff" + text.replace("\n", "\r\n")) == [header]


def test_added_and_removed_lines():
    short, long = (
        "class A:\n    def f():\n        a\n",
        "class A:\n    def f():\n        a\n\n    def g():\n        b\n",
    )
    assert hunk_headers(change_of(short, long)) == hunk_headers(change_of(long, short)) == ["A"]
    assert hunk_headers(change_of(short + "        b\n", short)) == ["A.f"]


@given(programs(), st.data())
def test_headers_agree_with_the_nesting_however_many_hunks_there_are(lines, data):
    rows = data.draw(st.sets(st.sampled_from([row for row, (_, text) in enumerate(lines) if "step" in text])))
    edited, names, wanted = [], [], []
    for row, (depth, text) in enumerate(lines):
        del names[depth:]
        if text.startswith("if"):
            names.append(f"f{row}")
            text = f"def f{row}():"
        edited.append((depth, text))
        if row in rows:
            edited += [(depth, f"@_{row}()"), (depth, f"first_{row}()"), (depth, f"second_{row}()")]
            wanted.append(".".join(names[-4:]))
    assert headers("a.py", source(edited)) == wanted
