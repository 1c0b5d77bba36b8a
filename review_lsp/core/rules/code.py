"""A syntax tree whose nodes can be read without their layout, so that wrapping a call changes nothing."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from review_lsp.core import lexing
from review_lsp.core.rules.excerpts import comments_of, literal_regex, literal_starts
from review_lsp.core.rules.library import syntax
from review_lsp.core.syntax import parser
from review_lsp.core.text import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ANCESTORS = 40  # that are looked at
_MORE_GRAMMARS = {
    "kt": "kotlin",
    "kts": "kotlin",
    "groovy": "java",
    "gradle": "java",
    "vue": "typescript",
    "svelte": "typescript",
    **{name: name for name in ("scala", "swift", "php", "dart")},
}
_MARKUP = re.compile(r"(?s)(?:\A(?=.*?<script)|</script>).*?(?:<script[^>]*>|\Z)")


@lru_cache(maxsize=10_000)  # asked for every changed file, after each edit
def grammar_of(path: str) -> str:
    """ "" if the rules cannot parse such a file."""
    grammar = parser.language_of(path) or _MORE_GRAMMARS.get(lexing.extension_of(path), "")
    return grammar if lexing.language_of(path) else ""


def scripts_of(path: str, text: str) -> str:
    """In a component of Vue or Svelte, blank what is around the scripts."""
    if lexing.extension_of(path) not in ("vue", "svelte"):
        return text
    return _MARKUP.sub(lambda markup: "\n" * markup[0].count("\n"), text)


class Node(NamedTuple):
    tree: "SgNode"
    start: int  # offsets in the flat text
    end: int


class Code:
    """`flat` is the text without comments, semicolons, optional commas, and blanks other than one between words."""

    def __init__(self, root: "SgNode", text: str, language: str, grammar: str) -> None:
        self.root = root
        self._roles = syntax().roles["typescript" if grammar == "tsx" else grammar]
        self._found: dict[str, list[Node]] = {}
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._starts: list[int] = []  # of each token, in the text
        self._flat_starts: list[int] = []
        self._tokens: list[str] = []
        self._comments: list[int] = []
        self._strings: set[int] = set()  # which tokens are strings
        comment_openers = comments_of(language)
        parts: list[str] = []
        size, end, last = 0, 0, " "
        for found in _tokenizer(language).finditer(text):
            token, start = found[0], found.start()
            if found["literal"]:
                if token.startswith(comment_openers):
                    self._comments.append(size)
                    continue
                self._strings.add(len(self._tokens))
            elif last == "," and token[0] in ")]}":
                parts.pop()
                self._tokens[-1], size = "", size - 1
            elif start > end and _is_word(last) and _is_word(token[0]):
                parts.append(" ")
                size += 1
            self._starts.append(start)
            self._flat_starts.append(size)
            self._tokens.append(token)
            parts.append(token)
            size, end, last = size + len(token), found.end(), token[-1]
        self.flat = "".join(parts)

    @classmethod
    def parse(cls, text: str, language: str, grammar: str) -> "Code | None":
        """None if the text is huge or minified."""
        root = parser.parse(text + "\n", grammar)
        return cls(root, text + "\n", language, grammar) if root else None

    def nodes(self, role: str) -> list[Node]:
        """What could not be parsed may hold anything, so it has every role."""
        if role not in self._found:
            if role == "file":
                self._found[role] = [Node(self.root, 0, len(self.flat))]
            else:
                kinds = ", ".join((*self._roles.get(role, "").split(), "ERROR"))
                self._found[role] = [self.node(tree) for tree in self.root.find_all(kind=kinds)]
        return self._found[role]

    def around(self, node: Node, role: str) -> Iterator[Node]:
        """The nodes of this role that hold `node`, nearest first. A branch counts only within the same function."""
        kinds, functions = self._roles.get(role, "").split(), self._roles["function"].split()
        tree = node.tree.parent()
        for _depth in range(_ANCESTORS):
            if tree is None or (role == "branch" and tree.kind() in functions):
                return
            if tree.kind() in kinds:
                yield self.node(tree)
            tree = tree.parent()

    def node(self, tree: "SgNode") -> Node:
        extent = tree.range()
        return Node(tree, self._flat_offset(extent.start.index, 1), self._flat_offset(extent.end.index, 0))

    def text(self, node: Node) -> str:
        return self.flat[node.start : node.end]

    def _flat_offset(self, offset: int, ahead: int) -> int:
        """Between tokens, the end of the one before or, with `ahead`, the start of the next."""
        at = bisect_right(self._starts, offset + ahead - 1) - 1
        if at < 0:
            return 0
        if ahead and offset - self._starts[at] >= len(self._tokens[at]) and at + 1 < len(self._tokens):
            return self._flat_starts[at + 1]
        return self._flat_starts[at] + min(offset - self._starts[at], len(self._tokens[at]))

    def lines(self, start: int, end: int) -> Span:
        """Those that hold this part of the flat text."""
        return Span(self._line(start), self._line(max(end - 1, start)) + 1)

    def _line(self, offset: int) -> int:
        at = bisect_right(self._flat_starts, offset) - 1
        return bisect_right(self._line_starts, self._starts[at] + offset - self._flat_starts[at]) - 1

    def is_quoted(self, offset: int, node: Node) -> bool:
        """A node within a string is code that is spliced into it."""
        at = bisect_right(self._flat_starts, offset) - 1
        return at in self._strings and node.start <= self._flat_starts[at] < offset

    def has_comment(self, start: int, end: int) -> bool:
        return bisect_left(self._comments, end) > bisect_right(self._comments, start)


def _is_word(character: str) -> bool:
    return character.isalnum() or character in "_$"


@cache
def _tokenizer(language: str) -> re.Pattern[str]:
    starts = literal_starts(language)
    return re.compile(rf"[^\s;,{starts}]+|(?P<literal>{literal_regex(language)})|[^\s;]", re.DOTALL)
