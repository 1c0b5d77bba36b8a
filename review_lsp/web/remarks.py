"""The pages of all comments and all findings."""

from collections.abc import Sequence

from starlette.responses import PlainTextResponse, Response

from review_lsp.core.remarks.findings import SEVERITIES
from review_lsp.review.batches import evidence
from review_lsp.review.listing.views import file_view
from review_lsp.review.remarks.comments import find_comment, list_comments
from review_lsp.review.remarks.findings import comment_text, find_finding, list_dismissed
from review_lsp.web.actions import Named
from review_lsp.web.visit import Visit

MOST_FINDINGS = 100  # on one page, worst first


def chosen_severities(visit: Visit) -> Sequence[str]:
    """Empty if the person has not filtered."""
    return [severity for severity in SEVERITIES if severity in visit.query.getlist("severity")]


def comments_page(visit: Visit) -> Response:
    """Resolved comments only pile up, so they are placed only when asked for."""
    resolved = "resolved" in visit.query
    threads = list_comments(visit.review, resolved=True) if resolved else visit.overview.threads
    return visit.render("comments.html", threads=threads, resolved=resolved)


def findings_page(visit: Visit) -> Response:
    return visit.render(
        "findings.html",
        findings=visit.overview.findings,
        dismissed=list_dismissed(visit.review),
        chosen=chosen_severities(visit),
        most=MOST_FINDINGS,
    )


def evidence_part(visit: Visit) -> Response:
    """Fetched when it is opened, because each takes a diff of the whole turn."""
    changes = evidence.for_comment(visit.review, visit.asked(Named).id)
    return visit.render("parts/evidence.html", files=[file_view(change) for change in changes])


def text_to_edit(visit: Visit) -> Response:
    """A comment as it was written: saving what the page shows, masked, would destroy some of it."""
    named = visit.asked(Named)
    if named.path:
        return PlainTextResponse(comment_text(find_finding(visit.review, named.id, named.path)))
    return PlainTextResponse(find_comment(visit.review, named.id).text)
