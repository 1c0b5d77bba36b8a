"""`log`"""

import sys
import time

import click
from msgspec import structs

from review_lsp.cli.options import current_actor, current_review, json_option, worktree_path
from review_lsp.cli.terminal import one_line, print_json
from review_lsp.core.language import N_, _
from review_lsp.review.journal import history

_STATES = {
    "undone": N_("undone"),
    "skipped": N_("passed over"),
    "interrupted": N_("interrupted"),
    "pending": N_("under way"),
}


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
        current_actor().require_person()  # the bytes are not masked
        sys.stdout.buffer.write(history.saved_bytes(review, entry, path and worktree_path(review, path), after=after))
    elif as_json:
        print_json({"entries": [structs.asdict(one) | {"paths": paths} for one, paths in history.log(review, count)]})
    else:
        for one, _paths in history.log(review, count):
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.time))
            state = click.style(f" ({_(_STATES[one.state])})", dim=True) if one.state in _STATES else ""
            click.echo(f"{one.id:5}  {when}  {one.front_end:4} {one.verb:8} {one_line(one.summary)}{state}")
