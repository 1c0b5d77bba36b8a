"""Writes the tables of docs/protocol.md from the declarations: `python -m tests.lsp.reference`."""

import re
from pathlib import Path

from review_lsp.commands.declaration import REQUIRED
from review_lsp.lsp.commands import COMMANDS, DRAFTS
from review_lsp.lsp.requests import REQUESTS

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"


def command_row(verb, binding):
    fields = ["uri" if binding.command.needs_path else "uri?"]
    for each in binding.parameters:
        is_optional = each.default is not REQUIRED or (each.name == "text" and verb in DRAFTS)
        fields.append(each.name + "?" if is_optional else each.name)
    words = " ".join([binding.command.help, *(reader.__doc__ for reader in binding.readers.values())])
    return f"| `{verb}` | {', '.join(f'`{field}`' for field in fields)} | {' '.join(words.split())} |"


def current():
    text = PAGE.read_text(encoding="utf-8")
    tables = {
        "commands": [command_row(verb, binding) for verb, binding in COMMANDS.items()],
        "requests": [call.reference(name) for name, call in REQUESTS.items()],
    }
    for name, rows in tables.items():
        start, end = re.search(rf"<!-- {name} -->\n.*\n.*\n((?:\|.*\n)*)", text).span(1)
        text = text[:start] + "".join(row + "\n" for row in rows) + text[end:]
    return text


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
