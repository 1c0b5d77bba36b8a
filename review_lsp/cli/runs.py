"""`runs …`"""

import time

import click

from review_lsp.cli.checks import require_complete
from review_lsp.cli.options import current_actor, current_review, json_option
from review_lsp.cli.run_formats import format_option, print_result
from review_lsp.cli.run_output import Ticker
from review_lsp.cli.terminal import one_line, print_json, say
from review_lsp.core.language import _
from review_lsp.review.checks.runs import WORDS, list_runs, read_run
from review_lsp.review.checks.sending import queue_summary
from review_lsp.review.checks.views import describe_findings, describe_usage, run_summary
from review_lsp.review.listing.wording import describe_scope

id_argument = click.argument("key", metavar="[ID]", required=False)


@click.group()
def runs() -> None:
    """Look at runs of AI review. Without an ID, the latest is meant."""


@runs.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """List this review's runs, newest first."""
    found = list_runs(current_review())
    if as_json:
        print_json({"runs": [run_summary(run) for run in found]})
    elif not found:
        say(_("This review has no runs yet."))
    for run in () if as_json else found:
        columns = (
            run.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started)),
            _(WORDS[run.state]),
            "{}/{}".format(*run.progress),
            run.request or describe_scope(run.scope, run.paths),
            describe_findings([each.finding for each in run.reported]),
            describe_usage(run.usage),
        )
        click.echo(one_line("  ".join(columns)))


@runs.command()
@id_argument
@format_option
@json_option
def show(key: str | None, form: str, as_json: bool) -> None:
    """Show a run as it was reported: its findings, and its criteria and tasks with their cost."""
    run = read_run(current_review(), key)
    print_result("json" if as_json else form, run, [each.finding for each in run.reported], tasks=True)


@runs.command()
@id_argument
def watch(key: str | None) -> None:
    """Follow a run until it ends, wherever it was started."""
    review, ticker = current_review(), Ticker(err=False)
    run = read_run(review, key)
    while run.state == "running":
        ticker(run)
        time.sleep(0.25)
        run = read_run(review, run.id)
    print_result("terminal", run, [each.finding for each in run.reported], tasks=True)
    require_complete(run)


@runs.command()
@id_argument
def send(key: str | None) -> None:
    """Queue a run's summary as one comment for the working agent. Prints the comment's id."""
    review = current_review()
    say(queue_summary(review, current_actor(), read_run(review, key)))
