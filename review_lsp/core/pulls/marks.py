"""A hidden last line in all that is published. It says what GitHub has, even if its answer never arrived."""

import re
from collections.abc import Iterable

from msgspec import json

from review_lsp.core.text import digest

_LINE = re.compile(r"\s*<!-- review-lsp: ([^\n<>]*) -->\s*")


def marked(text: str, marks: Iterable[str]) -> str:
    return f"{text}\n\n<!-- review-lsp: {' '.join(marks)} -->".lstrip("\n")


def split_marks(body: str) -> tuple[str, list[str]]:
    """The text, and the marks after it. Marks that are only quoted do not count."""
    text, _newline, last = body.replace("\r\n", "\n").rstrip().rpartition("\n")
    found = _LINE.fullmatch(last)
    return (text.rstrip(), found[1].split()) if found else (body, [])


def mark_of(value: object) -> str:
    return digest(json.encode(value))[:16]
