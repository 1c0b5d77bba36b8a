from review_lsp.core.checks import prompts
from review_lsp.core.checks.criteria import BUILT_IN
from review_lsp.core.checks.mechanical import with_titles, without_groups
from review_lsp.core.checks.presets import sift
from tests.core.groups.review import Review


def test_a_reviewer_gets_each_group_once_and_all_of_the_rest():
    old = {f"{name}.py": "get(check=True)\n" for name in ("a", "b", "c", "tests/d")} | {"e.py": "f( 1 )\n"}
    new = {path: text.replace("True", "False").replace("( 1 )", "(1)") for path, text in old.items()}
    review = Review(old, new | {"c.py": "put(check=False)\n"})
    rest, left_out = without_groups(review.changes(), review.grouping(), lambda path: path.startswith("tests/"))
    assert [change.path for change in rest] == ["a.py", "c.py", "tests/d.py"]
    assert [(each.path, each.reason) for each in left_out] == [("b.py", "grouped"), ("e.py", "grouped")]
    prompt = prompts.review(BUILT_IN, "", "", with_titles(sift(rest)[0], review.grouping()), whole=False)
    assert prompt.count("`check=True` → `check=False`, 4 places in 4 files") == 1
