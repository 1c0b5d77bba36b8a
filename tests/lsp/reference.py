"""Writes the tables of docs/protocol.md from the declarations: `python -m tests.lsp.reference`."""

import re
from pathlib import Path

from review_lsp.lsp.commands.declaring import COMMANDS
from review_lsp.lsp.requests import REQUESTS

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"


def current():
    text = PAGE.read_text(encoding="utf-8")
    for name, calls in (("commands", COMMANDS), ("requests", REQUESTS)):
        start, end = re.search(rf"<!-- {name} -->\n.*\n.*\n((?:\|.*\n)*)", text).span(1)
        text = text[:start] + "".join(call.reference(verb) + "\n" for verb, call in calls.items()) + text[end:]
    return text


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
