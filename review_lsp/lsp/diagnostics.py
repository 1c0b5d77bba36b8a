"""Comments, findings and hunks as diagnostics."""

from collections.abc import Iterable

from lsprotocol.types import Diagnostic, Range
from lsprotocol.types import DiagnosticSeverity as Severity

from review_lsp.core.language import _
from review_lsp.core.text import spelled_out
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.line_index import LineIndex
from review_lsp.lsp.wording import finding_label, thread_body, thread_label
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.file_snapshots import TOP
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import finding_view

_SEVERITIES = {"critical": Severity.Error, "high": Severity.Error, "medium": Severity.Warning}


def of_document(view: DocumentView) -> list[Diagnostic]:
    client, file = view.client, view.file
    threads = [] if client.plugin.threads else file.threads
    if view.version is None:
        return of_unopened(file.review, view.index, threads, file.findings)
    found = [_of_thread(view.range_of(thread), file.review, thread) for thread in threads]
    found += [_of_finding(view.range_of(finding), finding) for finding in file.findings]
    if not (client.has_lenses or client.has_plugin):
        for hunk in file.hunks:
            message = _("Unreviewed: {size}").format(size=file.describe(hunk))
            if group := file.group_of(hunk):
                message = _("{what} ({remark})").format(what=message, remark=spelled_out(group.title))
            found.append(_diagnostic(view.range_of(hunk), Severity.Hint, message, hunk.id, kind="hunk"))
    return found


def of_unopened(
    review: Review, index: LineIndex, threads: Iterable[Thread], findings: Iterable[Finding]
) -> list[Diagnostic]:
    found = [_of_thread(index.range(thread.shown_at or TOP), review, thread) for thread in threads]
    return found + [_of_finding(index.range(finding.shown_at), finding) for finding in findings]


def of_failure(index: LineIndex, message: str) -> list[Diagnostic]:
    """An error must never look like a clean review."""
    return [_diagnostic(index.range(TOP), Severity.Error, message, "error", kind="error")]


def _of_thread(marked: Range, review: Review, thread: Thread) -> Diagnostic:
    comment, label, message = thread.comment, thread_label(thread), thread_body(review, thread)
    if label != _("queued"):  # a queued comment that sits on its code is just its text
        message = f"[{label}] {message}"
    data = {"kind": "comment", "status": comment.status, "anchor": thread.state}
    return _diagnostic(marked, Severity.Information, message, comment.id, **data)


def _of_finding(marked: Range, finding: Finding) -> Diagnostic:
    message, severity = finding_message(finding), severity_of(finding)
    return _diagnostic(marked, severity, message, finding.id, kind="finding", rule=finding.claim.rule)


def finding_message(finding: Finding) -> str:
    return _("{what} ({remark})").format(what=finding_view(finding).title, remark=finding_label(finding))


def severity_of(finding: Finding) -> Severity:
    return _SEVERITIES.get(finding.claim.severity, Severity.Information)


def _diagnostic(marked: Range, severity: Severity, message: str, code: str, **data: str) -> Diagnostic:
    return Diagnostic(marked, message, severity, code, source="review-lsp", data=data)
