"""`status --all-worktrees`: the inbox."""

import click
from msgspec import structs

from review_lsp.cli.options import current_actor
from review_lsp.cli.terminal import one_line, print_json
from review_lsp.core.language import _, padded
from review_lsp.review.batches.queue import worktree_queue
from review_lsp.review.inbox import describe_overlap, inbox
from review_lsp.review.opening import open_review
from review_lsp.review.state.review import Review


def print_worktrees(review: Review, as_json: bool) -> None:
    rows = []
    for summary in inbox(review):
        is_readable = summary.state != "failed"
        queue = worktree_queue(open_review(summary.root, pull="stay"), current_actor()) if is_readable else None
        rows.append((summary, queue))
    if as_json:
        print_json(
            {
                "worktrees": [
                    structs.asdict(summary) | (structs.asdict(queue) if queue else {}) for summary, queue in rows
                ]
            }
        )
        return
    for summary, queue in rows:
        click.secho(one_line(f"{summary.root}  {summary.branch or _('(detached)')}"), bold=True)
        click.echo(f"  {one_line(summary.label)}")
        for overlap in summary.overlaps:
            click.secho(f"  {one_line(describe_overlap(overlap))}", fg="yellow")
        for file in queue.files if queue else ():
            click.echo(f"  {one_line(file.path or _('whole review'))}")
            for comment in file.comments:
                status = padded(_(comment.status), 9)
                click.echo(f"    {comment.line or '':>5}  {comment.id}  {status}  {one_line(comment.text[:80])}")
