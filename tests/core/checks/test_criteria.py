import pytest

from review_lsp.core.checks.criteria import BrokenCriterion, choose, name_of, parse
from review_lsp.core.errors import BadInput

PATH = ".review-lsp/criteria/api/errors.md"
CLEAN = """\
---
description: Errors are handled
globs:
  - "src/**/*.{py,pyi}"
  - "!src/vendor/**"
model: sonnet
tools: [WebFetch]
---

Look for swallowed errors.

---

And for bare excepts.
"""


def test_a_criterion_is_its_front_matter_and_its_body():
    criterion = parse(PATH, CLEAN.encode())
    assert (criterion.name, criterion.description, criterion.model) == ("api/errors", "Errors are handled", "sonnet")
    assert (criterion.globs, criterion.tools) == (("src/**/*.{py,pyi}", "!src/vendor/**"), ("WebFetch",))
    assert criterion.body == "Look for swallowed errors.\n\n---\n\nAnd for bare excepts."


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN,
        CLEAN.replace(": ", ":\xa0"),
        CLEAN.replace("---\nd", "--- \nd").replace("globs", "Globs"),
        CLEAN.replace("model:", "author: someone\npartition:\nmodel:"),
        CLEAN.replace('\n  - "src/**/*.{py,pyi}"\n  - "!src/vendor/**"', " src/**/*.{py,pyi}, !src/vendor/**"),
    ],
)
def test_it_reads_the_same_as_people_save_it(text):
    assert parse(PATH, text.encode()) == parse(PATH, CLEAN.encode())


@pytest.mark.parametrize(
    ("before", "after", "line", "cause"),
    [
        ("---\nd", "d", 1, "front matter"),
        ("description: Errors are handled\n", "", 1, "no description"),
        ("Errors are", "Errors: are", 2, "not valid YAML"),
        ('"!src/vendor/**"', "!src/vendor/**", 5, "quotes"),
        ('"!src/vendor/**"', "**/*.py", 5, "quotes"),
        ("src/vendor", "src/[vendor", 5, "never closed"),
        ("model: sonnet", "modle: sonnet", 6, "Did you mean model"),
        ("model: sonnet", "model: [a, b]", 6, "must be text"),
        ("model: sonnet", "globs: x", 6, "twice"),
        ("sonnet", "\x1b[0m", 6, "control character"),
        ("sonnet", "sonn\udce9t", 6, "UTF-8"),
    ],
)
def test_a_broken_one_is_named_with_its_line_and_cause(before, after, line, cause):
    with pytest.raises(BrokenCriterion) as raised:
        parse(PATH, CLEAN.replace(before, after).encode(errors="surrogateescape"))
    assert str(raised.value).startswith(f"{PATH}:{line}: ")
    assert cause in str(raised.value)


def test_an_early_deskcheck_file_works_as_it_is():
    text = b'---\ndescription: "D"\nseverity: critical\nglobs: ["**"]\nmode: "One task per file"\n---\nCheck.'
    criterion = parse("deskcheck/criteria/d.md", text)
    assert (criterion.name, criterion.severity, criterion.partition) == ("d", "critical", "One task per file")


def test_only_markdown_in_a_criteria_folder_is_a_criterion():
    assert [name_of(path) for path in ("docs/a.md", "deskcheck/criteria/a.txt", "deskcheck/criteria/README.md")] == [
        None
    ] * 3


def test_criteria_are_chosen_by_name_file_name_or_folder():
    criterion = parse(PATH, CLEAN.encode())
    for name in ("api/errors", "Errors", "errors.md", "api"):
        assert choose([criterion], [name, name]) == [criterion]
    with pytest.raises(BadInput, match="Choose from: api/errors"):
        choose([criterion], ["rors"])
