"""What a file defines, and what a change to it means for other files."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from review_lsp.core.changes.diff import Edit
from review_lsp.core.rules.code import Code, Node, grammar_of, scripts_of
from review_lsp.core.rules.files import kinds_of
from review_lsp.core.text import Span, split_lines

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CONSTRUCTORS = ("__init__", "constructor")
_TOKENS = re.compile(r"\w+|[^\w\s\"'`]")
_DOCSTRING = re.compile(r'(?s)\A(?:""".*?"""|\'\'\'.*?\'\'\')')
_LOCALS = re.compile(r"(?<![\w.])(\w+)(?=(?:,\w+)*(?::?=(?![=>])| in\b| of\b))")
# A line that may open a definition: a keyword, a constant, or a name with parameters and a block.
_HEAD = re.compile(
    rb"(?m)^[ \t]*+(?:(?:async |pub\S* )*(?:def|class|func|fn|function|export|interface|type|struct|enum|trait|public"
    rb"|protected|private|static)\b|(?:const )?[A-Z]\w+(?::[^=\n]*)? +=|(?:const|var) \w+.*(?:=>|function)"
    rb"|(?!if|for|while|switch|catch|else|return)[\w <>\[\]]++\(.*\{\s*$)"
)
_SIGNATURE_LINES = 15
_SMALLEST = 4  # lines of a function that can be called a copy


class Signature(Struct, frozen=True, array_like=True):
    positional: tuple[str, ...]
    named: tuple[str, ...]  # those that can be given only by name
    required: frozenset[str]
    more_positional: bool
    more_named: bool
    is_async: bool


class Definition(Struct, frozen=True, array_like=True):
    name: str
    owner: str  # its class, or ""
    head: Span  # from its name to the end of its parameters
    signature: Signature | None = None
    body: tuple[str, ...] = ()  # a function's tokens, with one name for all of its variables

    @property
    def key(self) -> tuple[str, str]:
        return self.owner, self.name


class Survey(Struct, frozen=True):
    """Definitions on the old side that are `gone` or have other parameters now, and functions that were `added`."""

    gone: tuple[Definition, ...] = ()
    altered: tuple[Definition, ...] = ()
    added: tuple[Definition, ...] = ()


def read_code(path: str, data: bytes) -> Code | None:
    language, grammar = kinds_of(path)[0], grammar_of(path)
    if not (language and grammar):
        return None
    return Code.parse(scripts_of(path, data.decode("utf-8-sig", errors="replace")), language, grammar)


def may_change_definitions(old_text: bytes, new_text: bytes, edits: Sequence[Edit]) -> bool:
    """The cheap look that spares most files from being parsed."""
    old, new = split_lines(old_text), split_lines(new_text)
    for before, after in edits:
        if _HEAD.search(b"".join(old[slice(*before)])):
            return True
        if after.end - after.start >= _SMALLEST and _HEAD.search(b"".join(new[slice(*after)])):
            return True
        for line in reversed(old[max(before.start - _SIGNATURE_LINES, 0) : before.start]):
            if not line.rstrip().endswith(b","):
                if line.rstrip().endswith(b"(") and _HEAD.match(line.rstrip() + b"{"):
                    return True
                break
    return False


def survey(path: str, old: bytes, new: bytes) -> Survey:
    old_code, new_code = read_code(path, old), read_code(path, new)
    if not old_code or not new_code or new_code.root.find(kind="ERROR"):
        return Survey()  # half-typed code seems to have lost its definitions
    before, after = definitions(old_code), definitions(new_code)
    old_keys, new_keys = {each.key for each in before}, {each.key for each in after}
    signatures = {(each.key, each.signature) for each in after}
    return Survey(
        tuple(each for each in before if each.key not in new_keys and not each.name.startswith("__")),
        tuple(e for e in before if e.signature and e.key in new_keys and (e.key, e.signature) not in signatures),
        tuple(each for each in after if each.body and each.key not in old_keys),
    )


def definitions(code: Code) -> list[Definition]:
    """Those that are not inside a function. A constructor counts as a definition of its class's name."""
    return [each for role in ("function", "class", "definition") for each in _definitions(code, role)]


def _definitions(code: Code, role: str) -> Iterator[Definition]:
    for node in code.nodes(role):
        name = node.tree.field("name") or node.tree.field("left")
        if not name or not name.text().replace("$", "_").isidentifier() or any(code.around(node, "function")):
            continue
        owner, start = _owner(code, node), code.node(name).start
        function = node.tree.field("value") or node.tree  # const pay = () => {}
        if code.text(code.node(function)).startswith("require("):
            continue  # an import
        parameters, body = function.field("parameters"), function.field("body")
        if parameters is None:
            yield Definition(name.text(), owner, code.lines(start, start + 1))
            continue
        signature = _signature(
            parameters, "async" in code.flat[node.start : code.node(parameters).start].replace("=", " ").split()
        )
        tokens = _tokens(code.text(code.node(body)), signature) if body else ()
        key = (owner, "") if name.text() in (*_CONSTRUCTORS, owner) else (name.text(), owner)
        yield Definition(*key, code.lines(start, code.node(parameters).end), signature, tokens)


def _owner(code: Code, node: Node) -> str:
    if receiver := node.tree.field("receiver"):
        return "".join(re.findall(r"\w+", receiver.text().partition("[")[0])[-1:])
    for holder in code.around(node, "class"):
        name = holder.tree.field("name") or holder.tree.field("type")
        return name.text().partition("<")[0] if name and holder.tree.kind() != "mod_item" else ""
    return ""


def _signature(parameters: "SgNode", is_async: bool) -> Signature:
    positional: list[str] = []
    named: list[str] = []
    required: set[str] = set()
    more_positional, more_named, names = False, False, positional
    for at, parameter in enumerate(each for each in parameters.named_children() if "comment" not in each.kind()):
        text, kind = parameter.text(), parameter.kind()
        if text == "/" or (at == 0 and re.match(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b", text)):
            continue
        if text.startswith("**"):
            more_named = True
        elif re.match(r"\*(?:$|\w)", text) and kind != "parameter_declaration":
            more_positional, names = text != "*", named
        elif text.startswith("...") or kind in ("spread_parameter", "variadic_parameter_declaration"):
            more_positional = True
        else:
            own = [each.text() for each in parameter.field_children("name")] or re.findall(r"\w+", text)[:1] or [text]
            names += own
            if not (parameter.field("value") or kind in ("optional_parameter", "assignment_pattern")):
                required.update(own)
    return Signature(tuple(positional), tuple(named), frozenset(required), more_positional, more_named, is_async)


def _tokens(body: str, signature: Signature) -> tuple[str, ...]:
    body = _DOCSTRING.sub("", body)
    variables = {*signature.positional, *signature.named, *_LOCALS.findall(body)}
    return tuple("_" if token in variables else token for token in _TOKENS.findall(body))
