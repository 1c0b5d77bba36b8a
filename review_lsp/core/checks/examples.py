"""What `init` writes: the built-in rubric as a criterion to edit, and two fixtures that test it."""

from review_lsp.core.checks.criteria import BUILT_IN

_PAGES = '''\
def page_count(items, per_page):
    """How many pages it takes to show all the items."""
    return {}
'''

FILES = {
    ".review-lsp/criteria/defects.md": f"""\
---
description: {BUILT_IN.description}
globs:
  - "**"
  - "!.review-lsp/tests/**"
# partition: each source file together with its tests
# model: sonnet
# effort: high
# tools: [WebFetch]
---

{BUILT_IN.body}
""",
    ".review-lsp/tests/defects/rounding/pages.py": _PAGES.format("len(items) // per_page"),
    ".review-lsp/tests/defects/rounding/expected.md": """\
## Should find

- `page_count` rounds down, so a last page that is not full is lost.

## Should not find

- Remarks on style or missing type annotations.
""",
    ".review-lsp/tests/defects/clean/pages.py": _PAGES.format("len(range(0, len(items), per_page))"),
    ".review-lsp/tests/defects/clean/expected.md": "## Should find\n\nNothing.\n",
}
