"""`submit` and `batch …`"""

import math
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence

import click

from review_lsp.cli.options import current_actor, current_review, json_option
from review_lsp.cli.terminal import one_line, plain, print_json, say, warn
from review_lsp.cli.turns import Console
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, padded
from review_lsp.review.batches import pulling, timeline, undoing
from review_lsp.review.batches.states import NothingQueued
from review_lsp.review.batches.timeline import BatchView, Receipt
from review_lsp.review.views import FileView

INCOMPLETE = 3

batch_argument = click.argument("key", metavar="[ID]", required=False)


@click.command()
@click.option("--agent", metavar="NAME", help="claude, codex, gemini, opencode, or one from your configuration.")
@click.option("--print", "paste", is_flag=True, help="Print the prompt for pasting; give the reply to `batch report`.")
@click.option("-m", "--message", "note", default="", metavar="NOTE", help="A note to go with the comments.")
@click.option("--model", help="The agent's model.")
@click.option("--effort", help="The agent's thinking level.")
@click.option("--new", "fresh", is_flag=True, help="Begin a new conversation.")
@click.option("--all-worktrees", is_flag=True, help="Send each worktree's queue to an agent of its own.")
@json_option
def submit(
    agent: str | None,
    paste: bool,
    note: str,
    model: str | None,
    effort: str | None,
    fresh: bool,
    all_worktrees: bool,
    as_json: bool,
) -> None:
    """Send the queued comments and rejections to an agent. Ctrl-C cancels its turn."""
    from review_lsp.review.batches import submitting

    order = submitting.Order(note, agent, model, effort, fresh)
    if paste and (all_worktrees or order != submitting.Order(note)):
        raise click.UsageError(_("--print goes with no option but -m and --json."))
    review, console = current_review(), Console()
    try:
        if paste:
            prompt, receipt = submitting.print_prompt(review, current_actor(), note, console.audience())
            print_json({"prompt": prompt, "batch": receipt.batch}) if as_json else click.echo(plain(prompt), nl=False)
            for line in (receipt.message, *receipt.notes):
                warn(line)
        elif all_worktrees:
            results = submitting.submit_everywhere(
                review, current_actor(), order, lambda root: console.audience(f"[{one_line(os.path.basename(root))}] ")
            )
            console.flush()
            _conclude_all(results, as_json)
        else:
            receipt = submitting.submit(review, current_actor(), order, console.audience())
            console.flush()
            _conclude(receipt, as_json)
    finally:
        console.flush()


def _conclude(receipt: Receipt, as_json: bool) -> None:
    print_json(receipt) if as_json else say(receipt.message, *(receipt.notes if receipt.complete else ()))
    if not receipt.complete:
        warn("\n".join(receipt.notes) or receipt.message)
        sys.exit(INCOMPLETE)


def _conclude_all(results: dict[str, Receipt | ReviewError], as_json: bool) -> None:
    receipts = {root: result for root, result in results.items() if isinstance(result, Receipt)}
    errors = {root: str(result) for root, result in results.items() if root not in receipts}
    if as_json:
        print_json({"worktrees": receipts, "errors": errors})
    else:
        for root, receipt in receipts.items():
            say(f"{root}: {receipt.message}", *receipt.notes)
        for root, error in errors.items():
            warn(f"{root}: {error}")
    if errors or not all(receipt.complete for receipt in receipts.values()):
        sys.exit(INCOMPLETE)


@click.group()
def batch() -> None:
    """Follow batches; as an agent, take one and report on it."""


@batch.command("list")
@click.option("-n", "count", type=click.IntRange(1, 2**31), default=50, help="How many, from the newest.")
@json_option
def list_command(count: int, as_json: bool) -> None:
    """The timeline: each batch's state, outcomes, tokens and cost."""
    views = timeline.timeline(current_review(), count)
    print_json({"batches": views}) if as_json else say("\n".join(map(_summary, views)) or _("No batches yet."))


def _summary(view: BatchView) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(view.created))
    parts = [view.id, when, padded(_(view.state), 9), view.agent or _(view.route), timeline.describe_outcomes(view)]
    parts += [_("{count} tokens").format(count=view.tokens)] * bool(view.tokens)
    return "  ".join([*parts, f"{view.cost:.4f} {view.currency}"] if view.cost else parts)


@batch.command()
@batch_argument
@click.option("--prompt", "only_prompt", is_flag=True, help="Print only the prompt.")
@json_option
def show(key: str | None, only_prompt: bool, as_json: bool) -> None:
    """A batch's outcomes beside what its turn really changed. By default, the newest."""
    if only_prompt:
        click.echo(plain(timeline.prompt_of(current_review(), key)), nl=False)
        return
    shown = timeline.detail(current_review(), key)
    if as_json:
        print_json(shown)
        return
    say(_summary(shown.batch), *filter(None, [shown.batch.problem, shown.batch.note]))
    for item in shown.batch.comments:
        click.echo()
        click.secho(one_line(f"{item.id}  {item.path or _('whole review')}  {_(item.outcome or 'missing')}"), bold=True)
        flagged = [_("but its code did not change")] if item.unfounded else []
        say(item.detail, *flagged)
        click.echo("".join(_hunk_lines(shown.at_comments[item.id])), nl=False)
    if shown.unasked:
        click.secho("\n" + _("Changes at no comment's code"), bold=True, fg="yellow")
        click.echo("".join(_hunk_lines(shown.unasked)), nl=False)


def _hunk_lines(files: Sequence[FileView]) -> Iterator[str]:
    for file in files:
        for hunk in file.hunks:
            place = f"{file.path}:{hunk.new_start}" if hunk.kind == "text" else f"{file.path} ({hunk.kind})"
            yield click.style(f"@@ {one_line(place)}", fg="cyan") + "\n"
            for sign, colour, lines in (("-", "red", hunk.removed), ("+", "green", hunk.added)):
                yield from (click.style(sign + plain(line), fg=colour) + "\n" for line in lines)


@batch.command()
@click.option("--wait", is_flag=True, help="With nothing new queued, wait until the person submits.")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Wait no longer than this.")
def take(wait: bool, timeout: float | None) -> None:
    """For an agent: print the queued comments as a prompt. Answer with `batch report`."""
    review = current_review()
    if wait or timeout is not None:
        prompt = pulling.Waiter(review).wait(math.inf if timeout is None else timeout, threading.Event())
        if prompt is None:
            raise ReviewError(_("No batch came in that time."), hint=_("Nothing is lost: wait again."))
    elif (prompt := pulling.take(review)) is None:
        raise NothingQueued
    click.echo(plain(prompt), nl=False)
    if pulling.wants_report(prompt):
        click.echo("\nGive those lines to `review-lsp batch report` on its standard input.")


@batch.command()
@click.argument("sources", metavar="[ID] [FILE]", nargs=-1)
@json_option
def report(sources: tuple[str, ...], as_json: bool) -> None:
    """Read the outcomes in an agent's reply, from FILE or standard input."""
    review = current_review()
    files = [source for source in sources if source == "-" or os.path.exists(source)]
    keys = [source for source in sources if source not in files]
    if len(files) > 1 or len(keys) > 1:
        raise click.UsageError(_("Give at most one batch id and one file that exists."))
    if not files and sys.stdin.isatty():
        warn(_("Paste the agent's reply, then press Ctrl-D."))
    with click.open_file(files[0] if files else "-", encoding="utf-8-sig", errors="replace") as file:
        reply = file.read(pulling.REPORT_LIMIT + 1)
    _conclude(pulling.report_reply(review, reply, keys[0] if keys else None), as_json)


@batch.command()
def settle() -> None:
    """Look for batches of unknown fate in their agent's history. Nothing is sent."""
    from review_lsp.review.batches import submitting

    receipts = submitting.settle(current_review(), Console().audience())
    for receipt in receipts:
        say(receipt.message, *receipt.notes)
    if not receipts:
        say(_("The fate of every batch is known."))
    if any(receipt.batch.state == "unknown" for receipt in receipts):
        sys.exit(INCOMPLETE)


@batch.command()
@batch_argument
def release(key: str | None) -> None:
    """Queue again the comments of a batch that is out."""
    say(undoing.release(current_review(), current_actor(), key).message)


@batch.command()
@batch_argument
def undo(key: str | None) -> None:
    """Take back all that a turn wrote. `review-lsp undo` brings it back."""
    outcome = undoing.undo_turn(current_review(), current_actor(), key)
    say(outcome.message, *outcome.notes)
