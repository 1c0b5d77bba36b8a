"""Hovers: the lines that a hunk removed, and threads and findings in full."""

from collections.abc import Iterator

from lsprotocol.types import Hover, MarkupContent, MarkupKind, Position, Range

from review_lsp.core.language import _, ngettext
from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.text import Span, spelled_out
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.wording import finding_label, thread_body, thread_label
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.review.views.remarks import finding_view

_MOST_REMOVED = 200  # lines


def hover(position: Position, view: DocumentView) -> Hover | None:
    parts = list(_parts(view, view.index.span(Range(position, position))))
    if not parts:
        return None
    if not view.client.has_markdown:
        return Hover(MarkupContent(MarkupKind.PlainText, "\n\n".join(f"{head}\n{body}" for head, body, _kind in parts)))
    # All of it is fenced, so that an agent's words cannot become links or images.
    blocks = [code_span(head) + (f"\n\n{fenced(body, kind)}" if body else "") for head, body, kind in parts]
    return Hover(MarkupContent(MarkupKind.Markdown, "\n\n---\n\n".join(blocks)))


def _parts(view: DocumentView, lines: Span) -> Iterator[tuple[str, str, str]]:
    """Each thing's heading, its text, and that text's language."""
    file = view.file
    for hunk in view.hunks_at(lines):
        removed, _added = hunk_lines(file.change, hunk)
        body = [f"-{spelled_out(line)}" for line in removed[:_MOST_REMOVED]]
        if (more := len(removed) - _MOST_REMOVED) > 0:
            body.append(ngettext("… and {count} more line", "… and {count} more lines", more).format(count=more))
        yield _("Unreviewed: {size}").format(size=file.describe(hunk)), "\n".join(body), "diff"
    for thread in () if view.client.plugin.threads else view.among(file.threads, lines):
        heading = _("Comment {id}: {state}").format(id=thread.comment.id, state=thread_label(thread))
        yield heading, thread_body(file.review, thread), "text"
    for finding in view.among(file.findings, lines):
        masked = finding_view(finding)
        yield f"{masked.title} ({finding_label(finding)})", masked.detail, "text"
        if masked.fix:
            yield _("Suggested fix"), masked.fix, "text"
