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
_OPERATIONS = kinds("""
    binary_expression binary_operator boolean_operator not_operator comparison_operator conditional_expression if_clause
    for_in_clause
""")
_NO_OPERANDS = kinds("""
    lambda arrow_function conditional_expression assignment_expression augmented_assignment_expression as_expression
    satisfies_expression
""")
# JavaScript refuses to mix these with others, and Python's grammar has the precedence of ^ wrong.
_STRICT_OPERATORS = {"binary_expression": ("??", "**"), "binary_operator": ("^",)}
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
    """False where the grammar would give the same tree without the brackets, but the language would not."""
    inside = {child.kind() for child in node.children()}
    outer = node.parent() if parent in _STRICT_OPERATORS else None
    if inside & _NEED_BRACKETS or (outer and any(operator in outer.text() for operator in _STRICT_OPERATORS[parent])):
        return False
    if parent in _OPERATIONS and inside & _NO_OPERANDS:
        return False
    if parent == "binary_expression" and "<" in node.text() and not any(kind.startswith("jsx") for kind in inside):
        return False  # it could start type arguments
    return not (parent in ("arrow_function", *_OPERATIONS) and node.text()[1:].lstrip().startswith("{"))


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
        if kind in _PYTHON_BRACKETS and "(" not in children:
            return found
        if follows_item and children[code[-1]] == "," and (kind in grammar.lists or children.count(",") > 1):
            found.add(code[-1])
        if language == "python" and (kind in _PYTHON_BRACKETS or (kind in PYTHON_TUPLES and "," in children)):
            found |= {at for at, child in enumerate(children) if child in ("(", ")")}
    return found
