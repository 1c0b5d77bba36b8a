"""What the multi-file view offers. The use cases import slowly, so only on use."""

from review_lsp.commands.comments import Id
from review_lsp.commands.context import Context
from review_lsp.commands.declaration import command
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.looks import catch_up


@command()
def accept_shown(context: Context, *, since: str, ids: tuple[str, ...]) -> Result:
    """Accept sections of `review-lsp/changes`: the hunks that hold them or, in a long hunk, only their lines."""
    from review_lsp.review.since import verdicts

    return verdicts.accept_shown(context.review, context.actor, since, ids)


@command()
def reject_shown(context: Context, *, since: str, ids: tuple[str, ...], reason: str = "") -> Result:
    """Reject sections of `review-lsp/changes`, which puts back the lines that they show as removed."""
    from review_lsp.review.since import verdicts

    return verdicts.reject_shown(context.review, context.actor, since, ids, reason)


@command("comment done")
def resolve_fix(context: Context, *, id: Id) -> Result:
    """Resolve a comment, accept what you have seen of its fix, and give the next addressed comment."""
    from review_lsp.review.since import verdicts

    return verdicts.resolve_with_fix(context.review, context.actor, id)


@command()
def caught_up(context: Context) -> Result:
    """Stop marking what changed since the last look, in the file, folder or review."""
    catch_up(context.review, context.actor, list_changes(context.review, context.paths))
    return Result(_("Only later changes will stand out."))
