"""Comments, findings and hunks in words: as diagnostics, and on hover."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol.types import DiagnosticSeverity as Severity
from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.language import _, listed, ngettext
from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.remarks.comments import PERSON
from review_lsp.core.text import Span, spelled_out
from review_lsp.lsp.client import Client
from review_lsp.lsp.pages import Page
from review_lsp.lsp.pictures import TOP, Picture
from review_lsp.lsp.wire import Range
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.review.views import comment_view, file_view, finding_view

_SEVERITIES = {"critical": Severity.Error, "high": Severity.Error, "medium": Severity.Warning}
_EXCERPT, _HOVERED = 8, 200  # lines


class Diagnostic(Struct, gc=False):
    range: Range
    severity: int
    message: str
    code: str
    data: dict[str, str]
    source: str = "review-lsp"


def diagnostics(picture: Picture, client: Client) -> list[Diagnostic]:
    page, threads = picture.page, () if client.plugin.threads else picture.threads
    found = of_remarks(picture.review, page, threads, ())
    found += [_of_finding(page.range(picture.span_of(finding)), finding) for finding in picture.findings]
    for hunk in () if client.has_lenses or client.has_plugin else picture.hunks:
        words = _("Unreviewed: {size}").format(size=describe_hunk(picture.change, hunk))
        found.append(Diagnostic(page.range(picture.span_of(hunk)), Severity.Hint, words, hunk.id, {"kind": "hunk"}))
    return found


def of_remarks(review: Review, page: Page, threads: Iterable[Thread], findings: Iterable[Finding]) -> list[Diagnostic]:
    return [
        Diagnostic(
            page.range(thread.shown_at or TOP),
            Severity.Information,
            _thread_text(review, thread),
            thread.comment.id,
            {"kind": "comment", "status": thread.comment.status, "anchor": thread.state},
        )
        for thread in threads
    ] + [_of_finding(page.range(finding.shown_at), finding) for finding in findings]


def of_failure(page: Page, message: str) -> list[Diagnostic]:
    """An error must never look like a clean review."""
    return [Diagnostic(page.range(TOP), Severity.Error, message, "error", {"kind": "error"})]


def _of_finding(marked: Range, finding: Finding) -> Diagnostic:
    severity = _SEVERITIES.get(finding.claim.severity, Severity.Information)
    words = _("{what} ({remark})").format(what=finding_view(finding).title, remark=_finding_label(finding))
    return Diagnostic(marked, severity, words, finding.id, {"kind": "finding", "rule": finding.claim.rule})


def _finding_label(finding: Finding) -> str:
    claim = finding.claim
    marks = [_(claim.severity), f"{_(claim.source)} {claim.rule}"]
    return listed(marks + [_(finding.state)] * (finding.state in ("ambiguous", "outdated")))


def thread_label(thread: Thread) -> str:
    comment = thread.comment
    marks = [_(comment.status)]
    if comment.status == "addressed" and comment.code_changed is False:
        marks.append(_("but its code did not change"))
    marks += [_(thread.state)] * (thread.state in ("ambiguous", "outdated"))
    return listed(marks + [_("on removed lines")] * (thread.side == "old" and thread.span is not None))


def _thread_text(review: Review, thread: Thread) -> str:
    """A queued comment that sits on its code is just its text."""
    label = thread_label(thread)
    return ("" if label == _("queued") else f"[{label}] ") + _thread_body(review, thread)


def _thread_body(review: Review, thread: Thread) -> str:
    comment = thread.comment
    first = comment.text if comment.author == PERSON else f"{_(comment.author)}: {comment.text}"
    lines = [first, *(f"↳ {_(reply.author)}: {reply.text}" for reply in comment.replies)]
    if thread.state in ("ambiguous", "outdated") or thread.side == "old":
        lines += [f"> {line}" for line in comment_view(review, thread).excerpt[:_EXCERPT]]
    return "\n".join(lines)


def hover(picture: Picture, client: Client, lines: Span) -> dict[str, object] | None:
    parts = list(_hovered(picture, client, lines))
    if client.has_markdown:  # all of it is fenced, so that an agent's words cannot become links or images
        blocks = [code_span(head) + (f"\n\n{fenced(body, kind)}" if body else "") for head, body, kind in parts]
        contents = {"kind": "markdown", "value": "\n\n---\n\n".join(blocks)}
    else:
        contents = {"kind": "plaintext", "value": "\n\n".join(f"{head}\n{body}" for head, body, _kind in parts)}
    return {"contents": contents} if parts else None


def _hovered(picture: Picture, client: Client, lines: Span) -> Iterator[tuple[str, str, str]]:
    """Each thing's heading, its text, and that text's language."""
    for hunk in picture.hunks_at(lines):
        removed, _added = hunk_lines(picture.change, hunk)
        body = [f"-{spelled_out(line)}" for line in removed[:_HOVERED]]
        if (more := len(removed) - _HOVERED) > 0:
            body.append(ngettext("… and {count} more line", "… and {count} more lines", more).format(count=more))
        yield _("Unreviewed: {size}").format(size=describe_hunk(picture.change, hunk)), "\n".join(body), "diff"
    for thread in () if client.plugin.threads else picture.among(picture.threads, lines):
        heading = _("Comment {id}: {state}").format(id=thread.comment.id, state=thread_label(thread))
        yield heading, _thread_body(picture.review, thread), "text"
    for finding in picture.among(picture.findings, lines):
        view = finding_view(finding)
        yield f"{view.title} ({_finding_label(finding)})", view.detail, "text"
        if view.fix:
            yield _("Suggested fix"), view.fix, "text"


def as_diff(changes: Sequence[FileChange], only: str | None = None, *, reveal: bool = False) -> str:
    """For reading, not for `git apply`: secrets are masked. `only` is a hunk's id."""
    lines = []
    for change in changes:
        lines += [f"--- {change.old_path}", f"+++ {change.path}"]
        for hunk, view in zip(change.hunks, file_view(change, reveal=reveal).hunks, strict=True):
            if only in (None, hunk.id):
                place = f"-{view.old_start},{view.old_lines} +{view.new_start},{view.new_lines}"
                lines.append(f"@@ {place} @@ {describe_hunk(change, hunk)}")
                lines += [*(f"-{line}" for line in view.removed), *(f"+{line}" for line in view.added)]
    return "\n".join([*lines, ""])
