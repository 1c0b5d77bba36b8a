"""Writes the tables and shapes of docs/protocol.md, and the VS Code extension's types, from the server's declarations:
`python -m tests.lsp.reference`."""

import json
import re
import textwrap
from pathlib import Path
from typing import get_type_hints

from lsprotocol.types import Range
from msgspec import inspect

from review_lsp.commands.declaration import REQUIRED
from review_lsp.lsp.commands import COMMANDS, DRAFTS
from review_lsp.lsp.messages import NOTIFICATIONS, CommandResult, Seen
from review_lsp.lsp.requests import REQUESTS

ROOT = Path(__file__).parents[2]
PAGE, TYPES = ROOT / "docs" / "protocol.md", ROOT / "editors" / "vscode" / "src" / "protocol.ts"
SIMPLE = {
    inspect.StrType: "string",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
}


class Shapes:
    """Spells types as TypeScript does, and collects the Structs that they name."""

    def __init__(self):
        self.fields = {}  # by the Struct's name: each field's name and type

    def spell(self, annotation):
        return self._spell(inspect.type_info(annotation))

    def _spell(self, kind):
        match kind:
            case inspect.Metadata(extra={"shape": shape}):
                return self.spell(shape)
            case inspect.UnionType():
                return " | ".join(map(self._spell, kind.types))
            case inspect.LiteralType():
                return " | ".join(map(json.dumps, kind.values))
            case inspect.CollectionType():
                item = self._spell(kind.item_type)
                return f"({item})[]" if " | " in item else f"{item}[]"
            case inspect.TupleType():
                return f"[{', '.join(map(self._spell, kind.item_types))}]"
            case inspect.DictType():
                return f"Record<string, {self._spell(kind.value_type)}>"
            case inspect.DataclassType() if kind.cls is Range:
                return "Range"
            case inspect.StructType():
                self._collect(kind)
                return kind.cls.__name__
        return SIMPLE[type(kind)]

    def _collect(self, kind):
        fields = self.fields.setdefault(kind.cls.__name__, {})
        for field in kind.fields:
            may_be_absent = kind.cls.__struct_config__.omit_defaults and not field.required
            fields[field.encode_name + ("?" if may_be_absent else "")] = self._spell(field.type)

    def argument(self, name, binding):
        fields = {"uri" if binding.command.needs_path else "uri?": "string"}
        for each in binding.parameters:
            is_optional = each.default is not REQUIRED or (each.name == "text" and name in DRAFTS)
            fields[each.name + ("?" if is_optional else "")] = self.spell(each.type).removesuffix(" | null")
        return fields

    def result(self, binding):
        return self.spell(get_type_hints(binding.command.handler)["return"])


def row(name, argument, *words):
    return f"| `{name}` | {', '.join(f'`{field}`' for field in argument)} | {' '.join(' '.join(words).split())} |"


def page():
    shapes, blocks = Shapes(), {"commands": [], "requests": [], "shapes": []}
    for verb, binding in COMMANDS.items():
        readers = (reader.__doc__ for reader in binding.readers.values())
        blocks["commands"].append(row(verb, shapes.argument(verb, binding), binding.command.help, *readers))
    for name, binding in REQUESTS.items():
        result = shapes.result(binding).removesuffix(" | null")
        blocks["requests"].append(row(name, shapes.argument(name, binding), f"{result}.", binding.command.help))
    for shape in (CommandResult, Seen, *NOTIFICATIONS.values()):
        shapes.spell(shape)
    for name, fields in shapes.fields.items():
        # Only the types that a field's name does not suggest: lists and objects.
        named = [f"{field}:\0{kind}" if re.search(r"[A-Z\[]", kind) else field for field, kind in fields.items()]
        lines = textwrap.wrap(f"{name:14} {{{', '.join(named)}}}", 120, subsequent_indent=" " * 16)
        blocks["shapes"] += [line.replace("\0", " ") for line in lines]
    text = PAGE.read_text(encoding="utf-8")
    for name, lines in blocks.items():
        start, end = re.search(rf"<!-- {name} -->\n(?:```text\n|.*\n.*\n)((?:[^`\n].*\n)*)", text).span(1)
        text = text[:start] + "".join(line + "\n" for line in lines) + text[end:]
    return text


def interface(name, fields, comment=None):
    lines = [f"/** {comment} */"] if comment else []
    return "\n".join(
        [*lines, f"export interface {name} {{", *(f"  {key}: {kind};" for key, kind in fields.items()), "}"]
    )


def inline(fields):
    return "{\n" + "".join(f"    {key}: {kind};\n" for key, kind in fields.items()) + "  }"


def typescript():
    shapes = Shapes()
    shapes.spell(CommandResult)
    shapes.spell(Seen)
    arguments = {verb: inline(shapes.argument(verb, binding)) for verb, binding in COMMANDS.items()}
    parameters = {name: inline(shapes.argument(name, binding)) for name, binding in REQUESTS.items()}
    results = {name: shapes.result(binding) for name, binding in REQUESTS.items()}
    notifications = {name: shapes.spell(shape) for name, shape in NOTIFICATIONS.items()}
    parts = [
        "// The server's messages. Generated by `python -m tests.lsp.reference`: do not edit.",
        'import type { Range } from "vscode-languageclient";',
        *(interface(name, fields) for name, fields in shapes.fields.items()),
        interface("Commands", arguments, "The argument of each `review-lsp.…` command."),
        interface("RequestParameters", parameters, "The parameters of each `review-lsp/…` request."),
        interface("Requests", results, "The result of each `review-lsp/…` request."),
        interface("Notifications", notifications, "The parameters of each `review-lsp/…` notification."),
    ]
    return "\n\n".join(parts) + "\n"


def generated():
    return {PAGE: page(), TYPES: typescript()}


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content, encoding="utf-8")
