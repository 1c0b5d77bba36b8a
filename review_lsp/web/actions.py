"""What the page's buttons do: each reads its request and calls one use case."""

from collections.abc import Callable

from msgspec import Struct

from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.core.text import Span
from review_lsp.review.checks.runs import read_run
from review_lsp.review.checks.sending import queue_summary
from review_lsp.review.journal import history
from review_lsp.review.landing.preview import set_preview_url
from review_lsp.review.opening import set_scope
from review_lsp.review.remarks import comments, findings, triage
from review_lsp.review.remarks.comments import Target
from review_lsp.review.verdicts import accepting, rejecting
from review_lsp.review.verdicts.selection import Selection
from review_lsp.web.requests import PageRequest

Action = Callable[[PageRequest], Result]
ACTIONS: dict[str, Action] = {}


def action(function: Action) -> Action:
    ACTIONS[function.__name__] = function
    return function


class Verdict(Struct):
    path: str
    hunk: str = ""  # none: all that `sight` showed of the file
    sight: str = ""
    text: str = ""


class Approval(Struct):
    sights: list[str]
    rest: str = ""  # the sight of a whole listing, if the person chose to approve it unread
    text: str = ""


class Draft(Struct):
    text: str = ""
    id: str = ""  # of the comment to move
    path: str | None = None
    sight: str = ""  # lines count in the text that was shown, whatever the file holds by now
    side: Side = "new"
    line: int = 0
    end_line: int = 0


class Named(Struct):
    id: str
    path: str | None = None
    text: str = ""


class Text(Struct):
    text: str


def _choice(request: PageRequest, verdict: Verdict) -> Selection:
    if verdict.hunk:
        return Selection([verdict.hunk], file=verdict.path)
    return Selection(paths=[verdict.path], shown=request.site.sights.shown([verdict.sight]))


def _target(request: PageRequest, draft: Draft) -> Target:
    span = Span(draft.line - 1, draft.end_line or draft.line) if draft.line else None
    if not draft.sight:
        return Target(draft.path and request.review.repository.relative(draft.path), span, draft.side)
    change = request.site.sights.file(draft.sight)
    return Target(change.path, span, draft.side, text_of(change.old if draft.side == "old" else change.new))


@action
def accept(request: PageRequest) -> Result:
    return accepting.accept(request.review, request.actor, _choice(request, request.asked(Verdict)))


@action
def reject(request: PageRequest) -> Result:
    verdict = request.asked(Verdict)
    return rejecting.reject(request.review, request.actor, _choice(request, verdict), verdict.text)


@action
def approve(request: PageRequest) -> Result:
    approval = request.asked(Approval)
    return accepting.approve(
        request.review, request.actor, request.site.sights.shown([*approval.sights, approval.rest]), approval.text
    )


@action
def undo(request: PageRequest) -> Result:
    return history.undo(request.review, request.actor)


@action
def redo(request: PageRequest) -> Result:
    return history.redo(request.review, request.actor)


@action
def comment(request: PageRequest) -> Result:
    draft = request.asked(Draft)
    comments.add_comment(request.review, request.actor, _target(request, draft), draft.text)
    return Result(_("Your comment is queued."))


@action
def move(request: PageRequest) -> Result:
    draft = request.asked(Draft)
    comments.move(request.review, request.actor, draft.id, _target(request, draft))
    return Result(_("Moved the comment."))


@action
def reply(request: PageRequest) -> Result:
    named = request.asked(Named)
    comments.reply(request.review, request.actor, named.id, named.text)
    return Result(_("Your reply is queued."))


@action
def edit(request: PageRequest) -> Result:
    named = request.asked(Named)
    comments.edit(request.review, request.actor, named.id, named.text)
    return Result(_("Saved the comment."))


@action
def resolve(request: PageRequest) -> Result:
    comments.resolve(request.review, request.actor, [request.asked(Named).id])
    return Result(_("Resolved the comment."))


@action
def reopen(request: PageRequest) -> Result:
    comments.reopen(request.review, request.actor, [request.asked(Named).id])
    return Result(_("The comment is queued again."))


@action
def delete(request: PageRequest) -> Result:
    return comments.delete(request.review, request.actor, [request.asked(Named).id])


@action
def promote(request: PageRequest) -> Result:
    named = request.asked(Named)
    triage.promote(
        request.review, request.actor, findings.find_finding(request.review, named.id, named.path), named.text
    )
    return Result(_("Your comment is queued."))


@action
def dismiss(request: PageRequest) -> Result:
    named = request.asked(Named)
    triage.dismiss(request.review, request.actor, findings.find_finding(request.review, named.id, named.path))
    return Result(_("Dismissed the finding."))


@action
def restore(request: PageRequest) -> Result:
    triage.restore(request.review, request.asked(Named).id)
    return Result(_("The finding is open again."))


@action
def fix(request: PageRequest) -> Result:
    named = request.asked(Named)
    return triage.apply_fix(request.review, request.actor, named.id, named.path)


@action
def send_run(request: PageRequest) -> Result:
    queue_summary(request.review, request.actor, read_run(request.review, request.asked(Named).id))
    return Result(_("The run's summary is queued."))


@action
def scope(request: PageRequest) -> Result:
    review = set_scope(request.review, request.actor, request.asked(Text).text)
    request.site.switch_to(review)
    return Result(_("The scope is now {scope}.").format(scope=review.scope))


@action
def preview(request: PageRequest) -> Result:
    set_preview_url(request.review, request.actor, request.asked(Text).text.strip())
    return Result(_("Saved the preview's address."))
