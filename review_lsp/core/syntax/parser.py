"""Syntax trees, from the tree-sitter grammars that ast-grep carries."""

from typing import TYPE_CHECKING

from review_lsp.core.pacing import give_way

if TYPE_CHECKING:
    from ast_grep_py import SgNode

SIZE_LIMIT = 2**19  # characters
MINIFIED = 300  # the average length of a line

_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp hxx",
    "csharp": "cs",
    "ruby": "rb rake gemspec",
    "json": "json jsonc",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str:
    """The name of the file's grammar, or "" for plain text."""
    _stem, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower(), "") if dot else ""


def is_readable(text: str | bytes) -> bool:
    """Neither huge nor minified."""
    line_ends = text.count("\n") if isinstance(text, str) else text.count(b"\n")
    return len(text) <= min(SIZE_LIMIT, MINIFIED * (line_ends + 10))


def parse(text: str, language: str) -> "SgNode | None":
    """The tree, which may hold ERROR nodes. None for plain text, and for text that is huge, minified or not Unicode."""
    if not language or not is_readable(text):
        return None
    from ast_grep_py import SgRoot

    give_way()
    try:  # some grammars need the last line end
        return SgRoot(text if text.endswith("\n") else text + "\n", language).root()
    except UnicodeEncodeError:
        return None
