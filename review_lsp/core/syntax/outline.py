"""The definitions in a file, and the statements between them."""

import re
from typing import TYPE_CHECKING, Literal
from zlib import crc32

from msgspec import Struct

from review_lsp.core.syntax.grammars import (
    ATTRIBUTES,
    CLASSES,
    COMMENTS,
    DEFINITIONS,
    IMPORTS,
    NAMESPACES,
    VARIABLES,
    WRAPPERS,
)
from review_lsp.core.syntax.parser import parse

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Role = Literal["definition", "class", "namespace", "variable", "import", "statement"]

_SECTIONS = ("public", "protected", "private", "module_function")
_TEST = re.compile(r"""(describe|it|test)\(\s*(["'`])(.+?)\2,\s*(?:async\b|function\b|\()""")  # in JavaScript
_FUNCTION_VALUES = ("arrow_function", "function_expression")


class Member(Struct, frozen=True, array_like=True):
    """Whole lines of a file, a class or a namespace, with the comments and attributes just above them."""

    role: Role
    name: str  # for a statement or an import, a digest of its words
    start: int  # offsets in characters
    end: int
    head: int = 0  # where its own first line starts, below those comments
    section: str = ""  # the `private` or the like that it stands under
    members: tuple["Member", ...] = ()


def outline(text: str, language: str) -> tuple[Member, ...] | None:
    """None if the text does not parse."""
    root = parse(text, language)
    return None if root is None or root.find(kind="ERROR") else _members(root, text, 0)


def _members(body: "SgNode", text: str, depth: int) -> tuple[Member, ...]:
    members: list[Member] = []
    above: int | None = None  # where the comments and attributes before the next member start
    has_attribute = False
    section, done = "", 0
    for node in body.named_children():
        kind, extent = node.kind(), node.range()
        start = text.rfind("\n", 0, extent.start.index) + 1
        end = text.find("\n", extent.end.index - 1) + 1 or len(text)
        if start < done and above is None:  # on the last line of the member before
            if members and (kind not in COMMENTS or end > done):
                members[-1] = Member("statement", members[-1].name, members[-1].start, end)
            done = end
            continue
        if above is not None and start > done and not has_attribute:
            members.append(Member("statement", _digest(text[above:done]), above, done))
            above = None
        done = end
        if kind in COMMENTS or kind in ATTRIBUTES:
            above = start if above is None else above
            has_attribute = has_attribute or kind in ATTRIBUTES
            continue
        if node.text() in _SECTIONS:
            section = node.text()
        role, name, inner = _describe(node)
        is_alone = not text[start : extent.start.index].strip() or (above == start and has_attribute)
        rest = text[extent.end.index : end].strip(" \t\r\n;")
        if not is_alone or (rest and not rest.startswith(("#", "//", "/*"))):
            role = "statement"
        inside = _members(inner, text, depth + 1) if inner and depth < 8 else ()
        members.append(Member(role, name, start if above is None else above, end, start, section, inside))
        above, has_attribute = None, False
    if above is not None:
        members.append(Member("statement", _digest(text[above:done]), above, done))
    return tuple(members)


def _describe(node: "SgNode") -> tuple[Role, str, "SgNode | None"]:
    """Its role, its name, and the body that holds its own members."""
    inner = node
    while inner.kind() in WRAPPERS and (children := inner.named_children()):
        inner = children[-1]
    kind = inner.kind()
    if kind == "mod_item" and not inner.field("body"):
        return "import", _digest(node.text()), None
    if kind in CLASSES or kind in NAMESPACES:
        return "class" if kind in CLASSES else "namespace", _name(inner), inner.field("body")
    if kind == "call_expression" and (test := _TEST.match(inner.text())):
        body = inner.find(kind="statement_block") if test[1] == "describe" else None
        return "namespace" if body else "definition", test[3], body
    if kind in DEFINITIONS:
        return "definition", _name(inner), None
    if kind in VARIABLES:
        parts = inner.named_children()
        value = parts[0].field("value") if len(parts) == 1 else None
        return "definition" if value and value.kind() in _FUNCTION_VALUES else "variable", _name(inner), None
    return "import" if kind in IMPORTS else "statement", _digest(node.text()), None


def _name(node: "SgNode") -> str:
    if node.kind() == "impl_item":
        return " for ".join(part.text() for part in (node.field("trait"), node.field("type")) if part)
    if name := node.field("name") or node.field("left"):
        receiver = node.field("receiver")
        owner = re.findall(r"\w+", receiver.text().partition("[")[0])[-1:] if receiver else []
        return ".".join([*owner, name.text()])
    inner = node.field("declarator") or next(iter(node.named_children()), None)
    return _name(inner) if inner and node.kind() != "qualified_identifier" else node.text()


def _digest(text: str) -> str:
    return str(crc32(" ".join(re.findall(r"\w+", text[:400])).encode()))
