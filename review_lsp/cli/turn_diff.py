"""`diff --since-batch`"""

from collections.abc import Sequence

import click
from msgspec import structs

from review_lsp.cli.options import current_actor
from review_lsp.cli.rendering import diff_lines
from review_lsp.cli.terminal import print_json
from review_lsp.core.language import ngettext
from review_lsp.review.batches.evidence import last_turn
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.seen import remember_shown
from review_lsp.review.state.review import Review
from review_lsp.review.views import diff_view


def print_last_turn(review: Review, paths: Sequence[str], as_json: bool, reveal: bool) -> None:
    changes = last_turn(review, paths)
    if as_json:
        print_json(diff_view(review, changes, paths, reveal=reveal))
    else:
        count = len(changes)
        heading = ngettext("The last turn changed {count} file.", "The last turn changed {count} files.", count)
        lines = diff_lines(review, changes, [], [], paths, reveal)
        click.echo("\n".join([heading.format(count=count), *lines]))
    # So that an `approve` after this takes no more than it showed.
    ids = {hunk.id for change in changes for hunk in change.hunks}
    seen = [structs.replace(c, hunks=tuple(h for h in c.hunks if h.id in ids)) for c in list_changes(review, paths)]
    remember_shown(review, current_actor(), seen, paths)
