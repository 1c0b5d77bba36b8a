"""The review as Markdown, to post on a pull request."""

from review_lsp.core.language import _
from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.remarks.comments import PERSON
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.explaining import describe_comparison
from review_lsp.review.listing.masking import RejectedCode, rejected_code
from review_lsp.review.listing.wording import describe_left, describe_scope
from review_lsp.review.remarks.comments import list_comments
from review_lsp.review.remarks.findings import list_findings
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import CommentView, FindingView, comment_view, finding_view, place_of
from review_lsp.store import rejections


def export_markdown(review: Review, *, resolved: bool = False, for_agent: bool = False) -> str:
    """The person's own words stay Markdown. Those of agents, models and code stay text."""
    changes = list_changes(review)
    left = describe_left(sum(len(change.hunks) for change in changes), len(changes))
    blocks = [f"# {_('Review')}", f"{code_span(describe_scope(str(review.scope), review.paths))} · {left}"]
    if not changes:
        blocks.append(describe_comparison(review))
    rejected = rejections.queued(review.store, review.id)
    sections = {
        _("Comments"): [
            _comment(comment_view(review, thread, masked=True))
            for thread in list_comments(review, resolved=resolved, for_agent=for_agent)
        ],
        _("Rejected"): list(map(_rejection, rejected, rejected_code(review, rejected))),
        _("Findings"): [_finding(finding_view(finding)) for finding in list_findings(review, changes)],
    }
    for title, items in sections.items():
        blocks += [f"## {title}", *items] if items else []
    return "\n\n".join(block.rstrip("\n") for block in blocks) + "\n"


def _comment(view: CommentView) -> str:
    marks = [_(view.status), *[_(view.anchor)] * (view.anchor in ("ambiguous", "outdated"))]
    parts = [
        f"### {code_span(place_of(view))} ({', '.join(marks)})",
        fenced("\n".join(view.excerpt)) if view.excerpt else "",
    ]
    for author, text in [(view.author, view.text), *((reply.author, reply.text) for reply in view.replies)]:
        parts += [text] if author == PERSON else [f"{code_span(author)}:", fenced(text)]
    return "\n\n".join(filter(None, parts))


def _rejection(one: rejections.Rejection, code: RejectedCode) -> str:
    lines = [*("-" + line for line in code.removed), *("+" + line for line in code.added)]
    parts = [
        f"### {code_span(f'{one.path}:{one.line + 1}')}",
        fenced("\n".join(lines), "diff") if lines else "",
        code.reason,
    ]
    return "\n\n".join(filter(None, parts))


def _finding(view: FindingView) -> str:
    return f"### {code_span(place_of(view))} ({_(view.severity)}, {_(view.source)})\n\n" + fenced(
        f"{view.title}\n{view.detail}".strip()
    )
