"""A pull request's threads, and other people's branches."""

from typing import Annotated, cast, get_args

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option, command
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.core.pulls.plans import Verdict
from review_lsp.core.result import Result


@command("fetch", scoped=True, waits=True)
def fetch_threads(context: Context) -> Result:
    """Get the inline threads of this pull request, or of your branch's. They reach an agent only if you queue them."""
    from review_lsp.review.pulls import fetching

    return fetching.fetch_threads(context.review)


@command("publish", scoped=True, waits=True)
def publish(
    context: Context,
    *,
    id: Annotated[tuple[str, ...], Argument("[ID]...")] = (),
    verdict: Annotated[str, Option("--verdict", "comment, approve or request-changes.", "VERDICT")] = "",
    message: Annotated[str, Option("-m --message", "The review's summary.", "TEXT")] = "",
    dry_run: Annotated[bool, Option("--dry-run", "Only show the preview, and its token.")] = False,
    confirmed: Annotated[str, Option("--confirmed", "Publish exactly the preview with this token.", "TOKEN")] = "",
    yes: Annotated[bool, Option("-y --yes", "Publish without a preview.")] = False,
) -> Result | None:
    """Send your comments to the pull request as one review, with replies, edits and resolutions, after a preview."""
    from review_lsp.review.pulls import publishing
    from review_lsp.review.pulls.planning import Choice, plan_publishing
    from review_lsp.review.pulls.preview import preview

    context.actor.require_person()
    previewed, _colon, key = confirmed.rpartition(":")
    if (chosen := _verdict(context, verdict or previewed)) is None:
        return None
    choice = Choice(chosen, message, id)
    if (confirmed or yes) and not dry_run:
        return publishing.publish(context.review, context.actor, choice, key if confirmed else None)
    planned = plan_publishing(context.review, choice)
    if planned.plan.is_empty:
        return publishing.nothing_to_publish(planned)
    if dry_run:
        token = f"{chosen}:{planned.plan.key}"
        how = _("Nothing was sent. This preview's token is {token}").format(token=token)
        return Result(how, text=preview(planned), format="md", id=token)
    if not context.confirm(preview(planned) + "\n" + _("Publish this?"), _("Publish")):
        return None
    return publishing.publish(context.load_review(), context.actor, choice, planned.plan.key)


def _verdict(context: Context, given: str) -> Verdict | None:
    from review_lsp.review.pulls.fetching import pull_of
    from review_lsp.review.pulls.preview import VERDICTS

    # GitHub takes no verdict on one's own pull request.
    if not given and not context.typed and not pull_of(context.review).viewer_did_author:
        chosen = context.choose(_("What is your verdict on the pull request?"), [_(each) for each in VERDICTS.values()])
        return None if chosen is None else list(VERDICTS)[chosen]
    verdict = given.lower().replace("_", "-") or "comment"
    if verdict not in get_args(Verdict):
        raise BadInput(
            _("“{verdict}” is not a verdict.").format(verdict=given),
            hint=_("Use comment, approve or request-changes."),
        )
    return cast(Verdict, verdict)


@command("open", waits=True)
def open_branch(context: Context, *, branch: Annotated[str, Argument("[BRANCH]")] = "") -> Result | None:
    """Fetch a branch, and give it a worktree of its own to review it in. Your checkout stays as it is."""
    from review_lsp.review.opening import open_review
    from review_lsp.review.state import other_branches

    context.actor.require_person()
    review = context.review
    if not branch:
        offered = other_branches.offered(review.repository, review.head)
        if context.typed or not offered:
            raise BadInput(_("No branch is named."), hint=_("`git branch --all` lists them."))
        if (chosen := context.choose(_("Which branch do you want to review?"), offered)) is None:
            return None
        branch = offered[chosen]
    root = other_branches.worktree_for(review.repository, review.store, branch, review.user_config.trunk).root
    context.switch_to(open_review(root, pull="stay"))
    return Result(_("The branch is checked out in {folder}").format(folder=root), worktree=root)
