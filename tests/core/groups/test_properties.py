"""Real formatters, renames and moves, with edits planted among them."""

import ast
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from review_lsp.core.syntax.parser import language_of
from review_lsp.core.syntax.reader import read_code
from tests.core.groups.review import Review
from tests.repo import MACHINE_PATH, TOOLS, missing

BIN = TOOLS / "formatters" / "bin"


class Language(NamedTuple):
    command: list
    styles: tuple  # options before, and after
    header: str
    definition: str  # NAME is its name
    edits: list  # each changes what a definition means


PYTHON = Language(
    [Path(sys.executable), "-m", "ruff", "format", "--isolated", "--stdin-filename=a.py"],
    (["--config=line-length=40", "--config=indent-width=2", "--config=format.quote-style='single'"], []),
    "import os\n",
    """
def NAME(items, limit):
    total = load_items(items, limit, "first NAME") * (limit + NAME_offset)
    for item in items:
        if item < limit and NAME_filter(item, limit, total):
            total += load_items((item,), f"{item} and {limit}")
            record(total)
    return total
""",
    [
        ("item < limit", "item <= limit"),
        ("(item,)", "(item)"),
        ("(limit + NAME_offset)", "limit + NAME_offset"),
        ("first NAME", "first  NAME"),
        ("            record(total)", "        record(total)"),
        ('f"{item}', '"{item}'),
        ("            record(total)\n", ""),
    ],
)
TYPESCRIPT = Language(
    [BIN / "prettier", "--no-config", "--object-wrap=collapse", "--stdin-filepath=a.ts"],
    (["--print-width=40", "--no-semi", "--single-quote", "--arrow-parens=avoid", "--trailing-comma=none"], []),
    'import { a } from "a";\n',
    """
export function NAME(items: number[], limit: number) {
  const total = load_items(items, limit, "first NAME") * (limit + NAME_offset);
  [total, limit].forEach((item) => NAME_filter(item < limit, `${item} and`));
  return load_items(total, { NAME_limit: limit, items });
}
""",
    [
        ("item < limit", "item <= limit"),
        ("NAME_offset);", "NAME_offset)"),
        ("(limit + NAME_offset)", "limit + NAME_offset"),
        ("} and`", "}  and`"),
        ("return load", "return\nload"),
    ],
)
GO = Language(
    [BIN / "gofmt"],
    (None, []),
    "package a\n",
    """
func NAME(items []int,limit int) int {
  total:=load_items(items,limit,`first NAME`)*(limit+NAME_offset)
  for _,item:=range items {
    if (item<limit) { total+=NAME_filter(item,limit) }
  }
  return load_items(total)
}
""",
    [("item<limit", "item<=limit"), ("(limit+NAME_offset)", "limit+NAME_offset"), ("first NAME", "first  NAME")],
)
RUST = Language(
    [BIN / "rustfmt", "--edition=2021"],
    (["--config=max_width=50,tab_spaces=2"], []),
    "use std::io;\n",
    """
fn NAME(items: &[u32], limit: u32, NAME_scale: u32) -> u32 {
    let total = load_items(items, (limit,), "first NAME") * (limit + NAME_offset);
    if total < limit { println!("{} and {}", total, NAME_filter(limit)); }
    load_items(total).NAME_map(limit).unwrap_or_default()
}
""",
    [
        ("total < limit", "total <= limit"),
        ("(limit,)", "(limit)"),
        ("(limit + NAME_offset)", "limit + NAME_offset"),
        ("unwrap_or_default()", "unwrap_or_default();"),
    ],
)
LANGUAGES = {"py": PYTHON, "ts": TYPESCRIPT, "go": GO, "rs": RUST}
NAMES = ["alpha", "beta", "gamma", "delta", "omega", "sigma"]


@cache
def formatted(suffix, text, style):
    """The formatter's refusal of a text that does not parse fails the test."""
    language = LANGUAGES[suffix]
    if language.styles[style] is None:
        return text
    command, env = [*language.command, *language.styles[style]], {"PATH": MACHINE_PATH, "HOME": os.devnull}
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True, env=env).stdout


def project(suffix, homes, edits, name, style):
    language = LANGUAGES[suffix]
    files = {}
    for definition, home in homes:
        text = language.definition.replace(*edits.get(definition, ("", "")))
        text = text.replace("NAME", definition).replace("load_items", name)
        files[f"{home}.{suffix}"] = files.get(f"{home}.{suffix}", language.header) + text
    return {path: formatted(suffix, text, style) for path, text in files.items()}


@pytest.mark.parametrize("suffix", LANGUAGES)
@settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(chance=st.randoms(use_true_random=True))
def test_groups_take_all_that_is_mechanical_and_nothing_else(suffix, chance):
    language = LANGUAGES[suffix]
    if not language.command[0].exists():
        missing(language.command[0].name)
    before = list(zip(NAMES, "aaabbb", strict=True))
    moved = [(name, chance.choice("ab")) for name in chance.sample([*NAMES[1:3], *NAMES[4:]], 2)]
    after = [pair for pair in before if pair[0] not in dict(moved)] + moved
    edits = dict(zip(chance.sample(NAMES, 2), chance.sample(language.edits, 2), strict=True))
    old, new = project(suffix, before, {}, "load_items", 0), project(suffix, after, edits, "fetch_item", 1)

    review = Review(old, new)
    ids = review.ids()
    for id in chance.sample(ids, len(ids)):
        review.accept(id)
    at_once = Review(old, new)
    at_once.accept_all()
    # The baseline parses, and is the refactoring without the planted edits.
    expected = project(suffix, after, {}, "fetch_item", 1)
    for baseline in (review.old, at_once.old):
        assert meanings(suffix, baseline) == meanings(suffix, expected)
    left = [hunk for change in review.changes() for hunk in change.hunks]
    assert 0 < len(left) <= 2 * len(edits)
    assert sum(text.count("load_items") for text in review.old.values()) <= 1

    # Rejecting the groups takes the refactoring out, and leaves the planted edits.
    rejected = Review(old, new)
    rejected.reject(*ids)
    assert sum(text.count("fetch_item") for text in rejected.new.values()) <= 1
    planted = project(suffix, before, edits, "load_items", 1)
    assert meanings(suffix, rejected.new) == meanings(suffix, planted)


def meanings(suffix, files):
    """By judges other than ours: Python's own parser, or the formatter."""
    # The rename stays to be read in a statement that an edit has merged with another.
    files = {path: text.replace("load_items", "fetch_item") for path, text in files.items()}
    if suffix == "py":
        return {path: ast.dump(ast.parse(text)) for path, text in files.items()}
    return {path: re.sub("\n+", "\n", formatted(suffix, text, 1)) for path, text in files.items()}


IMPORTS = {"py": "from {} import {}\n", "ts": 'import {{ {1} }} from "{0}";\n', "rs": "use {}::{{{}}};\n"}


def with_imports(suffix, chance, imported, body):
    """The (module, item) pairs in a random order, some of them in one statement."""
    lines = []
    for module, item in chance.sample(imported, len(imported)):
        if lines and lines[-1][0] == module and chance.random() < 0.7:
            lines[-1][1].append(item)
        else:
            lines.append((module, [item]))
    return "".join(IMPORTS[suffix].format(module, ", ".join(items)) for module, items in lines) + body


def imported_by(suffix, text):
    pattern = re.escape(IMPORTS[suffix].format("MODULE", "ITEMS")).replace("MODULE", r"(?P<module>\w+)")
    lists = re.finditer(pattern.replace("ITEMS", "(?P<items>.*)"), text)
    return sorted((found["module"], item.strip()) for found in lists for item in found["items"].split(","))


@settings(max_examples=40)
@given(st.sampled_from(list(IMPORTS)), st.randoms(use_true_random=True))
def test_no_import_comes_goes_or_changes_with_a_sorting_or_a_rename(suffix, chance):
    kept = [("m", "a"), ("m", "b as c"), ("m", "d"), ("n", "e"), ("n", "f")]
    changed = chance.choice([[], [("m", "d"), ("n", "more")], [("n", "d")], [("m", "x as d")], [("m", "y")]])
    old, new = {}, {}
    for number in range(4):
        own = [pair for pair in kept if pair != ("m", "d")] + changed if number == 0 else kept
        body = "fn run() {{ {}(); }}\n" if suffix == "rs" else "{}()\n"
        old[f"{number}.{suffix}"] = with_imports(suffix, chance, [*kept, ("m", "old")], body.format("old"))
        new[f"{number}.{suffix}"] = with_imports(suffix, chance, [*own, ("m", "fresh")], body.format("fresh"))
    accepted, rejected, path = Review(old, new), Review(old, new), f"0.{suffix}"
    while ids := accepted.ids():
        assert not accepted.accept(chance.choice(ids)).left_out
        assert all(read_code(text, language_of(path)) for text in accepted.old.values())
    rejected.reject(*rejected.ids())

    def planted(text):
        return [pair for pair in imported_by(suffix, text) if pair[1] in ("d", "more", "x as d", "y")]

    assert planted(accepted.old[path]) != planted(new[path]) != planted(old[path])
    assert planted(rejected.new[path]) != planted(old[path])


SCRAMBLES = [
    (r"\bload_items\b", "fetch"),
    (r"\b(def|func|fn|function)\b", r"\g<1>s"),
    (r"\blimit\)", "limit, context)"),
    (r"\((\w+)\)", r"(wrap(\1))"),
    (r", ", ",\n        "),
    (r"\n", "\r\n"),
    (r"    ", "  "),
    (r'"', "'"),
    (r";\n", "\n"),
    (r".*return.*\n", ""),
    (r"\s+\Z", ""),
    (r"(?s)\n\n(.*?)\n\n(.*)", r"\n\n\2\n\1\n"),
]


@settings(max_examples=100)
@given(st.sampled_from(list(LANGUAGES)), st.lists(st.sampled_from(SCRAMBLES), min_size=1, max_size=4), st.booleans())
def test_every_listed_group_can_be_accepted_and_leaves_a_baseline_that_parses(suffix, scrambles, backwards):
    language, path = LANGUAGES[suffix], f"a.{suffix}"
    texts = [language.header + "".join(language.definition.replace("NAME", name) for name in NAMES[:3])] * 2
    for pattern, replacement in scrambles:
        texts[backwards] = re.sub(pattern, replacement, texts[backwards])
    review = Review({path: texts[0]}, {path: texts[1]})
    for _round in range(30):
        if not (ids := review.ids()):
            break
        assert not review.accept(ids[-1]).left_out
    assert not review.ids()
    assert read_code(texts[0], language_of(path)) is None or read_code(review.old[path], language_of(path))
