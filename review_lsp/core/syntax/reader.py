"""Reading a syntax tree into statements of tokens."""

import re
from typing import TYPE_CHECKING

from review_lsp.core.syntax.grammars import BLOCKS, COMMENTS, GRAMMARS, IMPORTS, STATEMENTS, VERBATIM, kinds
from review_lsp.core.syntax.optional import PYTHON_TUPLES, is_transparent, optional_children
from review_lsp.core.syntax.parser import parse
from review_lsp.core.syntax.tokens import IN_COMMENT, IN_STRING, NAME, WORDS, Statement

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_F_STRING_WORDS = re.compile(r"\{\{|\}\}|" + WORDS.pattern, re.S)
_COMMENT_WORDS = re.compile(r"\w+|[ \t]*\r?\n[ \t]*|[ \t]+|.")
_JSX_WORDS = re.compile(r"\w+|[ \t\r\n]+|.")
_QUOTE = re.compile(r"""([a-zA-Z]*)('''|\"\"\"|'|")""")
_LAYOUT = re.compile(r"(?:[ \t\r\n\f]|\\\r?\n)*")
_DIRECTIVE = re.compile(
    r"noqa|nosec|nolint|nosonar|pragma|type: ?ignore|lint\b|pyright:|mypy:|fmt:|-ignore|-disable|:disable|ignore next"
    r"|@ts-|go:|\+build|//line |//export |#cgo|#include|coding[:=]|frozen_string|^#!|__PURE__",
    re.I,
)
_ENDS_GO_STATEMENT = re.compile(r"""[\w)\]}"'`]$|\+\+$|--$""")
_NO_BREAK_AFTER = kinds("return throw yield async break continue")  # in JavaScript
_NO_SPACE = re.compile(r"\S+")
_REPETITIONS = kinds("token_repetition token_repetition_pattern")
_BLOCK_ENDS = kinds("} ) end")
_PREPROCESSED = kinds("c cpp csharp")
_CGO = re.compile(r'\s*import "C"')  # the comment before it is C
_JAVASCRIPT = kinds("javascript typescript tsx")
_QUOTES_ITS_ARGUMENT = re.compile(r"#\s*define\s+(\w+)\((?:.*\\\r?\n)*.*#")
_MACRO_NAME = re.compile(r"[A-Z_][A-Z\d_]*")
_SPECIAL = COMMENTS | VERBATIM | kinds("concatenated_string jsx_element call_expression macro_invocation")


def read_code(text: str, language: str) -> list[Statement] | None:
    """None if the text does not parse."""
    root = parse(text, language)
    if root is None or root.find(kind="ERROR"):
        return None
    try:
        return _Reader(text, language).read(root)
    except (SyntaxError, RecursionError):
        return None


class _Reader:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language, self.grammar = text, language, GRAMMARS[language]
        self.statements: list[Statement] = []
        self.current = Statement(0, 0)
        self.done = 0  # the end of the last leaf
        self.previous = ""  # the last leaf that is no comment
        self.shape = ""
        self.starts_statement = True
        self.in_import = self.in_directive = self.in_macro = False
        self.annotation: tuple[int, int] | None = None  # the extent of the one that is being read
        self.depth = -1
        self.brackets = 0
        self.indents: dict[int, str] = {0: ""}
        self.directives: list[tuple[Statement, int, int, int]] = []
        self.quoting_macros = {"stringify"} if language == "rust" else set()
        if language in ("c", "cpp"):
            self.quoting_macros = set(_QUOTES_ITS_ARGUMENT.findall(text))

    def read(self, root: "SgNode") -> list[Statement]:
        children = root.children()
        if self.language == "go" and any(child.kind() == "expression_statement" for child in children):
            raise SyntaxError  # such as an import's path without `import (`
        if children:
            self.branch(root, root.kind(), children, "")
        if not _LAYOUT.fullmatch(self.text, self.done):
            raise SyntaxError
        self.pin_directives()
        return self.statements

    def visit(self, node: "SgNode", kind: str, parent: str) -> None:
        if kind in _SPECIAL and node.is_named() and self.special(node, kind, parent):
            return
        if children := node.children():
            self.branch(node, kind, children, parent)
        else:
            self.leaf(node, kind)

    def branch(self, node: "SgNode", kind: str, children: list["SgNode"], parent: str) -> None:
        names = [child.kind() for child in children]
        # Python's grammar reads an annotation in brackets as an expression, with other kinds of node.
        is_annotation = kind == "type" and self.language == "python" and not self.annotation
        is_shapeless = self.annotation is not None
        if is_annotation:
            self.annotation = _extent(node)
        transparent = is_transparent(node, kind, parent, self.grammar)
        if is_shapeless:  # so only brackets around all of it are known to be optional
            transparent = transparent and _extent(node) == self.annotation
        optional = optional_children(node, kind, names, self.grammar, self.language)
        if is_shapeless:
            optional = {at for at in optional if names[at] == ","}
        if transparent:
            optional = {at for at, name in enumerate(names) if name in ("(", ")", "|")}
        elif not is_shapeless:
            self.shape += "(tuple" if kind in PYTHON_TUPLES and self.language == "python" else "(" + kind
        is_block = kind in BLOCKS
        if is_block:
            self.depth += 1
            if self.depth:
                self.indents.pop(self.depth, None)
        was_import, was_macro = self.in_import, self.in_macro
        self.in_import = was_import or kind in IMPORTS or (kind == "export_statement" and "from" in names)
        for at, (child, name) in enumerate(zip(children, names, strict=True)):
            if at in optional:
                self.leaf(child, name, optional=True)
                continue
            is_member = (is_block or kind == "statement_list") and (name in _BLOCK_ENDS or child.is_named())
            if is_member or name in STATEMENTS or name.endswith("_statement"):
                self.starts_statement = True
            if at == len(children) - 1 and kind in _REPETITIONS:
                self.separator(child)
            self.visit(child, name, parent if transparent else kind)
            if at == 0 and kind == "call_expression" and self.language in ("c", "cpp"):
                self.in_macro = was_macro or bool(_MACRO_NAME.fullmatch(child.text()))
        self.in_import, self.in_macro = was_import, was_macro
        if is_block:
            self.depth -= 1
            self.starts_statement = self.starts_statement or names[-1] not in _BLOCK_ENDS
        if not transparent and not is_shapeless:
            self.shape += ")"
        if is_annotation:
            self.annotation = None

    def leaf(self, node: "SgNode", kind: str, *, optional: bool = False) -> None:
        start, end = _extent(node)
        if start == end:
            raise SyntaxError  # the parser made up what was missing
        word = self.text[start:end]
        if kind == "line_continuation" or not word.strip(" \t\r\n"):
            return
        self.advance(start, end)
        self.previous = word
        if kind in ("(", "[", "{"):
            self.brackets += 1
        elif kind in (")", "]", "}"):
            self.brackets -= 1
        if kind == "metavariable":  # as inside another macro's call
            self.add("$", start, start + 1)
            word, start = word[1:], start + 1
        if not optional:
            if kind.endswith("identifier"):
                self.shape += NAME
            self.add(word, start, end)

    def separator(self, operator: "SgNode") -> None:
        """The comma in a Rust macro's `$(…),*` has no node."""
        if found := _NO_SPACE.search(self.text, self.done, _extent(operator)[0]):
            self.advance(*found.span())
            self.add(found[0], *found.span())

    def advance(self, start: int, end: int) -> None:
        """Pass the layout before a piece of code."""
        gap = self.text[self.done : start]
        if gap and gap != " " and not _LAYOUT.fullmatch(gap):
            raise SyntaxError  # the grammar hides text from us
        if gap and self.in_macro:  # one from another file may quote its arguments, spaces included
            self.shape += " "
        if self.language in _PREPROCESSED:
            self.preprocess(gap, self.text.startswith("#", start))
        elif "\n" in gap or not self.previous:
            self.line_break(gap)
        if self.starts_statement:
            self.starts_statement = False
            self.begin(start)
        self.done = self.current.end = end

    def preprocess(self, gap: str, is_directive: bool) -> None:
        """A directive of the preprocessor starts and ends with its line."""
        if not self.previous or "\n" in re.sub(r"\\\r?\n", "", gap):
            if is_directive or self.in_directive:
                self.shape += "\n"
            self.in_directive = is_directive

    def begin(self, start: int) -> None:
        self.current = Statement(start, start, self.depth, self.in_import)
        self.statements.append(self.current)

    def line_break(self, gap: str) -> None:
        """The grammars allow breaks and indentation that the languages refuse, or read differently."""
        if self.language == "python":
            if not self.brackets and not ("\\" in gap and gap.count("\n") == 1):
                indent = gap.rpartition("\n")[2].rpartition("\f")[2]
                outer = self.indents.get(self.depth - 1)
                is_deeper = outer is None or (indent.startswith(outer) and indent != outer)
                if not self.starts_statement or indent != self.indents.setdefault(self.depth, indent) or not is_deeper:
                    raise SyntaxError
        elif not self.starts_statement and (
            _ENDS_GO_STATEMENT.search(self.previous)
            if self.language == "go"
            else self.language in _JAVASCRIPT and self.previous in _NO_BREAK_AFTER
        ):
            self.shape += "\n"

    def add(self, token: str, start: int, end: int) -> None:
        statement = self.current
        statement.tokens.append(token)
        statement.starts.append(start)
        statement.ends.append(end)
        statement.shapes.append(self.shape)
        self.shape = ""

    def add_words(self, start: int, end: int, spellings: dict[str, str], pattern: re.Pattern[str] = WORDS) -> None:
        for word in pattern.finditer(self.text, start, end):
            self.shape += IN_STRING
            self.add(spellings.get(word[0], word[0]), *word.span())

    def special(self, node: "SgNode", kind: str, parent: str) -> bool:
        """Read a node whose children do not tell all. False if it turns out to be an ordinary one."""
        if kind in COMMENTS:
            self.comment(*_extent(node))
        elif kind == "jsx_element":
            self.jsx(node)
        elif kind in ("call_expression", "macro_invocation"):
            callee = node.child(0) if self.quoting_macros else None
            if not callee or callee.text() not in self.quoting_macros:
                return False
            self.verbatim(node, kind)
        elif kind == "concatenated_string":
            parts = node.children()
            if self.language != "python" or any(part.kind() != "string" for part in parts):
                return False
            if len({"r" in _prefix(part) for part in parts}) > 1:
                return False
            self.string(parts, parent)
        elif kind == "string" and self.has_free_quotes(node):
            self.string([node], parent)
        else:
            self.verbatim(node, kind)
        return True

    def has_free_quotes(self, string: "SgNode") -> bool:
        if self.language == "ruby":
            return bool(re.fullmatch(r"""(['"])[^\\#'"]*\1""", string.text()))
        return self.language == "python" or self.language in _JAVASCRIPT

    def verbatim(self, node: "SgNode", kind: str) -> None:
        start, end = _extent(node)
        if kind == "preproc_arg":
            end = start + len(self.text[start:end].rstrip(" \t\r"))
        end = min(end, len(self.text))
        self.advance(start, start)
        self.shape += "(" + kind
        self.contents(node, start, end, {"\r\n": "\n", "\\\r\n": "\\\n"}, WORDS)
        self.shape += ")"
        self.done = self.current.end = end
        self.previous = '"'

    def string(self, parts: list["SgNode"], parent: str) -> None:
        """One string, whichever its quotes, and into however many adjacent parts it is cut."""
        letters = "".join(sorted({letter for part in parts for letter in _prefix(part)}))
        for part in parts:
            start, end = _extent(part)
            quote = _QUOTE.match(self.text, start, end)
            if not quote:
                raise SyntaxError
            self.advance(start, quote.end())
            self.previous = '"'
            if part is parts[0]:
                self.shape += "(string"
                self.add(letters + "“", start, quote.end())
            spellings = {"\r\n": "\n", "\\\r\n": "\\\n"}
            if "r" not in letters and parent != "jsx_attribute":
                spellings |= {"\\'": "'", '\\"': '"'}
            pattern = WORDS
            if {"f", "t"} & set(quote[1].lower()):
                spellings |= {"{{": "{", "}}": "}"}
                pattern = _F_STRING_WORDS
            seam = len(self.current.tokens)
            self.contents(part, quote.end(), end - len(quote[2]), spellings, pattern)
            self.join_words(seam)
            if part is parts[-1]:
                self.add("”", end - len(quote[2]), end)
            self.done = self.current.end = end
        self.shape += ")"
        self.previous = '"'

    def join_words(self, seam: int) -> None:
        """A word that two parts of a string share is one token."""
        statement = self.current
        halves = statement.tokens[seam - 1 : seam + 1]
        in_string = len(halves) == 2 and not statement.is_code(seam - 1) and statement.shapes[seam] == IN_STRING
        if in_string and re.fullmatch(r"\w+|[ \t]+", "".join(halves)):
            statement.tokens[seam - 1 : seam + 1] = ["".join(halves)]
            del statement.starts[seam], statement.ends[seam - 1], statement.shapes[seam]

    def contents(self, node: "SgNode", start: int, end: int, spellings: dict[str, str], words: re.Pattern[str]) -> None:
        """The inside of a string, and the code in its holes."""
        for child in node.children() if "{" in self.text[start:end] else ():
            kind = child.kind()
            is_python_hole = kind == "interpolation" and self.language == "python"
            # With "=", Python prints the expression as it is written.
            if is_python_hole and any(part.kind() == "=" for part in child.children()):
                hole_start, hole_end = _extent(child)
                self.add_words(start, hole_start, spellings, words)
                self.shape += "(interpolation)"
                self.add_words(hole_start, hole_end, {})
                start = hole_end
            elif is_python_hole or kind == "template_substitution":
                hole_start, hole_end = _extent(child)
                self.add_words(start, hole_start, spellings, words)
                self.done = hole_start
                self.visit(child, kind, "string")
                start = hole_end
        self.add_words(start, end, spellings, words)

    def jsx(self, node: "SgNode") -> None:
        """In JSX text, a line break is a space between words, and nothing beside a tag."""
        self.shape += "(jsx_element"
        for at, child in enumerate(node.children()):
            kind = child.kind()
            if kind in ("jsx_text", "html_character_reference"):
                continue
            start, end = self.done, child.range().start.index
            for word in _JSX_WORDS.finditer(self.text, start, end) if at else ():
                if "\n" not in word[0]:
                    self.add(word[0], *word.span())
                elif word.start() > start and word.end() < end:
                    self.add(" ", *word.span())
            if at:
                self.done = end
            self.visit(child, kind, "jsx_element")
        self.shape += ")"

    def comment(self, start: int, end: int) -> None:
        """Where the grammar hangs a comment depends on the layout, so comments stay out of the shapes."""
        if not _LAYOUT.fullmatch(self.text, self.done, start):
            raise SyntaxError
        end = start + len(self.text[start:end].rstrip(" \t\r\n"))
        alone = not self.statements or "\n" in self.text[self.done : start]
        if alone and self.starts_statement:
            self.begin(start)
        shape = self.shape
        first = len(self.current.tokens)
        for word in _COMMENT_WORDS.finditer(self.text, start, end):
            self.shape = IN_COMMENT if word.start() > start else "(comment" + IN_COMMENT
            self.add("\n" if "\n" in word[0] else word[0], *word.span())
        self.shape = shape
        self.done = self.current.end = end
        if _DIRECTIVE.search(self.text[start:end]) or _CGO.match(self.text, end):
            self.directives.append((self.current, first, start, end))

    def pin_directives(self) -> None:
        """A directive applies to a line, so what stands on that line is part of its meaning."""
        for statement, first, start, end in self.directives:
            line_start = self.text.rfind("\n", 0, start) + 1
            before = self.text[line_start:start]
            if self.text.startswith("#!", start) or "coding" in self.text[start:end]:
                reach = min(self.text.count("\n", 0, start), 2)  # these work only at the top
            elif not before.strip(" \t{"):
                reach = len(re.findall(r"\w+", " ".join(self.text[end : end + 1000].split("\n", 2)[:2])))
            else:
                reach = len(re.findall(r"\w+", before))
            statement.shapes[first] += f"{reach}{IN_COMMENT}"


def _extent(node: "SgNode") -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index


def _prefix(string: "SgNode") -> str:
    quote = _QUOTE.match(string.text())
    return quote[1].lower() if quote else ""
