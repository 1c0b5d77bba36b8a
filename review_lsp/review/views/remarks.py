"""Comments and findings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from review_lsp.core.handover.batches import Change
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import Reply, Status
from review_lsp.core.remarks.findings import Severity
from review_lsp.core.secrets import is_secret_file, mask
from review_lsp.review.state.review import Review
from review_lsp.review.views.hunks import PlaceView, line_numbers

if TYPE_CHECKING:  # a plain listing loads neither the rules nor the placing of comments
    from review_lsp.review.remarks.comments import Thread
    from review_lsp.review.remarks.findings import Finding


class CommentView(Struct):
    id: str
    path: str | None  # None: on the whole review
    line: int | None  # None: on the whole file
    end_line: int | None
    side: str
    author: str
    text: str
    anchor: str
    status: Status
    code_changed: bool | None
    replies: Sequence[Reply]
    excerpt: list[str]  # the lines as the author saw them
    candidates: list[PlaceView]
    created: float
    author_name: str
    foreign: bool  # someone else wrote it, so it cannot be edited
    can_queue: bool
    change: Change | None  # what the turn that addressed it changed
    awaits_answer: bool


class FindingView(Struct):
    id: str
    source: str
    rule: str
    severity: Severity
    path: str
    line: int
    end_line: int
    side: str
    anchor: str
    title: str
    detail: str
    fix: str | None
    command: Sequence[str]


def place_of(view: CommentView | FindingView) -> str:
    """Such as "cart.py:3-5"."""
    if view.path is None:
        return _("whole review")
    lines = "" if view.line is None else f":{view.line}" + (f"-{view.end_line}" if view.end_line != view.line else "")
    return view.path + lines + (" " + _("(removed lines)") if view.side == "old" else "")


def comment_view(review: Review, thread: "Thread", *, masked: bool = False, reveal: bool = False) -> CommentView:
    """The words are `masked` for an agent. For the person they stay whole, since they may edit them."""
    from review_lsp.review.remarks.anchoring import excerpt, masked_words

    comment = masked_words(review, thread.comment) if masked else thread.comment
    line, end_line = line_numbers(thread.span) if thread.span else (None, None)
    return CommentView(
        comment.id,
        thread.path,
        line,
        end_line,
        thread.side,
        comment.author,
        comment.text,
        thread.state,
        comment.status,
        comment.code_changed,
        comment.replies,
        excerpt(review, comment.anchor, reveal=reveal) if comment.anchor else [],
        [PlaceView(path, *line_numbers(span)) for path, span in thread.candidates],
        comment.created,
        comment.author_name,
        comment.foreign,
        comment.can_queue,
        thread.change,
        comment.awaits_answer,
    )


def finding_view(finding: "Finding", *, reveal: bool = False) -> FindingView:
    claim = finding.claim
    if not reveal:
        fix = mask(claim.fix) if claim.fix is not None and not is_secret_file(finding.path) else None
        claim = replace(claim, title=mask(claim.title), detail=mask(claim.detail), fix=fix)
    return FindingView(
        finding.id,
        claim.source,
        claim.rule,
        claim.severity,
        finding.path,
        *line_numbers(finding.span),
        finding.side,
        finding.state,
        claim.title,
        claim.detail,
        claim.fix,
        claim.command,
    )
