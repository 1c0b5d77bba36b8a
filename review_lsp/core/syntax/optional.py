"""Which commas, semicolons and brackets are only layout."""

from typing import TYPE_CHECKING

from review_lsp.core.syntax.grammars import COMMENTS, Grammar, kinds

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CLOSERS = kinds(") ] } >")
# The grammars are more lenient about these than the languages are.
_NEED_BRACKETS = kinds(
    "named_expression yield list_splat await composite_literal struct_expression sequence_expression"
)
_PYTHON_BRACKETS = kinds("import_from_statement future_import_statement with_clause")
PYTHON_TUPLES = kinds("tuple tuple_pattern expression_list pattern_list")


def is_transparent(node: "SgNode", kind: str, parent: str, grammar: Grammar) -> bool:
    """Whether the node only adds optional brackets, or a leading bar, to its one child."""
    if kind == "parenthesized_expression" and parent in grammar.loose:
        return _is_free(node, parent)
    if kind == "formal_parameters" and parent == "arrow_function":
        return node.text()[1:-1].strip().isidentifier()
    if kind == "union_type":
        return node.text().startswith("|") and len(node.children()) == 2
    return kind == "required_parameter" and node.text().isidentifier()


def _is_free(node: "SgNode", parent: str) -> bool:
    if any(child.kind() in _NEED_BRACKETS for child in node.children()):
        return False
    outer = node.parent()
    if parent == "binary_expression" and outer:  # JavaScript refuses to mix these operators with others
        return "??" not in outer.text() and "**" not in outer.text()
    return True


def optional_children(node: "SgNode", kind: str, children: list[str], grammar: Grammar, language: str) -> set[int]:
    """The positions, among the kinds of a node's children, of those that could be left out."""
    found = set()
    if kind in grammar.separators:
        separators = (";", ",") if kind in ("interface_body", "object_type") else (";",)
        found = {at for at, child in enumerate(children) if child in separators}
    if kind == "token_tree" and (macro := node.parent()) and macro.text().startswith("vec!["):
        kind = "array_expression"  # other macros may tell a last comma from none
    if kind in grammar.lists or kind in grammar.tuples:
        code = [at for at, child in enumerate(children) if child not in COMMENTS]
        if children[code[-1]] in _CLOSERS:
            code.pop()
        # After another comma or the opening bracket, it leaves a hole.
        follows_item = len(code) > 1 and children[code[-2]] not in (",", "[", "(", "{")
        if follows_item and children[code[-1]] == "," and (kind in grammar.lists or children.count(",") > 1):
            found.add(code[-1])
        if language == "python" and (kind in _PYTHON_BRACKETS or (kind in PYTHON_TUPLES and "," in children)):
            found |= {at for at, child in enumerate(children) if child in ("(", ")")}
    return found
