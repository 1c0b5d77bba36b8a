"""Sending a plan to GitHub.

All words go into a pending review, which nobody else sees, and appear together when it is submitted. GitHub allows one
pending review, and submits it once. So whichever request fails or loses its answer, nothing is posted twice. Edits and
deletions follow one by one, and the next plan no longer has those that arrived.
"""

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.pulls.marks import split_marks
from review_lsp.core.pulls.plans import Plan
from review_lsp.core.result import Result
from review_lsp.git import github
from review_lsp.git.github_reviews import Reviews
from review_lsp.review.pulls.fetching import fetch
from review_lsp.review.pulls.planning import Choice, Planned, plan_publishing
from review_lsp.review.pulls.preview import describe_sent
from review_lsp.review.state.review import Review
from review_lsp.store import published


def publish(review: Review, actor: Actor, choice: Choice, confirmed: str | None) -> Result:
    """`confirmed` is the key of the plan that the person saw. With None, they chose to see none."""
    actor.require_person()
    try:
        held = review.store.lock("publishing").acquire(blocking=False)
    except TimeoutError:
        raise ReviewError(_("Another command is publishing."), hint=_("Try again when it has ended.")) from None
    with held:
        planned = plan_publishing(review, choice)
        if planned.plan.is_empty:
            return nothing_to_publish(planned)
        if confirmed not in (None, planned.plan.key):
            raise _changed_since_preview()
        try:
            _send(review, planned)
        except ReviewError as error:
            again = _("Nothing is lost. Publishing again sends only what GitHub does not have yet.")
            raise ReviewError(error.message, hint=f"{error.hint} {again}") from None
        notes = [*planned.notes, *_record(review)]
    return Result(describe_sent(planned.plan), notes)


def nothing_to_publish(planned: Planned) -> Result:
    return Result(_("Nothing to publish to {url}.").format(url=planned.plan.url), planned.notes)


def _send(review: Review, planned: Planned) -> None:
    plan = planned.plan
    reviews = Reviews(review.repository, planned.fetched.pull)
    if plan.has_review:
        pending = _resume(reviews, planned) or reviews.start(plan.body, [each for each in plan.threads if each.span])
        _fill(reviews, pending, plan)
        if github.view(review.repository, plan.url).head_ref_oid != plan.head:
            raise _changed_since_preview()
        reviews.submit(pending, plan.verdict, plan.body)
    for resolution in plan.resolutions:
        reviews.set_resolved(resolution.thread, resolution.resolved)
    for amendment in plan.amendments:
        # So that they are new again if undo brings them back. If the request fails, the next fetch finds them.
        published.remove(review.store, plan.url, amendment.withdrawn)
        if amendment.body is None:
            reviews.delete_comment(amendment.post)
        elif amendment.path is None:
            reviews.edit_review(amendment.post, amendment.body)
        else:
            reviews.edit_comment(amendment.post, amendment.body)


def _resume(reviews: Reviews, planned: Planned) -> str | None:
    """The pending review that an earlier attempt at this very plan left. One of another plan is discarded."""
    pending = next((each for each in planned.fetched.own_reviews if each.state == "PENDING"), None)
    if pending is None:
        return None
    marks = split_marks(pending.body)[1]
    if not marks or "" in _held(reviews, pending.id):
        raise _written_by_hand()
    if planned.plan.key in marks:
        return pending.id
    reviews.discard(pending.id)
    return None


def _fill(reviews: Reviews, pending: str, plan: Plan) -> None:
    """Add what cannot be sent with the review's start, and check that it then holds exactly the plan."""
    held = _held(reviews, pending)
    on_files = [each for each in plan.threads if not each.span and each.message.uids[0] not in held]
    answers = [each for each in plan.answers if each.message.uids[0] not in held]
    for thread in on_files:
        reviews.add_on_file(pending, thread.path, thread.message.body)
    for answer in answers:
        reviews.add_reply(pending, answer.thread, answer.message.body)
    if on_files or answers:
        held = _held(reviews, pending)
    if "" in held:
        raise _written_by_hand()
    planned = [each.message.uids[0] for each in plan.threads] + [each.message.uids[0] for each in plan.answers]
    if sorted(held) != sorted(planned):
        reviews.discard(pending)
        raise ReviewError(
            _("GitHub did not take the comments as they were sent, so none was published."),
            hint=_("Publish fewer at a time, by their ids."),
        )


def _held(reviews: Reviews, pending: str) -> list[str]:
    """The uid of each comment in a pending review; empty for one that was written on GitHub."""
    return [next(iter(split_marks(comment.body)[1]), "") for comment in reviews.comments_in(pending)]


def _record(review: Review) -> list[str]:
    """Learn the new threads' ids. If that fails, the next fetch does it."""
    try:
        fetch(review)
    except ReviewError as error:
        return [_("The threads could not be fetched afterwards."), error.message]
    return []


def _changed_since_preview() -> ReviewError:
    return ReviewError(
        _("The comments or the pull request changed after the preview, so nothing was published."),
        hint=_("Look at a new preview."),
    )


def _written_by_hand() -> ReviewError:
    return ReviewError(
        _("You have a pending review on GitHub, with words that were written there."),
        hint=_("Submit or discard it there first."),
    )
