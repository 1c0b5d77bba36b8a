"""Deeply nested text, wherever it comes from, gets a clear error or is passed over."""

import json

import pytest

from review_lsp.core.checks import criteria
from review_lsp.core.checks.replies import Unreadable, closing_object
from review_lsp.core.errors import ReviewError
from review_lsp.core.nesting import DEEPEST, NestedTooDeeply, read_toml, shallow
from review_lsp.core.settings import jsonc
from review_lsp.core.settings.config import parse_config


def lists(depth):
    return "[" * depth + "]" * depth


def objects(depth):
    return '{"a":' * depth + "1" + "}" * depth


DEEP_TOML = {
    "lists": f"a = {lists(600)}",
    "inline tables": "a = " + "{a=" * 5000 + "1" + "}" * 5000,
    "dotted key": "a." * 100_000 + "a = 1",
    "table name": "[" + '"a" . ' * 100_000 + "a]",
    "dotted key in an inline table": "a = {" + "a." * 100_000 + "a = 1}",
}


def test_the_limit_is_exact():
    assert shallow(json.loads, lists(DEEPEST))
    with pytest.raises(NestedTooDeeply):
        shallow(json.loads, lists(DEEPEST + 1))


@pytest.mark.parametrize("text", DEEP_TOML.values(), ids=DEEP_TOML)
def test_deep_toml_is_refused(text):
    with pytest.raises(NestedTooDeeply):
        read_toml(text)


def test_deep_manifests_stay_in_the_review(repo):
    repo.commit({"a.txt": "a\n"})
    files = {f"{number}/pyproject.toml": text for number, text in enumerate(DEEP_TOML.values())}
    files |= {f"{depth}/package.json": objects(depth) for depth in (900, 100_000)}
    files["Cargo.toml"] = "a = " + "9" * 5000
    for path, text in files.items():
        repo.write(path, text)
    assert {file["path"] for file in repo.json("status")["files"]} == set(files)


def test_deep_configuration_and_imports_are_named(repo):
    repo.commit({"a.txt": "a\n"})
    assert "nested more than 100" in repo.refused("import", "-", stdin=objects(100_000))
    assert "nested more than 100" in repo.refused("comment", "import", "-", stdin=f"[{objects(500)}]", code=2)
    repo.configure(DEEP_TOML["lists"])
    assert "config.toml: it is nested more than 100" in repo.refused("status")


def test_a_deep_glob_is_refused():
    glob = "@(" * 5000 + "a" + ")" * 5000
    with pytest.raises(ReviewError, match="nested"):
        parse_config(f'[rules.ignore]\n"*" = ["{glob}"]'.encode(), "config.toml")


@pytest.mark.parametrize("depth", [500, 100_000])
def test_deep_replies_and_agents_settings_are_refused(depth):
    with pytest.raises(Unreadable, match="nested"):
        closing_object(f'{{"findings": {lists(depth)}}}', "findings")
    with pytest.raises(ValueError, match="nested"):
        jsonc.put(objects(depth), ["mcp"], 1)


def criterion(front):
    text = f"---\ndescription: D\nglobs: '*.py'\n{front}\n---\nBody\n"
    return criteria.parse(".review-lsp/criteria/a.md", text.encode())


def test_deep_front_matter_is_refused():
    with pytest.raises(ReviewError, match="nested"):
        criterion(f"other: {lists(2000)}")


def test_aliases_in_front_matter_are_never_spelled_out():
    doubling = "x0: &x0 [a]\n" + "".join(f"x{n + 1}: &x{n + 1} [*x{n}, *x{n}]\n" for n in range(60))
    assert criterion(doubling).description == "D"
    for use in ("*x60 : 1", "tools: *x60"):
        with pytest.raises(ReviewError):
            criterion(doubling + use)
