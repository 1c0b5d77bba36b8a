"""Sending the queue, and the pages of what was sent."""

from contextlib import suppress
from functools import partial

from msgspec import Struct
from starlette.responses import Response

from review_lsp.agents.audience import Audience
from review_lsp.commands.context import Job
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.batches import queue, submitting, timeline, undoing
from review_lsp.review.batches.states import NothingQueued
from review_lsp.review.remarks.comments import list_comments
from review_lsp.review.status import list_rejections
from review_lsp.web.actions import Subject, action, run_command
from review_lsp.web.requests import PageRequest
from review_lsp.web.turns import Turn


class Submission(Struct):
    note: str = ""
    print: bool = False
    all_worktrees: bool = False


class Answer(Struct):
    id: str
    question: str
    choice: str | None = None


class Closing(Struct):
    id: str
    root: str | None = None


def queue_page(request: PageRequest) -> Response:
    reviews = queue.worktree_reviews(request.review)
    worktrees = [(queue.worktree_queue(other, request.actor), list_rejections(other)) for other in reviews]
    return request.render("queue.html", worktrees=worktrees, here=request.review.repository.root)


def timeline_page(request: PageRequest) -> Response:
    return request.render("timeline.html", batches=timeline.timeline(request.review))


def batch_page(request: PageRequest) -> Response:
    key = request.http.path_params["batch"]
    review = request.review
    detail = timeline.detail(review, key)
    sent = {item.id for item in detail.batch.comments}
    threads = [thread for thread in list_comments(review, resolved=True) if thread.comment.id in sent]
    comments = {thread.comment.id: request.comment(thread) for thread in threads}
    return request.render("batch.html", detail=detail, comments=comments, rejections=list_rejections(review, key))


def submit_dialog(request: PageRequest) -> Response:
    everywhere = request.asked(Submission).all_worktrees
    return request.render("dialogs/submit.html", queued=queue.preview(request.review), everywhere=everywhere)


def undo_turn_dialog(request: PageRequest) -> Response:
    plan = undoing.plan_turn_undo(request.review, request.asked(Subject).id)
    return request.render("dialogs/undo_turn.html", plan=plan)


def turns_part(request: PageRequest) -> Response:
    def batch_now(root: str, ended: timeline.BatchView) -> timeline.BatchView:
        """It may have been settled, returned or taken back since its turn ended."""
        with suppress(ReviewError):  # its worktree may be gone
            return next((batch for batch in timeline.timeline(request.review_in(root)) if batch.id == ended.id), ended)
        return ended

    return request.render("parts/turns.html", turns=list(request.site.turns.values()), batch_now=batch_now)


@action
def submit(request: PageRequest) -> Result:
    """A request cannot wait for a turn, so the command runs beside it."""
    asked = request.asked(Submission)
    if asked.print:
        job = Job()
        job.cancel.set()  # so that it does not wait for another turn to end
        return run_command("submit", request, job)
    request.actor.require_person()
    queued = queue.preview(request.review)
    if not (asked.all_worktrees or queued.comments or queued.rejections):
        raise NothingQueued
    turn = Turn(partial(run_command, "submit", request), request.site.events.announce)
    running = {key: one for key, one in request.site.turns.items() if one.results is None}
    request.site.turns = running | {turn.id: turn}
    return Result("")


@action
def settle(request: PageRequest) -> Result:
    """Look for the outcomes of batches of unknown fate in their agents' history."""
    notices: list[str] = []
    audience = Audience(lambda progress: notices.append(progress.text) if progress.kind == "notice" else None)
    receipts = submitting.settle(request.review, audience)
    return Result(" ".join(receipt.message for receipt in receipts), notices)


@action
def answer(request: PageRequest) -> Result:
    asked = request.asked(Answer)
    _turn(request, asked.id).answer(asked.question, asked.choice)
    return Result("")


@action
def close_turn(request: PageRequest) -> Result:
    """Cancel it, or only one worktree's agent. Once it has ended, put it away."""
    asked = request.asked(Closing)
    turn = _turn(request, asked.id)
    if turn.results is None:
        turn.stop(asked.root)
    else:
        request.site.turns.pop(turn.id, None)
    return Result("")


def _turn(request: PageRequest, key: str) -> Turn:
    if turn := request.site.turns.get(key):
        return turn
    raise ReviewError(_("That turn has ended."), hint=_("The timeline shows what became of it."))
