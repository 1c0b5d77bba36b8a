"""`verify`"""

import shlex
import signal
import sys
from threading import Event

import click

from review_lsp.cli.main import REFUSED
from review_lsp.cli.options import current_actor, current_review, json_option, scope_option
from review_lsp.cli.terminal import one_line, plain, print_json, say, warn
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.remarks.commands import spelled
from review_lsp.core.secrets import mask
from review_lsp.review.remarks import verification
from review_lsp.review.remarks.verification import Suggestion, Verification
from review_lsp.review.state.review import Review


@click.command()
@click.argument("name", required=False)
@click.option("--list", "listing", is_flag=True, help="Show the suggested commands, and run none.")
@click.option("--confirm", metavar="COMMAND", help="Confirm without being asked, by giving the exact command.")
@click.option("--queue", is_flag=True, help="If it fails, queue a comment with the end of its output.")
@scope_option
@json_option
def verify(name: str | None, listing: bool, confirm: str | None, queue: bool, scope: str | None, as_json: bool) -> None:
    """Run a command that the configuration or a finding suggests, once you have confirmed it.

    NAME is its name in the configuration, or the finding's id. The exit status is 0 only if the command passed.
    """
    review = current_review(scope)
    if listing:
        _list(verification.suggestions(review), as_json)
        return
    current_actor().require_person()
    suggestion = verification.find_suggestion(review, name) if name else _choose(verification.suggestions(review))
    confirmed = _ask(review, suggestion) if confirm is None else _words(confirm, suggestion)
    # Ctrl-C still shows the output: where a command hangs is worth seeing.
    cancel = Event()
    signal.signal(signal.SIGINT, lambda number, frame: cancel.set())
    result = verification.run(review, current_actor(), suggestion, confirmed, cancel)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    review = review.reopened()  # the run may have been long
    changed = verification.changed_since(review, result)
    if not as_json:
        _show(result, changed)
    failed = not result.passed and result.ending != "cancelled"
    if failed and not queue and confirm is None:
        queue = click.confirm(_("Queue this failure as a comment?"), err=True)
    comment = verification.queue_failure(review, current_actor(), result) if queue and failed else None
    if as_json:
        fields = {field: getattr(result, field) for field in ("passed", "ending", "status", "output", "truncated")}
        fields |= {"notes": result.notes, "coverage": result.imported and result.imported.coverage}
        print_json({**_view(suggestion), **fields, "source": "command", "stale": bool(changed), "comment": comment})
    elif comment:
        say(_("Queued comment {id}.").format(id=comment))
    sys.exit(0 if result.passed else REFUSED)


def _view(suggestion: Suggestion) -> dict[str, object]:
    finding = suggestion.finding and mask(suggestion.finding.claim.title)
    return {"name": suggestion.name, "command": suggestion.command, "seconds": suggestion.seconds, "finding": finding}


def _line(suggestion: Suggestion) -> str:
    reason = f"  # {mask(suggestion.finding.claim.title)}" if suggestion.finding else ""
    return one_line(f"{suggestion.name}: {spelled(suggestion.command)}{reason}")


def _list(suggestions: list[Suggestion], as_json: bool) -> None:
    if as_json:
        print_json({"suggestions": [_view(suggestion) for suggestion in suggestions]})
    else:
        click.echo("\n".join(map(_line, suggestions)) or _("No command is suggested."))


def _choose(suggestions: list[Suggestion]) -> Suggestion:
    if not suggestions:
        raise ReviewError(
            _("No command is suggested."),
            hint=_("Add a [verify.NAME] table to your configuration, or add one to the repository's and accept it."),
        )
    if len(suggestions) == 1:
        return suggestions[0]
    if not sys.stdin.isatty():
        names = ", ".join(suggestion.name for suggestion in suggestions)
        raise BadInput(_("Several commands are suggested."), hint=_("Name one of: {names}.").format(names=names))
    for number, suggestion in enumerate(suggestions, 1):
        click.echo(f"{number}. {_line(suggestion)}", err=True)
    chosen: int = click.prompt(_("Which one?"), type=click.IntRange(1, len(suggestions)), prompt_suffix=" ", err=True)
    return suggestions[chosen - 1]


def _ask(review: Review, suggestion: Suggestion) -> tuple[str, ...]:
    # A "y" from a pipe was written before anyone saw the command.
    if not sys.stdin.isatty():
        raise ReviewError(
            _("{command} has not been confirmed.").format(command=spelled(suggestion.command)),
            hint=_("Run this in a terminal, or repeat the command after --confirm, in quotes."),
        )
    if not click.confirm(plain(verification.question(review, suggestion)), err=True):
        raise ReviewError(_("Nothing was run."), hint=_("Answer y to run it."))
    click.echo(_("Running. Ctrl-C stops it."), err=True)
    return suggestion.command


def _words(line: str, suggestion: Suggestion) -> tuple[str, ...]:
    try:
        return suggestion.command if line == spelled(suggestion.command) else tuple(shlex.split(line))
    except ValueError as error:
        raise BadInput(
            _("--confirm cannot be read: {cause}.").format(cause=error),
            hint=_("Copy it from `review-lsp verify --list`."),
        ) from None


def _show(result: Verification, changed: list[str]) -> None:
    if result.truncated:
        warn(_("Only the last 32 KiB of the output are shown."))
    if result.output:
        say(result.output.removesuffix("\n"))
    click.secho(plain(result.claim.title), fg="green" if result.passed else "red", bold=True)
    for note in result.notes:
        say(note)
    if changed:
        paths = ", ".join(changed[:3] + ["…"] * (len(changed) > 3))
        warn(_("This result is stale. Changed since the command started: {paths}").format(paths=paths))
