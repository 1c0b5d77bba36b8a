"""Deciding: accept, reject, approve, undo, redo, log."""

import os
import re
import sys
import time

import click
from msgspec import structs

from review_lsp.cli.options import current_actor, current_review, json_option, scope_option, worktree_path
from review_lsp.cli.terminal import one_line, print_json, say
from review_lsp.core.errors import BadInput
from review_lsp.core.language import N_, _
from review_lsp.core.result import Result
from review_lsp.review.journal import history
from review_lsp.review.listing.seen import last_shown
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts import accepting, rejecting
from review_lsp.review.verdicts.selection import Selection

_STATES = {
    "undone": N_("undone"),
    "skipped": N_("passed over"),
    "interrupted": N_("interrupted"),
    "pending": N_("under way"),
}

targets_argument = click.argument(
    "targets", nargs=-1, required=True, metavar="ID|PATH...", type=click.Path(readable=False)
)


def _choice(review: Review, targets: tuple[str, ...]) -> Selection:
    if "" in targets:  # an unset shell variable must not mean the whole folder
        raise BadInput(_("An id or a path is empty."), hint=_("Write . for this folder."))
    ids = [target for target in targets if re.fullmatch("[0-9a-f]{12}", target) and not os.path.lexists(target)]
    paths = [worktree_path(review, target) for target in targets if target not in ids]
    return Selection(ids, paths, last_shown(review, current_actor()))


def report(outcome: Result) -> None:
    say(outcome.message, *outcome.notes)


@click.command()
@targets_argument
@scope_option
def accept(targets: tuple[str, ...], scope: str | None) -> None:
    """Accept hunks, or what you were shown of files and folders. Changes neither files nor git's index."""
    review = current_review(scope)
    report(accepting.accept(review, current_actor(), _choice(review, targets)))


@click.command()
@targets_argument
@click.option("-m", "--message", "reason", default="", metavar="WHY", help="Tell the agent why.")
@scope_option
def reject(targets: tuple[str, ...], reason: str, scope: str | None) -> None:
    """Put back the text from before hunks, or from before what you were shown of files and folders."""
    review = current_review(scope)
    report(rejecting.reject(review, current_actor(), _choice(review, targets), reason))


@click.command()
@click.option("-m", "--message", "note", default="", metavar="NOTE", help="Queue a note for the agent.")
@scope_option
def approve(note: str, scope: str | None) -> None:
    """Accept all that the last diff showed. The next one shows only what came after."""
    review = current_review(scope)
    report(accepting.approve(review, current_actor(), last_shown(review, current_actor()), note))


@click.command()
@click.option(
    "--skip", is_flag=True, help="Leave the last action as it is, so that the next undo reaches the one before."
)
def undo(skip: bool) -> None:
    """Take back the last accept, approve, reject, fix or comment deletion."""
    report(history.undo(current_review(), current_actor(), skip=skip))


@click.command()
def redo() -> None:
    """Do again what the last undo took back."""
    report(history.redo(current_review(), current_actor()))


@click.command()
@click.argument("entry", required=False, type=click.IntRange(1, 2**62))
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--after", is_flag=True, help="Print the bytes from after ENTRY instead.")
@click.option(
    "-n", "--count", default=50, type=click.IntRange(1, 2**62), show_default=True, help="How many entries to list."
)
@json_option
def log(entry: int | None, path: str | None, after: bool, count: int, as_json: bool) -> None:
    """List the journal, or print the bytes that PATH held before ENTRY."""
    review = current_review()
    if entry:
        sys.stdout.buffer.write(history.saved_bytes(review, entry, path and worktree_path(review, path), after=after))
    elif as_json:
        print_json({"entries": [structs.asdict(one) | {"paths": paths} for one, paths in history.log(review, count)]})
    else:
        for one, _paths in history.log(review, count):
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.time))
            state = click.style(f" ({_(_STATES[one.state])})", dim=True) if one.state in _STATES else ""
            click.echo(f"{one.id:5}  {when}  {one.front_end:4} {one.verb:8} {one_line(one.summary)}{state}")
