"""Acting on findings."""

from typing import Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, command
from review_lsp.core.language import _
from review_lsp.core.result import Created, Result
from review_lsp.review.remarks import triage
from review_lsp.review.remarks.findings import find_finding

Id = Annotated[str, Argument("ID")]


@command("finding promote", scoped=True)
def promote(context: Context, *, id: Id, text: Annotated[str, Argument("[TEXT]")] = "") -> Created:
    """Turn a finding into a comment, in its own words or in yours. Gives the comment's id."""
    key = triage.promote(context.review, context.actor, find_finding(context.review, id, context.file), text)
    return Created(_("Your comment is queued."), id=key)


@command("finding dismiss", scoped=True)
def dismiss(context: Context, *, id: Id) -> Result:
    """Hide a finding until the text that it matched changes."""
    triage.dismiss(context.review, context.actor, find_finding(context.review, id, context.file))
    return Result(_("Dismissed the finding."), id=id)


@command("finding restore", scoped=True)
def restore(context: Context, *, id: Id) -> Result:
    """Bring a dismissed finding back."""
    triage.restore(context.review, context.actor, id)
    return Result(_("The finding is open again."), id=id)


@command("finding fix", scoped=True)
def fix(context: Context, *, id: Id) -> Result:
    """Apply a finding's suggested fix. `undo` takes it back."""
    return triage.apply_fix(context.review, context.actor, id, context.file)
