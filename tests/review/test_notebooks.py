"""A notebook shows its source, and stays valid whatever is decided."""

import json
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.hunks import compare, plan_accept, plan_reject
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.text import Span
from review_lsp.web.layout import Layout


def code(source, count=1, picture="", **more):
    outputs = [{"data": {"image/png": picture * 5000}, "metadata": {}, "output_type": "display_data"}]
    return {
        "cell_type": "code",
        "execution_count": count,
        **more,
        "metadata": {},
        "outputs": outputs if picture else [],
        "source": source.splitlines(keepends=True),
    }


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def notebook(*cells, indent=1, **options):
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=indent, **options) + "\n"


def test_source_is_shown_and_outputs_are_one_counted_hunk(repo, person):
    repo.commit({"a.ipynb": notebook(code('x = 1\nplot("sin")', 1, "QUJD"), code("y", 2, "QUJD"))})
    repo.write("a.ipynb", notebook(code('x = 1\nplot("cos")', 3, "REVG"), code("y", 4, "REVG"), code("z", 5, "REVG")))
    outputs, source, _added = person.hunks()
    assert (outputs["kind"], source["header"]) == ("outputs", "cell 1")
    shown = person("diff")
    assert "outputs and counters, +4 -4" in shown
    assert '+plot("cos")\n' in shown
    assert "image/png" not in shown
    assert '"image/png": "(20000 characters)"' in person("diff", "a.ipynb")

    repo.git("add", "a.ipynb")
    person("reject", outputs["id"])
    kept = notebook(code('x = 1\nplot("cos")', 1, "QUJD"), code("y", 2, "QUJD"), code("z", 5, "REVG"))
    assert repo.read("a.ipynb") == repo.git("show", ":a.ipynb") == kept


def test_a_verdict_on_lines_keeps_the_outputs_and_never_breaks_the_json(repo, person):
    repo.commit({"a.ipynb": notebook(code("a\nprint(1)"))})
    repo.write("a.ipynb", notebook(code("A\nprint(1)\nc\nd", 2)))
    person("diff")
    assert "invalid notebook" in person("reject", "a.ipynb:12", code=3)
    person("reject", "a.ipynb:9")
    assert repo.read("a.ipynb") == notebook(code("a\nprint(1)\nc\nd", 2))


def test_source_that_a_tool_wrote_as_one_string_is_shown_by_its_lines(repo, person):
    repo.commit({"a.ipynb": notebook(code("a = 1\nb = 2"))})
    repo.write("a.ipynb", notebook(code("") | {"source": "a = 1\nb = 3"}))
    assert [row.strip() for row in person("diff").splitlines()[-3:]] == ["a = 1", "-b = 2", "+b = 3"]


def test_the_page_folds_outputs_until_they_are_opened():
    old, new = (Version(FILE, notebook(code(text, 1, text)).encode()) for text in ("sin", "cos"))
    change = compare("a.ipynb", "a.ipynb", old, new, Numbering.fresh("a", ""))

    def changed_lines(layout):
        lines = (line for block in layout.blocks for row in block.rows for line in row.lines)
        return [line.html for line in lines if line and line.kind != "same"]

    assert [block.hunk for block in Layout(change).blocks if block.hunk] == list(change.hunks)
    assert len(changed_lines(Layout(change))) == 2
    opened = changed_lines(Layout(change, opened=[Span(0, 99)]))
    assert len(opened) == 4
    assert "15000 characters" in opened[0]


def test_a_secret_in_an_output_is_found(repo, person):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.commit({"a.ipynb": notebook(code("print(token)"))})
    printed = {"name": "stdout", "output_type": "stream", "text": [token]}
    repo.write("a.ipynb", notebook(code("print(token)") | {"outputs": [printed]}))
    assert len(json.loads(person("finding", "list", "--json"))["findings"]) == 1
    assert token not in person("diff", "a.ipynb")


def test_ruffs_findings_land_in_their_cell_and_their_fixes_edit_its_source(repo, person):
    repo.commit()
    cells = markdown("# Title"), code("%%bash\nls"), code("x = 1\nprint(x)\n"), code('print(f"é")\nimport os')
    repo.write("a.ipynb", notebook(*cells))
    ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F", "--output-format=sarif"]
    for _finding in range(2):
        log = subprocess.run([*ruff, "a.ipynb"], cwd=repo.root, capture_output=True, check=False).stdout
        repo.write("../ruff.sarif", log)
        person("import", "../ruff.sarif")
        finding = json.loads(person("finding", "list", "--json"))["findings"][0]
        line = repo.read("a.ipynb").splitlines()[finding["line"] - 1]
        assert ("import os" if "F401" in finding["rule"] else "print(f") in line
        person("finding", "fix", finding["id"])
    assert json.loads(repo.read("a.ipynb"))["cells"] == [*cells[:3], code('print("é")')]


SOURCES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", 'd = "é"\n', "]\n", "a"]), max_size=7).map("".join)
CELLS = st.one_of(
    st.builds(code, SOURCES, st.integers(1, 2), st.sampled_from(["", "A", "B"])),
    st.builds(code, SOURCES, id=st.sampled_from("123")),
    st.builds(markdown, SOURCES),
    st.builds(lambda cell: dict(reversed(cell.items())), st.builds(code, SOURCES)),
)
NOTEBOOKS = st.builds(
    lambda cells, indent: notebook(*cells, indent=indent).encode(),
    st.lists(CELLS, max_size=5),
    st.sampled_from([1, 1, 1, 1, 2, None]),
)


@given(NOTEBOOKS, NOTEBOOKS, st.randoms(use_true_random=False))
def test_any_choice_of_hunks_is_a_valid_notebook_and_all_give_the_other_side(before, after, random):
    change = compare("a.ipynb", "a.ipynb", Version(FILE, before), Version(FILE, after), Numbering.fresh("a", ""))
    assert plan_reject(change, change.hunks).data == before
    assert plan_accept(change, change.hunks).data == after
    for plan in (plan_accept, plan_reject) * 4:
        chosen = [hunk for hunk in change.hunks if random.random() < 0.5]
        for cell in json.loads(plan(change, chosen).data)["cells"]:
            model = code("") if cell["cell_type"] == "code" else markdown("")
            assert cell.keys() - {"id"} == model.keys()
