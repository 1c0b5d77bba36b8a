"""`status --all-worktrees`: the project's queue."""

import click
from msgspec import structs

from review_lsp.cli.options import current_actor
from review_lsp.cli.terminal import one_line, print_json
from review_lsp.core.language import _, padded
from review_lsp.review.batches.queue import worktree_queue, worktree_reviews
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.wording import describe_left
from review_lsp.review.state.review import Review


def print_worktrees(review: Review, as_json: bool) -> None:
    rows = []
    for other in worktree_reviews(review):
        changes = list_changes(other)
        rows.append(
            (worktree_queue(other, current_actor()), sum(len(change.hunks) for change in changes), len(changes))
        )
    if as_json:
        print_json({"worktrees": [structs.asdict(queue) | {"hunks": hunks} for queue, hunks, _files in rows]})
        return
    for queue, hunks, files in rows:
        counts = _("{queued} queued, {rejections} rejections to send").format(**structs.asdict(queue))
        at_work = [_("an agent is at work on batch {id}").format(id=queue.turn)] if queue.turn else []
        click.secho(one_line(f"{queue.root}  {queue.branch or _('(detached)')}"), bold=True)
        click.echo("  " + " · ".join([describe_left(hunks, files), counts, *at_work]))
        for file in queue.files:
            click.echo(f"  {one_line(file.path or _('whole review'))}")
            for comment in file.comments:
                status = padded(_(comment.status), 9)
                click.echo(f"    {comment.line or '':>5}  {comment.id}  {status}  {one_line(comment.text[:80])}")
