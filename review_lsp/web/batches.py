"""Sending the queue, and the pages of what was sent."""

from msgspec import Struct
from starlette.responses import RedirectResponse, Response

from review_lsp.agents.audience import Audience
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.batches import pulling, queue, submitting, timeline, undoing
from review_lsp.review.batches.states import NothingQueued
from review_lsp.review.status import list_rejections
from review_lsp.web.actions import Named, action
from review_lsp.web.requests import PageRequest
from review_lsp.web.turns import Results, Turn


class Submission(Struct):
    text: str = ""
    agent: str = ""
    everywhere: bool = False


class Answer(Struct):
    id: str
    question: str
    choice: str | None = None


def queue_page(request: PageRequest) -> Response:
    reviews = queue.worktree_reviews(request.review)
    worktrees = [(queue.worktree_queue(other, request.actor), list_rejections(other)) for other in reviews]
    return request.render("queue.html", worktrees=worktrees, here=request.review.repository.root)


def timeline_page(request: PageRequest) -> Response:
    return request.render("timeline.html", batches=timeline.timeline(request.review))


def batch_page(request: PageRequest) -> Response:
    key = request.http.path_params["batch"]
    if key == "latest":
        return RedirectResponse(request.link(f"/timeline/{timeline.find_batch(request.review, None).id}"), 303)
    return request.render("batch.html", detail=timeline.detail(request.review, key))


def submit_dialog(request: PageRequest) -> Response:
    everywhere = request.asked(Submission).everywhere
    return request.render("dialogs/submit.html", queued=queue.preview(request.review), everywhere=everywhere)


def turns_part(request: PageRequest) -> Response:
    return request.render("parts/turns.html", turns=list(request.site.turns.values()))


@action
def submit(request: PageRequest) -> Result:
    asked, review = request.asked(Submission), request.review.reopened()
    order = submitting.Order(asked.text, asked.agent or None)
    request.actor.require_person()
    queued = queue.preview(review)
    if not (asked.everywhere or queued.comments or queued.rejections or asked.text.strip()):
        raise NothingQueued

    def send(turn: Turn) -> Results:
        if asked.everywhere:
            return submitting.submit_everywhere(review, request.actor, order, turn.audience)
        return {"": submitting.submit(review, request.actor, order, turn.audience(""))}

    turn = Turn(send, request.site.events.announce)
    request.site.turns = {key: one for key, one in request.site.turns.items() if one.results is None} | {turn.id: turn}
    return Result("")


@action
def print_prompt(request: PageRequest) -> Result:
    audience = Audience()
    audience.cancel.set()  # a request cannot wait for another turn to end
    receipt = submitting.print_prompt(request.review, request.actor, request.asked(Submission).text, audience).receipt
    return Result(receipt.message, receipt.notes)


@action
def report(request: PageRequest) -> Result:
    named = request.asked(Named)
    receipt = pulling.report_reply(request.review, named.text, named.id)
    return Result(receipt.message, receipt.notes)


@action
def release(request: PageRequest) -> Result:
    return undoing.release(request.review, request.actor, request.asked(Named).id)


@action
def undo_turn(request: PageRequest) -> Result:
    return undoing.undo_turn(request.review, request.actor, request.asked(Named).id)


@action
def answer(request: PageRequest) -> Result:
    asked = request.asked(Answer)
    _turn(request, asked.id).answer(asked.question, asked.choice)
    return Result("")


@action
def close_turn(request: PageRequest) -> Result:
    """Cancel it or, once it has ended, put it away."""
    turn = _turn(request, request.asked(Named).id)
    turn.cancel() if turn.results is None else request.site.turns.pop(turn.id, None)
    return Result("")


def _turn(request: PageRequest, key: str) -> Turn:
    if turn := request.site.turns.get(key):
        return turn
    raise ReviewError(_("That turn has ended."), hint=_("The timeline shows what became of it."))
