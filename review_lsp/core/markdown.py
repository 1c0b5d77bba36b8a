"""Quoting text in Markdown, so that it cannot be read as markup."""

import re


def fenced(text: str, language: str = "") -> str:
    """A code block whose fence is longer than any run of backticks in `text`."""
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def code_span(text: str) -> str:
    ticks, line = _ticks(text, 1), " ".join(text.splitlines())
    return f"{ticks} {line} {ticks}" if len(ticks) > 1 else f"`{line}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
