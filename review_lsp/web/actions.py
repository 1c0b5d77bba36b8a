"""What the page's buttons do: each reads its request and calls one use case."""

from collections.abc import Callable

from msgspec import Struct

from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span
from review_lsp.review.checks.runs import read_run
from review_lsp.review.checks.sending import queue_summary
from review_lsp.review.landing.preview import set_preview_url
from review_lsp.review.remarks import comments, findings
from review_lsp.review.remarks.comments import Target
from review_lsp.review.state.context import set_scope
from review_lsp.review.verdicts import accepting, journal, rejecting
from review_lsp.review.verdicts.choices import Choice
from review_lsp.review.verdicts.journal import Outcome
from review_lsp.web.visit import Visit

Action = Callable[[Visit], Outcome]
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


def _choice(visit: Visit, verdict: Verdict) -> Choice:
    if verdict.hunk:
        return Choice([verdict.hunk], file=verdict.path)
    return Choice(paths=[verdict.path], shown=visit.site.sights.shown([verdict.sight]))


def _target(visit: Visit, draft: Draft) -> Target:
    span = Span(draft.line - 1, draft.end_line or draft.line) if draft.line else None
    if not draft.sight:
        return Target(draft.path and visit.review.repository.relative(draft.path), span, draft.side)
    change = visit.site.sights.file(draft.sight)
    return Target(change.path, span, draft.side, text_of(change.old if draft.side == "old" else change.new))


@action
def accept(visit: Visit) -> Outcome:
    return accepting.accept(visit.review, _choice(visit, visit.asked(Verdict)))


@action
def reject(visit: Visit) -> Outcome:
    verdict = visit.asked(Verdict)
    return rejecting.reject(visit.review, _choice(visit, verdict), verdict.text)


@action
def approve(visit: Visit) -> Outcome:
    approval = visit.asked(Approval)
    return accepting.approve(visit.review, visit.site.sights.shown([*approval.sights, approval.rest]), approval.text)


@action
def undo(visit: Visit) -> Outcome:
    return journal.undo(visit.review)


@action
def redo(visit: Visit) -> Outcome:
    return journal.redo(visit.review)


@action
def comment(visit: Visit) -> Outcome:
    draft = visit.asked(Draft)
    comments.add_comment(visit.review, _target(visit, draft), draft.text)
    return Outcome(_("Your comment is queued."))


@action
def move(visit: Visit) -> Outcome:
    draft = visit.asked(Draft)
    comments.move(visit.review, draft.id, _target(visit, draft))
    return Outcome(_("Moved the comment."))


@action
def reply(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    comments.reply(visit.review, named.id, named.text)
    return Outcome(_("Your reply is queued."))


@action
def edit(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    comments.edit(visit.review, named.id, named.text)
    return Outcome(_("Saved the comment."))


@action
def resolve(visit: Visit) -> Outcome:
    comments.resolve(visit.review, [visit.asked(Named).id])
    return Outcome(_("Resolved the comment."))


@action
def reopen(visit: Visit) -> Outcome:
    comments.reopen(visit.review, [visit.asked(Named).id])
    return Outcome(_("The comment is queued again."))


@action
def delete(visit: Visit) -> Outcome:
    return comments.delete(visit.review, [visit.asked(Named).id])


@action
def promote(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    findings.promote(visit.review, findings.find_finding(visit.review, named.id, named.path), named.text)
    return Outcome(_("Your comment is queued."))


@action
def dismiss(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    findings.dismiss(visit.review, findings.find_finding(visit.review, named.id, named.path))
    return Outcome(_("Dismissed the finding."))


@action
def restore(visit: Visit) -> Outcome:
    findings.restore(visit.review, visit.asked(Named).id)
    return Outcome(_("The finding is open again."))


@action
def fix(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    return findings.apply_fix(visit.review, named.id, named.path)


@action
def send_run(visit: Visit) -> Outcome:
    queue_summary(visit.review, read_run(visit.review, visit.asked(Named).id))
    return Outcome(_("The run's summary is queued."))


@action
def scope(visit: Visit) -> Outcome:
    review = set_scope(visit.review, visit.asked(Text).text)
    visit.site.switch_to(review)
    return Outcome(_("The scope is now {scope}.").format(scope=review.scope))


@action
def preview(visit: Visit) -> Outcome:
    set_preview_url(visit.review, visit.asked(Text).text.strip())
    return Outcome(_("Saved the preview's address."))
