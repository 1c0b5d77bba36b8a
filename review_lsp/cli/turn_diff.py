"""`diff --since-batch`"""

from collections.abc import Sequence

import click

from review_lsp.cli.diff_output import DiffOutput
from review_lsp.cli.options import current_actor
from review_lsp.cli.terminal import print_json
from review_lsp.core.language import ngettext
from review_lsp.review.batches.evidence import last_turn
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.seen import mark_hunks_seen
from review_lsp.review.state.review import Review
from review_lsp.review.views.listing import diff_view


def print_last_turn(review: Review, paths: Sequence[str], as_json: bool, reveal: bool) -> None:
    changes = last_turn(review, paths)
    if as_json:
        print_json(diff_view(review, changes, paths, reveal=reveal))
    else:
        count = len(changes)
        heading = ngettext("The last turn changed {count} file.", "The last turn changed {count} files.", count)
        lines = DiffOutput(review, [], paths, reveal).lines(changes)
        click.echo("\n".join([heading.format(count=count), *lines]))
    ids = {hunk.id for change in changes for hunk in change.hunks}
    mark_hunks_seen(review, current_actor(), list_changes(review, paths), ids)
