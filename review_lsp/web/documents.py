"""A Markdown file, rendered in parts that keep their lines. It runs and loads nothing: HTML and addresses stay text."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.secrets import masked_lines, plain_lines
from review_lsp.core.text import Span, spelled_out
from review_lsp.web.colours import LARGEST_FILE
from review_lsp.web.layout import Remark


class Part(NamedTuple):
    """A heading, a paragraph, a list or the like."""

    span: Span
    html: Markup
    is_changed: bool
    remarks: Sequence[Remark]


class Document(NamedTuple):
    parts: Sequence[Part]
    loose: Sequence[Remark]  # those that have no part


def is_markdown(change: FileChange) -> bool:
    return change.path.lower().endswith((".md", ".markdown")) and 0 < len(text_of(change.new)) <= LARGEST_FILE


def render_document(change: FileChange, remarks: Sequence[Remark], *, reveal: bool = False) -> Document:
    data, parser = text_of(change.new), _parser()
    lines = plain_lines(data) if reveal else masked_lines(data, change.names)
    changed = [hunk.new for hunk in change.hunks if hunk.kind == "text" and not hunk.accepted]
    parts, loose = [], list(remarks)
    for tokens in _top_level(parser.parse(spelled_out("\n".join(lines)))):
        start, end = tokens[0].map or (0, 0)
        while end > start + 1 and not "".join(lines[end - 1 : end]).strip():  # a list takes in the blank lines after it
            end -= 1
        span = Span(start, end)
        own = [remark for remark in loose if remark.shown_at and remark.shown_at.end <= span.end]
        loose = [remark for remark in loose if remark not in own]
        html = Markup(parser.renderer.render(tokens, parser.options, {}))
        parts.append(Part(span, html, any(map(span.touches, changed)), own))
    return Document(parts, loose)


def _top_level(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    part = []
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the page's policy would refuse
        part.append(token)
        if token.level == 0 and token.nesting <= 0:
            yield part
            part = []


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default")  # with tables, and without HTML
    parser.add_render_rule("link_open", _link_open)
    parser.add_render_rule("link_close", lambda *_rule: "</span>")
    parser.add_render_rule("image", _image)
    parser.add_render_rule("fence", _fence)
    return parser


def _link_open(_renderer: Any, tokens: Sequence[Token], at: int, *_rest: Any) -> str:
    return f'<span class="link" title="{escape(str(tokens[at].attrs["href"]))}">'


def _image(_renderer: Any, tokens: Sequence[Token], at: int, *_rest: Any) -> str:
    return f'<span class="picture">{escape(tokens[at].content)} ({escape(str(tokens[at].attrs["src"]))})</span>'


def _fence(_renderer: Any, tokens: Sequence[Token], at: int, *_rest: Any) -> str:
    """The default rule makes a class of the fence's language, and the page's own classes have effects."""
    return f"<pre>{escape(tokens[at].content)}</pre>"
