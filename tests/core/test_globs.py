import pytest

from review_lsp.core.errors import BadInput
from review_lsp.core.globs import matches, validate


@pytest.mark.parametrize(
    ("path", "globs", "expected"),
    [
        ("a.py", ["**/*.py"], True),
        (".github/ci/a.py", ["**/*.py"], True),
        ("src/a.py", ["*.py"], False),
        ("src/a.tsx", ["src/*.{ts,tsx}"], True),
        ("src/a.test.ts", ["!**/*.test.ts", "src/**"], False),
        ("src/a.ts", ["!docs/**"], True),
        ("src/deep/a.ts", ["./src/"], True),
        ("app/[id]/page.ts", [r"app/\[id\]/*"], True),
        ("a.py", [], False),
    ],
)
def test_matching(path, globs, expected):
    validate(globs)
    assert matches(path, globs) is expected


@pytest.mark.parametrize("glob", ["", "!", "src/[a-z.py", "*.{ts,js", "../x", r"src\*.py", "{1..99999}"])
def test_a_broken_glob_is_named(glob):
    with pytest.raises(BadInput) as raised:
        validate(["ok/**", glob])
    assert repr(glob) in raised.value.message
