"""Accept, reject, approve, undo."""

from typing import Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Option, command
from review_lsp.core.result import Result
from review_lsp.review.journal import history
from review_lsp.review.verdicts import accepting, rejecting
from review_lsp.review.verdicts.selection import Selection, WholeFile

Reason = Annotated[str, Option("-m --message", "Tell the agent why.", "WHY")]
DryRun = Annotated[bool, Option("--dry-run", "Only say which action is next.")]
Entry = Annotated[int | None, Option("--entry", "Refuse unless this journal entry is next.", "ENTRY")]


@command("accept", scoped=True)
def accept(context: Context, *, selection: Selection) -> Result:
    """Accept changes. Files and git's index stay as they are."""
    return accepting.accept(context.review, context.actor, selection)


@command("reject", scoped=True)
def reject(context: Context, *, selection: Selection, reason: Reason = "") -> Result:
    """Reject changes, which puts the earlier text back."""
    return rejecting.reject(context.review, context.actor, selection, reason)


@command(needs_path=True)
def accept_file(context: Context, *, selection: WholeFile) -> Result:
    """Accept what you saw of a file or folder."""
    return accepting.accept(context.review, context.actor, selection)


@command(needs_path=True)
def reject_file(context: Context, *, selection: WholeFile, reason: Reason = "") -> Result:
    """Reject what you saw of a file or folder, except the hunks that have comments."""
    return rejecting.reject(context.review, context.actor, selection, reason)


@command("approve", scoped=True)
def approve(
    context: Context,
    *,
    note: Annotated[str, Option("-m --message", "Queue a note for the agent.", "NOTE")] = "",
    unseen: Annotated[bool, Option("--unseen", "Accept what you have not seen too.")] = False,
    hunks: tuple[str, ...] | None = None,  # exactly those that a confirmation named
) -> Result:
    """Accept all that you have seen. From then on, the review shows only later changes."""
    return accepting.approve(context.review, context.actor, note, unseen=unseen, confirmed=hunks)


@command("undo")
def undo(
    context: Context,
    *,
    skip: Annotated[
        bool, Option("--skip", "Leave the last action as it is, so that the next undo reaches the one before.")
    ] = False,
    dry_run: DryRun = False,
    entry: Entry = None,
) -> Result:
    """Take back your last action."""
    if dry_run:
        return history.preview_undo(context.review)
    return history.undo(context.review, context.actor, skip=skip, expected=entry)


@command("redo")
def redo(context: Context, *, dry_run: DryRun = False, entry: Entry = None) -> Result:
    """Do again what the last undo took back."""
    if dry_run:
        return history.preview_redo(context.review)
    return history.redo(context.review, context.actor, expected=entry)
