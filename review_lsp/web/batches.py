"""Sending the queue, and the pages of what was sent."""

from msgspec import Struct
from starlette.responses import RedirectResponse, Response

from review_lsp.agents.audience import Audience
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.batches import pulling, queue, submitting, timeline, undoing
from review_lsp.review.batches.states import NothingQueued
from review_lsp.review.listing.status import list_rejections
from review_lsp.review.verdicts.journal import Outcome
from review_lsp.web.actions import Named, action
from review_lsp.web.turns import Results, Turn
from review_lsp.web.visit import Visit


class Submission(Struct):
    text: str = ""
    agent: str = ""
    everywhere: bool = False


class Answer(Struct):
    id: str
    question: str
    choice: str | None = None


def queue_page(visit: Visit) -> Response:
    reviews = queue.worktree_reviews(visit.review)
    worktrees = [(queue.worktree_queue(other), list_rejections(other)) for other in reviews]
    return visit.render("queue.html", worktrees=worktrees, here=visit.review.repository.root)


def timeline_page(visit: Visit) -> Response:
    return visit.render("timeline.html", batches=timeline.timeline(visit.review))


def batch_page(visit: Visit) -> Response:
    key = visit.request.path_params["batch"]
    if key == "latest":
        return RedirectResponse(visit.link(f"/timeline/{timeline.find_batch(visit.review, None).id}"), 303)
    return visit.render("batch.html", detail=timeline.detail(visit.review, key))


def submit_dialog(visit: Visit) -> Response:
    everywhere = visit.asked(Submission).everywhere
    return visit.render("dialogs/submit.html", queued=queue.preview(visit.review), everywhere=everywhere)


def turns_part(visit: Visit) -> Response:
    return visit.render("parts/turns.html", turns=list(visit.site.turns.values()))


@action
def submit(visit: Visit) -> Outcome:
    asked, review = visit.asked(Submission), visit.review.reopened()
    order = submitting.Order(asked.text, asked.agent or None)
    review.require_person()
    queued = queue.preview(review)
    if not (asked.everywhere or queued.comments or queued.rejections or asked.text.strip()):
        raise NothingQueued

    def send(turn: Turn) -> Results:
        if asked.everywhere:
            return submitting.submit_everywhere(review, order, turn.audience)
        return {"": submitting.submit(review, order, turn.audience(""))}

    turn = Turn(send, visit.site.events.announce)
    visit.site.turns = {key: one for key, one in visit.site.turns.items() if one.results is None} | {turn.id: turn}
    return Outcome("")


@action
def print_prompt(visit: Visit) -> Outcome:
    audience = Audience()
    audience.cancel.set()  # a request cannot wait for another turn to end
    receipt = submitting.print_prompt(visit.review, visit.asked(Submission).text, audience).receipt
    return Outcome(receipt.message, receipt.notes)


@action
def report(visit: Visit) -> Outcome:
    named = visit.asked(Named)
    receipt = pulling.report_reply(visit.review, named.text, named.id)
    return Outcome(receipt.message, receipt.notes)


@action
def release(visit: Visit) -> Outcome:
    return undoing.release(visit.review, visit.asked(Named).id)


@action
def undo_turn(visit: Visit) -> Outcome:
    return undoing.undo_turn(visit.review, visit.asked(Named).id)


@action
def answer(visit: Visit) -> Outcome:
    asked = visit.asked(Answer)
    _turn(visit, asked.id).answer(asked.question, asked.choice)
    return Outcome("")


@action
def close_turn(visit: Visit) -> Outcome:
    """Cancel it or, once it has ended, put it away."""
    turn = _turn(visit, visit.asked(Named).id)
    turn.cancel() if turn.results is None else visit.site.turns.pop(turn.id, None)
    return Outcome("")


def _turn(visit: Visit, key: str) -> Turn:
    if turn := visit.site.turns.get(key):
        return turn
    raise ReviewError(_("That turn has ended."), hint=_("The timeline shows what became of it."))
