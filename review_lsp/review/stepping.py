"""Reading a range or a branch one commit at a time. Each step is the scope `commit:…`."""

import msgspec
from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.core.secrets import mask
from review_lsp.review.listing.purpose import commits_of
from review_lsp.review.state.review import Review
from review_lsp.store import reviews


class Steps(Struct, frozen=True):
    whole: str  # the scope to return to
    commits: list[str]
    subjects: list[str]


class Step(Struct, frozen=True):
    number: int  # from 1
    count: int
    whole: str


def current_step(review: Review) -> Step | None:
    """None unless the person is stepping."""
    steps = _stored(review)
    if steps is None:
        return None
    return Step(steps.commits.index(review.scope.argument) + 1, len(steps.commits), steps.whole)


def describe_step(step: Step) -> str:
    return _("Commit {number} of {count} in {scope}").format(number=step.number, count=step.count, scope=step.whole)


def step(review: Review, actor: Actor, *, back: bool = False, stop: bool = False) -> Result:
    """Go to the next commit. Past either end, the scope is the whole again."""
    actor.require_person()
    if steps := _stored(review):
        place = steps.commits.index(review.scope.argument) + (-1 if back else 1)
    elif stop:
        raise ReviewError(_("You are not stepping through commits."), hint=_("`review-lsp step` begins."))
    else:
        steps = _begin(review)
        place = len(steps.commits) - 1 if back else 0
    is_over = stop or not 0 <= place < len(steps.commits)
    with review.store.transaction():
        reviews.set_setting(review.store, _setting(review), "" if is_over else msgspec.json.encode(steps).decode())
        scope = steps.whole if is_over else f"commit:{steps.commits[place]}"
        reviews.set_scope(review.store, review.id, scope, review.record.paths)
    if is_over:
        return Result(_("The scope is now {scope}.").format(scope=scope))
    where = describe_step(Step(place + 1, len(steps.commits), steps.whole))
    return Result(f"{where}: {steps.subjects[place]}", id=steps.commits[place])


def _begin(review: Review) -> Steps:
    commits = commits_of(review)
    if not commits:
        raise ReviewError(
            _("The scope {scope} holds no commits.").format(scope=review.scope),
            hint=_("Choose a branch or a range with `review-lsp scope`."),
        )
    subjects = [mask(message.partition("\n")[0]) for _commit, message in commits]
    return Steps(str(review.scope), [commit for commit, _message in commits], subjects)


def _stored(review: Review) -> Steps | None:
    stored = reviews.setting(review.store, _setting(review)) if review.scope.kind == "commit" else None
    steps = msgspec.json.decode(stored, type=Steps) if stored else None
    return steps if steps and review.scope.argument in steps.commits else None


def _setting(review: Review) -> str:
    return f"steps of review {review.id}"
