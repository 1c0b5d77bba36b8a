"""`check` and `explain`"""

import contextlib
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import get_args

import click

from review_lsp.cli.options import (
    current_actor,
    current_review,
    json_option,
    latest_review,
    scope_option,
    worktree_path,
)
from review_lsp.cli.run_formats import format_option, print_result
from review_lsp.cli.run_output import Ticker
from review_lsp.cli.terminal import say, warn
from review_lsp.core.checks.reports import SEVERITY_WORDS
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.core.remarks.findings import reaches
from review_lsp.core.settings.check_config import Preset
from review_lsp.review.checks.runs import Run
from review_lsp.review.checks.sending import FIX_NOTE, queue_findings
from review_lsp.review.checks.views import describe_usage, findings_of
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review

agent_option = click.option("--agent", metavar="NAME", help="The agent that reviews.")
model_option = click.option("--model", metavar="MODEL", help="Its model, whatever the criteria say.")
cache_option = click.option("--no-cache", is_flag=True, help="Ask again even where the answer is known.")


@click.command()
@click.argument("request", nargs=-1)
@scope_option
@click.option("--no-ai", is_flag=True, help="Only the local rules and imported findings.")
@agent_option
@model_option
@click.option("--criteria", multiple=True, metavar="NAME[,NAME]", help="Only these criteria.")
@click.option("--preset", type=click.Choice(get_args(Preset), case_sensitive=False), help="How much to look at.")
@click.option("--extra", default="", metavar="TEXT", help="Further instructions for the reviewers.")
@click.option("--dry-run", is_flag=True, help="Show the tasks without reviewing.")
@cache_option
@format_option
@json_option
@click.option(
    "--fail-on",
    type=click.Choice(list(SEVERITY_WORDS), case_sensitive=False),
    help="Exit with 1 if a finding is at least this severe.",
)
@click.option("--fix", is_flag=True, help="Queue the findings as comments, worst first, and submit them.")
def check(
    request: tuple[str, ...],
    scope: str | None,
    no_ai: bool,
    agent: str | None,
    model: str | None,
    criteria: tuple[str, ...],
    preset: Preset | None,
    extra: str,
    dry_run: bool,
    no_cache: bool,
    form: str,
    as_json: bool,
    fail_on: str | None,
    fix: bool,
) -> None:
    """Find faults in what is unreviewed, by local rules and by AI.

    REQUEST is paths, hunk ids, or words such as "the auth module" from which an agent chooses the code.
    """
    review, form = latest_review(scope), "json" if as_json else form
    hunks, paths, words = _read_request(review, request)
    if no_ai and (hunks or words or criteria or dry_run):
        raise BadInput(_("--no-ai takes only paths that exist."), hint=_("Leave out --no-ai, or the rest."))
    if fix and dry_run:
        raise BadInput(_("--fix does not go with --dry-run."), hint=_("Leave one of them out."))
    if fix:
        current_actor().require_person()

    run = None
    if not no_ai:
        from review_lsp.review.checks import running

        names = tuple(name for given in criteria for name in given.split(",") if name.strip())
        asked = running.CheckRequest(
            hunks=hunks,
            paths=paths,
            words=words,
            criteria=names,
            extra=extra,
            preset=preset,
            agent=agent,
            model=model,
            dry_run=dry_run,
            use_cache=not no_cache,
        )
        ticker = Ticker(err=True) if form == "terminal" or sys.stderr.isatty() else lambda run: None
        try:
            with interruptible() as cancel:
                run = running.check(review, asked, ticker, cancel)
        except ReviewError as error:
            if not isinstance(error, BadInput):  # the rules' findings still stand
                stopped = Run(id="", state="incomplete", scope=str(review.scope), paths=paths)
                stopped.error = str(error) if form != "terminal" else ""  # there it follows, on standard error
                print_result(form, stopped, findings_of(review, stopped))
            raise

    findings = [] if dry_run else findings_of(review, run, paths)
    print_result(form, run, findings)
    threshold = SEVERITY_WORDS[fail_on or "low"]
    severe = [finding for finding in findings if reaches(finding.claim.severity, threshold)]
    if fix and severe and not (run and run.state == "cancelled"):
        with contextlib.redirect_stdout(sys.stdout if form == "terminal" else sys.stderr):
            _send_for_fixing(review.reopened(run.scope) if run and run.request else review, severe, agent)
    if run and not dry_run:
        require_complete(run)
    if fail_on and severe:
        sys.exit(1)


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="ID|PATH...")
@scope_option
@agent_option
@model_option
def explain(targets: tuple[str, ...], scope: str | None, agent: str | None, model: str | None) -> None:
    """Have an agent explain a hunk, or a file's changes."""
    from review_lsp.review.checks import explaining

    review = current_review(scope)
    hunks, paths, words = _read_request(review, targets)
    if words:
        raise BadInput(
            _("“{words}” is neither hunk ids nor paths.").format(words=words), hint=_("`review-lsp diff` shows both.")
        )
    with interruptible() as cancel:
        told = explaining.explain(review, hunks=hunks, paths=paths, agent=agent, model=model, cancel=cancel)
    say(told.text)
    for note in (*told.notices, describe_usage(told.usage)):
        warn(note)


@click.command()
@click.option("--agent", metavar="NAME", help="The agent that writes it.")
@scope_option
@json_option
def tour(agent: str | None, scope: str | None, as_json: bool) -> None:
    """Have an agent write a guided tour of the change, and show it. `diff --since tour` shows it again."""
    from review_lsp.cli.since_output import print_since
    from review_lsp.review.checks.touring import write_tour

    review = current_review(scope)
    with interruptible() as cancel:
        told = write_tour(review, current_actor(), agent=agent, cancel=cancel)
    print_since(review.reopened(), "tour", (), as_json, reveal=False)
    for note in (*told.notices, describe_usage(told.usage)):
        warn(note)


def require_complete(run: Run) -> None:
    if not run.complete:
        cause = run.error or next((work.error for work in run.work if work.error), "")
        raise ReviewError(_("The run is incomplete."), hint=cause or _("Run it again: finished tasks are remembered."))


@contextlib.contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Ctrl-C becomes a cancellation, so that the agents are ended and the copy is removed."""
    cancel = threading.Event()
    before = {
        number: signal.signal(number, lambda *_signal: cancel.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield cancel
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _read_request(review: Review, arguments: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    """As hunk ids, as paths or as words: only one of the three is filled."""
    if all(os.path.lexists(argument) or _is_changed(review, argument) for argument in arguments):
        return (), tuple(worktree_path(review, argument) for argument in arguments), ""
    if all(re.fullmatch("[0-9a-f]{12}", argument) for argument in arguments):
        return tuple(arguments), (), ""
    return (), (), " ".join(arguments).strip()


def _is_changed(review: Review, argument: str) -> bool:
    """A deleted file, or one of another commit, is not on the disk."""
    try:
        return bool(argument.strip() and list_changes(review, [worktree_path(review, argument)]))
    except BadInput:
        return False


def _send_for_fixing(review: Review, findings: Sequence[Finding], agent: str | None) -> None:
    from review_lsp.cli.batches import submit

    count = len(queue_findings(review, current_actor(), findings))
    say(ngettext("Queued {count} finding.", "Queued {count} findings.", count).format(count=count))
    click.get_current_context().invoke(submit, agent=agent, note=FIX_NOTE)
