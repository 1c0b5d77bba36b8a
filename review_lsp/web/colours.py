"""A line of code as HTML: its syntax in colour, its changed words marked, and nothing in it hidden."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from itertools import pairwise

from markupsafe import Markup
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_for_filename
from pygments.util import ClassNotFound

# Past these a file is shown in one colour, because lexers are slow.
LARGEST_FILE = 300_000
LONGEST_LINE = 2_000

Stretch = tuple[int, int]  # columns of a line
Colours = Sequence[tuple[int, str]]  # the columns at which a CSS class begins

_CLASSES = {
    token.Comment.Preproc: "keyword",
    token.Comment.PreprocFile: "string",
    token.Comment: "aside",
    token.Keyword.Constant: "constant",
    token.Keyword.Type: "type",
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
    token.String: "string",
    token.Literal: "constant",
    token.Name.Builtin: "constant",
    token.Name.Constant: "constant",
    token.Name.Attribute: "constant",
    token.Name.Function: "function",
    token.Name.Decorator: "function",
    token.Name.Class: "type",
    token.Name.Exception: "type",
    token.Name.Tag: "type",
    token.Generic.Heading: "constant",
    token.Generic.Subheading: "constant",
}
# Letters and marks that draw nothing: fillers, the grapheme joiner and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_NOT_ASCII = re.compile(r"[\u2100-\u2bff\U0001f000-\U0001faff]\ufe0f|[^\t -~]")  # an emoji may have one selector


@lru_cache(maxsize=64)
def colour(path: str, text: str) -> list[Colours]:
    """For each line of `text`; none if the language is unknown or the text too large."""
    lexer = _lexer(_pattern(posixpath.basename(path)))
    if lexer is None or len(text) > LARGEST_FILE or max(map(len, text.split("\n"))) > LONGEST_LINE:
        return []
    lines: list[list[tuple[int, str]]] = [[]]
    column = 0
    # Only the columns are taken from the lexer, so that whatever it does, the page shows the file's own text.
    for _start, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        name = _css_class(kind)
        for number, piece in enumerate(value.split("\n")):
            if number:
                lines.append([])
                column = 0
            if piece and name != (lines[-1][-1][1] if lines[-1] else ""):
                lines[-1].append((column, name))
            column += len(piece)
    return list(lines)


def _pattern(name: str) -> str:
    """Pygments takes tens of milliseconds to look a name up, so names of one kind share a look-up."""
    return name if "." not in name or name in _whole_names() else "*" + name[name.index(".") :]


@cache
def _whole_names() -> set[str]:
    return {name for _title, _aliases, names, _types in get_all_lexers(plugins=False) for name in names}


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None


@cache
def _css_class(kind: token._TokenType) -> str:
    return next((name for family, name in _CLASSES.items() if kind[: len(family)] == family), "")


def paint(line: str, colours: Colours = (), marks: Sequence[Stretch] = ()) -> Markup:
    """`marks` are in order and do not overlap. An empty one is drawn as a thin bar."""
    begins = {column: name for column, name in colours if column < len(line)}
    tags: dict[int, str] = defaultdict(str)
    for start, end in marks:
        tags[min(start, len(line))] += "<mark>"
        tags[min(end, len(line))] += "</mark>"
    parts, name = [], ""
    for start, end in pairwise(sorted({0, len(line), *tags, *begins})):
        name = begins.get(start, name)
        text = _NOT_ASCII.sub(_revealed, escape(line[start:end], quote=False))
        parts += [tags[start], f'<span class="{name}">{text}</span>' if name else text]
    return Markup("".join(parts) + tags[len(line)])


def _revealed(found: re.Match[str]) -> str:
    character = found[0]
    if character.isprintable() and not _BLANK.match(character):
        return character
    return f'<span class="invisible">U+{ord(character):04X}</span>'
