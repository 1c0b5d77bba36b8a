"""Sharing a review through a git remote."""

from contextlib import suppress
from typing import Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option, command
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.core.result import Result
from review_lsp.review.sharing import syncing
from review_lsp.review.verdicts import accepting
from review_lsp.review.verdicts.selection import Selection


@command("sync", waits=True)
def sync(
    context: Context,
    *,
    remote: Annotated[str | None, Argument("[REMOTE]")] = None,
    yes: Annotated[bool, Option("--yes", "Accept what you accepted in another clone, without asking.")] = False,
) -> Result:
    """Exchange this branch's comments, dismissals and verdicts with other clones, through a git remote."""
    result = syncing.sync(context.review, context.actor, remote)
    hunks = syncing.own_verdicts(context.load_review(), context.actor)
    if not hunks:
        return result
    offer = ngettext(
        "{count} hunk here was accepted under your e-mail address in another clone.",
        "{count} hunks here were accepted under your e-mail address in another clone.",
        len(hunks),
    ).format(count=len(hunks))
    with suppress(ReviewError):  # nobody can be asked
        yes = yes or context.confirm(offer, _("Accept them here too"))
    if not yes:
        return Result(result.message, (*result.notes, offer, _("`review-lsp sync --yes` accepts them here too.")))
    accepted = accepting.accept(context.load_review(), context.actor, Selection(ids=hunks))
    return Result(result.message, (*result.notes, accepted.message, *accepted.notes))
