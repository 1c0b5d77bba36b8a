"""Staging and committing what was accepted."""

from typing import Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Option, command
from review_lsp.core.result import Result
from review_lsp.review.landing import committing


@command("stage", scoped=True)
def stage(context: Context) -> Result:
    """Put exactly the accepted text in git's index. The working tree stays as it is."""
    return committing.stage(context.review, context.actor)


@command("commit", scoped=True, waits=True)
def commit(
    context: Context, *, message: Annotated[str, Option("-m --message", "The commit's message.", "TEXT")]
) -> Result:
    """Commit the accepted text with `git commit`, so that hooks and signing work. All else stays as it is."""
    return committing.commit(context.review, context.actor, message)
