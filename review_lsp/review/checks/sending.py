"""Queueing what a check found for the working agent."""

from collections.abc import Sequence

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.prompt import label
from review_lsp.core.language import _
from review_lsp.core.markdown import fenced
from review_lsp.core.remarks.comments import CHECK, TEXT_LIMIT
from review_lsp.review.checks.runs import Run, rank
from review_lsp.review.remarks.comments import Target, add_comment, add_comments, list_comments, reopen
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.remarks.triage import comment_text
from review_lsp.review.state.review import Review

FIX_NOTE = "Comments that start with a severity are claims by a rule or a model. Check each, and fix the worst first."
_MOST_LINES = 50


def queue_findings(review: Review, actor: Actor, findings: Sequence[Finding]) -> list[str]:
    """Queue a comment for each, worst first, unless it has one. Returns the comments' ids.

    The findings stay open: were they promoted, the next check would pass on the agent's word alone.
    """
    actor.require_person()
    known = {(each.path, each.side, each.span, each.comment.text): each.comment.id for each in list_comments(review)}
    drafts = [(finding.target, _as_comment(finding)) for finding in sorted(findings, key=rank)]
    found = [known.get((target.path, target.side, target.span, text.strip())) for target, text in drafts]
    missing = [draft for draft, key in zip(drafts, found, strict=True) if key is None]
    added = iter(add_comments(review, actor, missing, CHECK))
    keys = [key or next(added) for key in found]
    reopen(review, actor, keys)
    return keys


def queue_summary(review: Review, actor: Actor, run: Run) -> str:
    """One comment on the whole review. Returns its id."""
    actor.require_person()
    if run.state == "running":
        raise ReviewError(_("That run has not ended yet."), hint=_("Follow it with `review-lsp runs watch`."))
    findings = [each.finding for each in run.reported]
    lines = [f"AI review {run.id} ({run.state}): {len(findings)} findings. They are a model's claims: check each."]
    lines += [
        f"- [{each.claim.severity}] {each.path}:{each.shown_at.start + 1}: {each.claim.title}"
        for each in findings[:_MOST_LINES]
    ]
    lines.append(f"For all of them, with details: review-lsp runs show {run.id}")
    return add_comment(review, actor, Target(), "\n".join(lines), CHECK)


def _as_comment(finding: Finding) -> str:
    claim = finding.claim
    text = f"{label(claim)} {comment_text(finding)}"
    return (f"{text}\n\nSuggested:\n{fenced(claim.fix)}" if claim.fix else text)[:TEXT_LIMIT]
