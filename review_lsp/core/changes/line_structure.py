"""What a file's line breaks and indentation mean: which lines are in a string, continue a statement or open a block."""

import re
from functools import cache, cached_property
from typing import Literal

from review_lsp.core.lexing import COMMENT_OPENERS, DELIMITERS, extension_of, language_of, literal_pattern
from review_lsp.core.text import BOM

# Where a line break lies. `brackets` are those in which a statement goes on, so not the braces of a block.
Context = Literal["code", "brackets", "string", "comment"]

MARKDOWN = {"md", "mdx", "markdown"}
_PROSE = {*MARKDOWN, "rst", "adoc"}
_WITH_BRACES = {"js", "go", "rust", "java", "c"}
_COMMENTS = tuple(opener.encode() for opener in COMMENT_OPENERS)

# Strings of several lines that `literal_pattern` does not know. One that is never closed runs to the end of the file.
_HEREDOC = r"""<<[-~]?['"]?(?P<tag>[A-Z_]\w*+).*?(?:^[ \t]*(?P=tag)\b|\Z)"""
_RAW_STRING = r'R"(?P<mark>\w{0,16})\(.*?(?:\)(?P=mark)"|\Z)|@\$?"[^"]*+"|""".*?(?:"""|\Z)'
_LONG_STRINGS = {
    "ruby": _HEREDOC + r"""|"(?:[^"\\]++|\\.)*+\"""",
    "shell": _HEREDOC + r"""|"(?:[^"\\]++|\\.)*+"|'[^']*+'""",
    "c": f"{_RAW_STRING}|{_HEREDOC.replace('<<', '<<<')}",
    "rust": r"'[^\\\n]'",  # not long, but it may hold a bracket
    "config": r'""".*?(?:"""|\Z)|' + r"'''.*?(?:'''|\Z)",
    "prose": r"^[ \t]*(?P<fence>```+|~~~+).*?(?:^[ \t]*(?P=fence)|\Z)|\A---\r?\n.*?^---",
}
_ENDS_UNFINISHED = re.compile(rb"(?:[,=|&?.]|=>|\s[-+*/%:<>])\Z")
_STARTS_UNFINISHED = re.compile(rb"\.(?!\.)|[?:]\s|&&|\|\|")


class LineStructure:
    """Lines count from zero. Nothing is read until it is asked for."""

    def __init__(self, path: str, text: bytes) -> None:
        self._text = text
        self.language = "prose" if extension_of(path) in _PROSE else language_of(path)

    @cached_property
    def lines(self) -> list[bytes]:
        return self._text.removeprefix(BOM).split(b"\n")

    def indent(self, line: int) -> bytes:
        text = self.lines[line]
        return text[: len(text) - len(text.lstrip(b" \t"))]

    def in_string(self, line: int) -> bool:
        """Whether the line starts inside a string, or inside a block of code in prose."""
        return self._starts[line] == "string"

    def continues(self, line: int) -> bool:
        """Whether the line goes on with a statement or a comment, so that its indentation means nothing."""
        if self._starts[line] in ("brackets", "comment"):
            return True
        if self._starts[line] == "string" or self.language not in _WITH_BRACES or line == 0:
            return False
        return bool(
            _ENDS_UNFINISHED.search(self.lines[line - 1].rstrip()[-2:])
            or _STARTS_UNFINISHED.match(self.lines[line].lstrip())
        )

    def is_wrapped(self, line: int) -> bool:
        """Whether the line could be joined to the one above without changing the meaning."""
        above, text = self.lines[line - 1].strip(), self.lines[line].strip()
        if self.in_string(line) or line - 1 in self._scanned[1]:
            return False
        if self.language == "prose":
            is_code = len(self.indent(line).expandtabs(4)) >= 4
            return text[:1].isalpha() and not (is_code or above.startswith((b"#", b"|")))
        if self.language in _WITH_BRACES and (above.endswith(b"{") or text.startswith(b"}")):
            return True
        return self.continues(line)

    def parent(self, line: int) -> int | None:
        """The line that opens the block in which this line stands, going by indentation."""
        return self._parents[line]

    def is_statement(self, line: int) -> bool:
        text = self.lines[line].strip()
        return bool(text) and self._starts[line] == "code" and not text.startswith(_COMMENTS)

    @cached_property
    def _parents(self) -> list[int | None]:
        parents: list[int | None] = []
        blocks: list[tuple[int, int]] = []  # the width of each opening line's indentation, and the line
        for line in range(len(self.lines)):
            width = len(self.indent(line).expandtabs())
            depth = len(blocks)
            while depth and blocks[depth - 1][0] >= width:
                depth -= 1
            parents.append(blocks[depth - 1][1] if depth else None)
            if self.is_statement(line):
                blocks[depth:] = [(width, line)]
        return parents

    @property
    def _starts(self) -> list[Context]:
        return self._scanned[0]

    @cached_property
    def _scanned(self) -> tuple[list[Context], set[int]]:
        """The context in which each line starts, and the lines that end with a comment."""
        starts: list[Context] = ["code"]
        commented = set()
        contexts: list[Context] = ["code"]  # one more for each open bracket
        brace: Context = "brackets" if self.language == "python" else "code"
        for found in _scanner(self.language).finditer(self._text + b"\n"):
            text = found[0]
            if text == b"\n":
                starts.append(contexts[-1])
            elif text in (b"(", b"[", b"{"):
                contexts.append(brace if text == b"{" else "brackets")
            elif text in (b")", b"]", b"}"):
                if len(contexts) > 1:
                    contexts.pop()
            elif b"\n" in text:
                inside: Context = "comment" if text.startswith(b"/*") else "string"
                starts.extend([inside] * text.count(b"\n"))
                if text.endswith(b"\n"):  # a line comment, or a string that is not closed
                    starts[-1] = contexts[-1]
                    commented.add(len(starts) - 2)
        return starts, commented


@cache
def _scanner(language: str) -> re.Pattern[bytes]:
    choices = [r"\n"]
    if language in _LONG_STRINGS:
        choices.append(_LONG_STRINGS[language])
    if language in DELIMITERS:
        choices += [literal_pattern(language), r'/\*.*|""".*|`.*' if language in _WITH_BRACES else r'""".*']
    if language in ("python", "ruby", *_WITH_BRACES):  # elsewhere, as in a shell, a line break in brackets may matter
        choices.append(r"[][(){}]")
    return re.compile("|".join(choices).encode(), re.DOTALL | re.MULTILINE)
