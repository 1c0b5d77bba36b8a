"""The pages of all comments and all findings."""

from collections.abc import Sequence

from starlette.responses import PlainTextResponse, Response

from review_lsp.core.remarks.findings import SEVERITIES
from review_lsp.review.checks.runs import list_runs
from review_lsp.review.remarks.comments import find_comment, list_comments
from review_lsp.review.remarks.findings import find_finding, list_dismissed
from review_lsp.review.remarks.replies import own_reply
from review_lsp.review.remarks.triage import comment_text
from review_lsp.web.actions import Subject
from review_lsp.web.requests import PageRequest

MOST_FINDINGS = 100  # on one page, worst first


class Editable(Subject):
    created: float | None = None  # names one of the comment's replies


def chosen_severities(request: PageRequest) -> Sequence[str]:
    """Empty if the person has not filtered."""
    return [severity for severity in SEVERITIES if severity in request.query.getlist("severity")]


def comments_page(request: PageRequest) -> Response:
    """Resolved comments only pile up, so they are placed only when asked for."""
    resolved = "resolved" in request.query
    threads = list_comments(request.review, resolved=True) if resolved else request.snapshot.threads
    return request.render("comments.html", views=list(map(request.comment, threads)), resolved=resolved)


def findings_page(request: PageRequest) -> Response:
    return request.render(
        "findings.html",
        findings=request.snapshot.findings,
        dismissed=list_dismissed(request.review),
        chosen=chosen_severities(request),
        most=MOST_FINDINGS,
        last_run=next(iter(list_runs(request.review, 1)), None),
    )


def text_to_edit(request: PageRequest) -> Response:
    """A comment as it was written: saving what the page shows, masked, would destroy some of it."""
    named = request.asked(Editable)
    if named.created is not None:
        return PlainTextResponse(own_reply(request.review, named.id, named.created)[1].text)
    if named.path:
        return PlainTextResponse(comment_text(find_finding(request.review, named.id, named.path)))
    return PlainTextResponse(find_comment(request.review, named.id).text)
