"""Looking at the review: status, diff, scope, reviews."""

import os

import click

from review_lsp.cli.options import (
    current_actor,
    current_review,
    json_option,
    latest_review,
    reveal_option,
    scope_option,
    worktree_paths,
)
from review_lsp.cli.terminal import one_line, print_json, say
from review_lsp.core.language import _, padded
from review_lsp.core.paths import as_typed, within
from review_lsp.review.listing.changes import list_changes, require_known
from review_lsp.review.listing.looks import since_last_look
from review_lsp.review.listing.order import in_reading_order
from review_lsp.review.listing.seen import mark_listed, mark_seen
from review_lsp.review.listing.wording import describe_left, describe_scope
from review_lsp.review.opening import set_scope
from review_lsp.review.views.groups import group_views, whole_group_view
from review_lsp.review.views.hunks import cached_file_views, with_accepted_by
from review_lsp.review.views.listing import diff_view


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Show accepted hunks too.")
@click.option("--since", metavar="WHEN", help="Show less: look, turn[:ROUND], round:A[..B], comment:ID or tour.")
@click.option("--since-batch", is_flag=True, help="The same as --since turn.")
@click.option("--no-groups", is_flag=True, help="Show every hunk in full, rather than each mechanical change once.")
@reveal_option
@scope_option
@json_option
def diff(
    paths: tuple[str, ...],
    everything: bool,
    since: str | None,
    since_batch: bool,
    no_groups: bool,
    reveal: bool,
    scope: str | None,
    as_json: bool,
) -> None:
    """Show what is unreviewed: groups of mechanical changes, then the other hunks, with comments and findings."""
    review = latest_review(scope)
    chosen = worktree_paths(review, paths)
    if since or since_batch:
        from review_lsp.cli.since_output import print_since

        print_since(review, since or "turn", chosen, as_json, reveal)
        return
    require_known(review, chosen)
    changes = in_reading_order(review, list_changes(review, chosen, everything=everything), chosen)
    if as_json:
        print_json(diff_view(review, changes, chosen, reveal=reveal, for_person=not current_actor().is_agent))
    else:
        from review_lsp.cli.diff_output import DiffOutput
        from review_lsp.cli.purpose_output import purpose_lines
        from review_lsp.review.remarks.comments import list_comments
        from review_lsp.review.remarks.findings import list_findings

        readable = list_comments(review, for_agent=current_actor().is_agent)
        threads = [thread for thread in readable if within(thread.path or "", chosen)]
        findings = [finding for finding in list_findings(review, changes) if within(finding.path, chosen)]
        left = [count for change in changes if (count := sum(not hunk.accepted for hunk in change.hunks))]
        scope_name = describe_scope(str(review.scope), review.narrowed(chosen))
        heading = _("{left} · scope {scope}").format(left=describe_left(sum(left), len(left)), scope=scope_name)
        output = DiffOutput(review, [] if no_groups else group_views(review, changes, reveal=reveal), chosen, reveal)
        click.echo(
            "\n".join(
                [
                    one_line(heading),
                    *purpose_lines(review),
                    *output.lines(changes, [*threads, *findings], since_last_look(review, changes)),
                ]
            )
        )
        if not left:
            from review_lsp.review.listing.explaining import explain_empty
            from review_lsp.review.status import warnings

            say(*explain_empty(review), *warnings(review, changes))
    mark_seen(review, current_actor(), changes)  # only now: a reader that closed the pipe has not seen it all


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="List files whose hunks are all accepted too.")
@click.option("--all-worktrees", is_flag=True, help="List the open comments of every worktree, by file.")
@click.option("--why", is_flag=True, help="Say why each of the trunk's commits stays in the review, or left it.")
@reveal_option
@scope_option
@json_option
def status(
    paths: tuple[str, ...],
    everything: bool,
    all_worktrees: bool,
    why: bool,
    reveal: bool,
    scope: str | None,
    as_json: bool,
) -> None:
    """Say what is left to review, and what is queued."""
    from msgspec import structs

    from review_lsp.cli.purpose_output import purpose_lines
    from review_lsp.core.remarks.untested import describe_total
    from review_lsp.review.listing.explaining import describe_comparison, describe_reasons, reasons
    from review_lsp.review.listing.purpose import purpose
    from review_lsp.review.remarks.comments import list_comments
    from review_lsp.review.remarks.findings import list_findings
    from review_lsp.review.status import status as summarise

    review = latest_review(scope)
    if all_worktrees:
        from review_lsp.cli.worktrees import print_worktrees

        print_worktrees(review, as_json)
        return
    chosen = worktree_paths(review, paths)
    require_known(review, chosen)
    changes = list_changes(review, chosen)
    listed = in_reading_order(review, list_changes(review, chosen, everything=True) if everything else changes, chosen)
    findings = [finding for finding in list_findings(review, changes) if within(finding.path, chosen)]
    summary = structs.replace(
        summarise(review, changes, list_comments(review), findings), paths=as_typed(review.narrowed(chosen))
    )
    mark_listed(review, current_actor(), changes)
    if as_json:
        files = cached_file_views(review, listed, reveal=reveal)
        files = files if current_actor().is_agent else with_accepted_by(review, listed, files)
        print_json(structs.asdict(summary) | {"files": files, "why": reasons(review), "purpose": purpose(review)})
    else:
        left, scope_name = describe_left(summary.hunks, summary.files), describe_scope(summary.scope, summary.paths)
        left += f" (+{summary.added} -{summary.removed})" if summary.hunks else ""
        say(_("{left} · scope {scope}").format(left=left, scope=scope_name), *summary.explanation)
        if why:
            comparison = [] if summary.explanation else [describe_comparison(review)]
            say(*comparison, *map(one_line, describe_reasons(review)))
        lines = [line + "\n" for line in purpose_lines(review, titles_only=True)]
        for change in listed:
            sizes = [hunk.size for hunk in change.hunks if not hunk.accepted]
            size = f"+{sum(added for added, _removed in sizes)} -{sum(removed for _added, removed in sizes)}"
            lines.append(f"  {padded(_(change.status), 10)} {len(sizes):4}  {size:12} {one_line(change.path)}\n")
        click.echo("".join(lines), nl=False)
        counts = _("Comments: {queued} queued, {sent} sent, {addressed} addressed, {outdated} outdated")
        say(counts.format(**structs.asdict(summary)))
        if summary.open:
            say(_("Open threads that are not in the queue: {count}").format(count=summary.open))
        say(
            _("Rejections to send: {rejections} · Findings: {findings}").format(**structs.asdict(summary)),
            *(describe_total(summary.coverage) if summary.coverage else ()),
            *summary.warnings,
        )


@click.command()
@click.argument("key", metavar="[ID]", required=False)
@reveal_option
@scope_option
@json_option
def groups(key: str | None, reveal: bool, scope: str | None, as_json: bool) -> None:
    """List the groups of mechanical changes, or show every place of one."""
    from review_lsp.cli.group_output import group_lines, group_title

    review = latest_review(scope)
    changes = list_changes(review)
    views = (
        [whole_group_view(review, changes, key, reveal=reveal)] if key else group_views(review, changes, reveal=reveal)
    )
    if as_json:
        print_json({"groups": views})
    elif key:
        click.echo("\n".join(group_lines(views[0], all_kept=True)))
    else:
        click.echo("\n".join(map(group_title, views)) or _("No groups."))
    mark_listed(review, current_actor(), changes)


@click.command("scope")
@click.argument("scope", required=False)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
def scope_command(scope: str | None, paths: tuple[str, ...]) -> None:
    """Show or set which versions the review compares, and in which PATHS.

    SCOPE is auto, working, staged, branch:BASE, commit:REV, A..B, A...B, pr:NUMBER or folder:PATH.
    """
    review = current_review(pull="stay" if scope else "enter")
    if scope:
        review = set_scope(review, current_actor(), scope, worktree_paths(review, paths), os.getcwd())
    say(describe_scope(str(review.scope), review.paths))
    if review.scope.kind == "pr":
        say(_("Its worktree is {root}").format(root=review.repository.root))


@click.command()
@json_option
def reviews(as_json: bool) -> None:
    """List the repository's reviews, also those whose branch is gone."""
    from review_lsp.review.status import list_reviews

    found = list_reviews(current_review())
    if as_json:
        print_json({"reviews": found})
        return
    for one in found:
        name = (one.branch or _("(detached)")) + (" " + _("(gone)") if one.gone else "")
        comments = _("open comments: {count}").format(count=one.open_comments)
        say(f"{'*' if one.current else ' '} {one.id:3}  {name}  {one.scope}  {comments}  {one.root}")
