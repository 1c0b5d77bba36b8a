"""Sending the queue, and the pages of what was sent."""

from contextlib import suppress

from msgspec import Struct
from starlette.responses import Response

from review_lsp.agents.audience import Audience
from review_lsp.commands.batches import Delivery
from review_lsp.commands.context import Job
from review_lsp.core.result import Result
from review_lsp.review.batches import queue, recovery, timeline, undoing
from review_lsp.review.batches.following import Turn
from review_lsp.review.batches.states import NoSuchBatch
from review_lsp.review.status import list_rejections
from review_lsp.web.actions import Subject, action, run_command
from review_lsp.web.requests import PageRequest


class Submission(Struct):
    note: str = ""
    print: bool = False
    all_worktrees: bool = False


class Answer(Struct):
    id: str
    question: str
    choice: str | None = None


class ShownTurn(Struct):
    turn: Turn
    root: str  # empty for this worktree
    batch: timeline.BatchView


class Starting(Job):
    """A request cannot wait for a turn, so it leaves at once. The turn's questions wait for the page."""

    def __init__(self) -> None:
        super().__init__()
        self.leave.set()
        self.notices: list[str] = []

    def audience(self, root: str) -> Audience:
        return Audience(lambda progress: self.notices.append(progress.text), lambda request: None, leave=self.leave)


def queue_page(request: PageRequest) -> Response:
    reviews = queue.worktree_reviews(request.review)
    worktrees = [(queue.worktree_queue(other, request.actor), list_rejections(other)) for other in reviews]
    return request.render("queue.html", worktrees=worktrees, here=request.review.repository.root)


def timeline_page(request: PageRequest) -> Response:
    return request.render("timeline.html", batches=timeline.timeline(request.review))


def batch_page(request: PageRequest) -> Response:
    key = request.http.path_params["batch"]
    return request.render("batch.html", detail=timeline.detail(request.review, key))


def submit_dialog(request: PageRequest) -> Response:
    everywhere = request.asked(Submission).all_worktrees
    return request.render("dialogs/submit.html", queued=queue.preview(request.review), everywhere=everywhere)


def undo_turn_dialog(request: PageRequest) -> Response:
    plan = undoing.plan_turn_undo(request.review, request.asked(Subject).id)
    return request.render("dialogs/undo_turn.html", plan=plan)


def turns_part(request: PageRequest) -> Response:
    here, shown = request.review, []
    for turn in request.site.turns.all():
        review = recovery.review_of(here, turn.id)
        with suppress(NoSuchBatch):  # its worktree is gone
            root = "" if review is here else review.repository.root
            shown.append(ShownTurn(turn, root, timeline.view_of(review, turn.id)))
    return request.render("parts/turns.html", turns=shown, stuck=recovery.stuck_batches(here, everywhere=True))


@action
def submit(request: PageRequest) -> Result:
    job = Starting()
    delivery = run_command("submit", request, job)
    assert isinstance(delivery, Delivery)
    if request.asked(Submission).print:
        return delivery
    return Result(delivery.message, [*job.notices, *delivery.notes])


@action
def answer(request: PageRequest) -> Result:
    request.actor.require_person()
    asked = request.asked(Answer)
    request.site.turns.find(asked.id).answer(asked.question, asked.choice)
    return Result("")


@action
def close_turn(request: PageRequest) -> Result:
    """Cancel it or, once it has ended, put it away."""
    request.actor.require_person()
    turn = request.site.turns.find(request.asked(Subject).id)
    if turn.is_over:
        turn.put_away()
    else:
        turn.cancel()
    return Result("")
