"""`submit` and `batch …`"""

import math
import os
import sys
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence

import click

from review_lsp.cli.declared import DeclaredGroup, adapt
from review_lsp.cli.options import current_actor, current_review, json_option, reveal_option
from review_lsp.cli.terminal import one_line, plain, print_json, say, warn
from review_lsp.cli.turns import Console
from review_lsp.commands import batches
from review_lsp.commands.batches import Delivery
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, padded
from review_lsp.review.batches import pulling, timeline
from review_lsp.review.batches.states import NothingQueued
from review_lsp.review.batches.timeline import BatchView, Receipt
from review_lsp.review.listing.wording import describe_answer
from review_lsp.review.views.hunks import FileView, HunkView

INCOMPLETE = 3

batch_argument = click.argument("key", metavar="[ID]", required=False)


def _show_delivery(delivery: Delivery, as_json: bool) -> None:
    receipt = delivery.receipts.get("")
    if not isinstance(receipt, Receipt):
        _conclude_all(delivery.receipts, as_json)
    elif delivery.text is None:
        _conclude(receipt, as_json)
    else:
        if as_json:
            print_json({"prompt": delivery.text, "batch": receipt.batch})
        else:
            click.echo(plain(delivery.text), nl=False)
        warn("\n".join([receipt.message, *receipt.notes]))


submit = adapt(batches.submit, _show_delivery)


def _conclude(receipt: Receipt, as_json: bool) -> None:
    if as_json:
        print_json(receipt)
    elif receipt.complete or receipt.notes:
        say(receipt.message, *(receipt.notes if receipt.complete else ()))
    if not receipt.complete:
        warn("\n".join(receipt.notes) or receipt.message)
        sys.exit(INCOMPLETE)


def _conclude_all(results: Mapping[str, Receipt | ReviewError], as_json: bool) -> None:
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


@click.group(cls=DeclaredGroup)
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
@click.option("--offset", type=click.IntRange(0), help="With --prompt: one page of it, from this character on.")
@reveal_option
@json_option
def show(key: str | None, only_prompt: bool, offset: int | None, reveal: bool, as_json: bool) -> None:
    """A batch's outcomes beside what its turn really changed. By default, the newest."""
    if only_prompt:
        prompt = timeline.prompt_of(current_review(), key)
        click.echo(plain(prompt if offset is None else pulling.page_of(prompt, pulling.READ_ON, offset)), nl=False)
        return
    shown = timeline.detail(current_review(), key, reveal=reveal)
    if as_json:
        print_json(shown)
        return
    say(_summary(shown.batch), *filter(None, [shown.batch.problem, shown.batch.note]))
    for item in shown.batch.comments:
        click.echo()
        place = f"{item.path}:{item.line}" if item.line else item.path or _("whole review")
        click.secho(one_line(f"{item.id}  {place}  {_(item.outcome or shown.batch.no_outcome)}"), bold=True)
        if item.id in shown.texts:
            click.secho("\n".join(f"> {line}" for line in plain(shown.texts[item.id]).split("\n")), dim=True)
        flagged = describe_answer(item.change if item.outcome == "completed" else None, item.outcome == "unresolved")
        say(item.detail, *flagged)
        click.echo("".join(_hunk_lines(shown.at_comments[item.id])), nl=False)
    for one in shown.rejections:
        click.secho("\n" + one_line(f"{_('Rejected')}  {one.path}:{one.line}  {one.reason}".rstrip()), bold=True)
    if shown.unasked:
        click.secho("\n" + _("Changes at no comment's code"), bold=True, fg="yellow")
        above = {_place(file, hunk) for files in shown.at_comments.values() for file in files for hunk in file.hunks}
        click.echo("".join(_hunk_lines(shown.unasked, above)), nl=False)


def _place(file: FileView, hunk: HunkView) -> str:
    return f"{file.path}:{hunk.new_start}" if hunk.kind == "text" else f"{file.path} ({hunk.kind})"


def _hunk_lines(files: Sequence[FileView], above: Collection[str] = ()) -> Iterator[str]:
    """The hunks at the places `above` are only named, since they were printed already."""
    for file in files:
        for hunk in file.hunks:
            place = _place(file, hunk)
            header = click.style(f"@@ {one_line(place)}", fg="cyan")
            if place in above:
                yield f"{header}  {_('shown above')}\n"
                continue
            yield header + "\n"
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
    click.echo(plain(pulling.page_of(prompt, pulling.READ_ON)), nl=False)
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


def _show_settled(delivery: Delivery, as_json: bool) -> None:
    receipts = [receipt for receipt in delivery.receipts.values() if isinstance(receipt, Receipt)]
    print_json({"receipts": receipts}) if as_json else say(delivery.message, *delivery.notes)
    if any(receipt.batch.state == "unknown" for receipt in receipts):
        sys.exit(INCOMPLETE)


batch.add_command(adapt(batches.settle, _show_settled))


@batch.command()
@batch_argument
@json_option
def follow(key: str | None, as_json: bool) -> None:
    """Watch the turn of an agent that review-lsp started, and answer its questions. Ctrl-C only stops watching."""
    from review_lsp.review.batches import following, recovery

    review = recovery.review_of(current_review(), key)
    key = key or next(iter(following.running_here(review)), None)
    turn = timeline.find_batch(review, key)
    _conclude(following.follow(review, current_actor(), turn.id, Console(only_watches=True).audience("")), as_json)


@click.command("run-turn", hidden=True)
@click.argument("key")
def run_turn(key: str) -> None:
    """Drive the turn of a batch that an editor or the page has submitted."""
    from review_lsp.review.batches import running
    from review_lsp.review.opening import open_review

    review = open_review(os.getcwd(), pull="stay")
    running.run_turn(review, key, started=click.echo)
