"""Sending the queue to an agent, and taking that back. The use cases import slowly, so only on use."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option, command
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result

if TYPE_CHECKING:
    from review_lsp.review.batches.timeline import Receipt
    from review_lsp.review.state.review import Review

BatchId = Annotated[str | None, Argument("[ID]")]
Agent = Annotated[
    str | None, Option("--agent", "claude, codex, gemini, opencode, or one from your configuration.", "NAME")
]


class Delivery(Result, frozen=True, kw_only=True):
    receipts: "Mapping[str, Receipt | ReviewError]"  # by root; under "" if only this worktree was meant


@command("submit", waits=True)
def submit(
    context: Context,
    *,
    agent: Agent = None,
    print: Annotated[
        bool, Option("--print", "Print the prompt for pasting; give the reply to `batch report`.")
    ] = False,
    note: Annotated[str, Option("-m --message", "A note to go with the comments.", "NOTE")] = "",
    model: Annotated[str | None, Option("--model", "The agent's model.")] = None,
    effort: Annotated[str | None, Option("--effort", "The agent's thinking level.")] = None,
    fresh: Annotated[bool, Option("--new", "Begin a new conversation.")] = False,
    all_worktrees: Annotated[
        bool, Option("--all-worktrees", "Send each worktree's queue to an agent of its own.")
    ] = False,
) -> Delivery:
    """Send the queued comments and rejections to an agent, and wait for its turn to end."""
    from review_lsp.review.batches import submitting

    review, actor = context.review, context.actor
    order = submitting.Order(note, agent or None, model or None, effort or None, fresh)
    if print and context.typed and (all_worktrees or order != submitting.Order(note)):
        raise BadInput(_("--print goes with no option but -m and --json."), hint=_("Leave the others out."))
    actor.require_person()
    title = _("The agent is working on your comments")
    if not (print or all_worktrees):
        title = submitting.require_recipient(review, order).text
    with context.job("submit", title) as job:
        if print:
            prompt, receipt = submitting.print_prompt(review, actor, note, job.audience(""))
            result = Delivery(receipt.message, receipt.notes, receipt.batch.id, prompt, "md", receipts={"": receipt})
        elif all_worktrees:
            result = _of_worktrees(submitting.submit_everywhere(review, actor, order, job.audience))
        else:
            result = _of_batch(submitting.submit(review, actor, order, job.audience("")))
        job.end(result.message)
    return result


@command()
def report(context: Context, *, text: str, id: str | None = None) -> Delivery:
    """Read the outcomes in an agent's pasted reply."""
    from review_lsp.review.batches.pulling import report_reply

    return _of_batch(report_reply(_review_of(context, id), text, id))


@command("batch release")
def release(context: Context, *, id: BatchId = None) -> Result:
    """Return the comments of a batch that is out to the queue."""
    from review_lsp.review.batches import undoing

    return undoing.release(_review_of(context, id), context.actor, id)


@command("batch settle", waits=True)
def settle(context: Context, *, id: BatchId = None) -> Delivery:
    """Look for batches of unknown fate in their agent's history. Nothing is sent."""
    from review_lsp.review.batches import recovery

    with context.job("settle", _("Looking in the agent's history")) as job:
        receipts = recovery.settle(_review_of(context, id), job.audience(""), id)
        message = "\n".join(receipt.message for receipt in receipts) or _("The fate of every batch is known.")
        job.end(message)
    notes = [note for receipt in receipts for note in receipt.notes]
    return Delivery(message, notes, receipts={receipt.batch.id: receipt for receipt in receipts})


@command("batch cancel")
def cancel_turn(context: Context, *, id: BatchId = None) -> Result:
    """Stop the agent that review-lsp started, wherever that was done. Its comments are queued again."""
    from review_lsp.review.batches import following

    following.cancel(_review_of(context, id), context.actor, id)
    return Result(_("Stopping."))


@command("batch undo", waits=True)
def undo_turn(
    context: Context,
    *,
    id: BatchId = None,
    dry_run: Annotated[bool, Option("--dry-run", "Only say which files would change.")] = False,
    yes: Annotated[bool, Option("--yes", "Do not ask, even if your own edits may go too.")] = False,
    plan: str | None = None,  # the id of a dry run's result: do exactly that, without asking
) -> Result | None:
    """Take back all that an agent's turn changed. `undo` brings it back."""
    from review_lsp.review.batches import undoing

    context.actor.require_person()
    planned = undoing.plan_turn_undo(context.review, id)
    if dry_run:
        message = planned.doubt or _("This would take back the turn of batch {id}.").format(id=planned.batch.id)
        return Result(message, planned.describe(), id=planned.id)
    if planned.doubt and not (yes or plan or context.confirm(planned.question(), _("Take back"))):
        return None
    return undoing.undo_turn(context.load_review(), context.actor, planned.batch.id, plan or planned.id)


def _review_of(context: Context, batch: str | None) -> "Review":
    from review_lsp.review.batches.recovery import review_of

    return review_of(context.review, batch)


def _of_batch(receipt: "Receipt") -> Delivery:
    return Delivery(receipt.message, receipt.notes, receipt.batch.id, receipts={"": receipt})


def _of_worktrees(receipts: "Mapping[str, Receipt | ReviewError]") -> Delivery:
    lines, notes = [], []
    for root, receipt in receipts.items():
        if isinstance(receipt, ReviewError):
            lines.append(f"{root}: {receipt}")
        else:
            lines.append(f"{root}: {receipt.message}")
            notes += [f"{root}: {note}" for note in receipt.notes]
    return Delivery("\n".join(lines), notes, receipts=receipts)
