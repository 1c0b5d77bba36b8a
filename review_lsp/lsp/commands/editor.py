"""The commands that only an editor has: moving about, showing reports, and running work beside the editor."""

from review_lsp.commands.declaration import command
from review_lsp.core.changes.diff import Edit
from review_lsp.core.changes.merge import follow
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, padded
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.core.text import Span
from review_lsp.lsp import requests
from review_lsp.lsp.context import RequestContext
from review_lsp.lsp.wording import as_diff
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.listing.explaining import explain_empty
from review_lsp.review.listing.wording import describe_left
from review_lsp.review.remarks.comments import find_comment
from review_lsp.review.since.sections import compare_since, mark_shown
from review_lsp.review.views.groups import group_views

_OUTPUT_SHOWN = 600  # characters of a verification's output in a message


@command()
def next_(
    context: RequestContext, *, line: int = 0, kind: requests.Kind = "hunk", backward: bool = False
) -> Result | None:
    """Show the next `hunk`, `comment` or `finding`."""
    stop = requests.next_(context, line=line, kind=kind, backward=backward)
    if stop is None:
        return Result(_("There is no more of that."))
    if not stop.exists:
        return diff.handler(RequestContext(context.worktree, stop.path))
    context.client.show(stop.uri, f"{stop.path}:{stop.line}", stop.line - 1)
    return Result("", id=stop.id)


@command()
def status(context: RequestContext) -> Result:
    """Say where the review stands."""
    return Result(
        context.snapshot.summary + ".", (*context.snapshot.status.explanation, *context.snapshot.status.warnings)
    )


@command(needs_path=True)
def go_to(context: RequestContext, *, line: int, side: Side = "new") -> Result | None:
    """Show a line of a file. With `side: "old"`, it counts in the baseline."""
    file = context.document.file
    if file.change.new is None:
        return diff.handler(context)
    span = Span(line - 1, line)
    if side == "old":
        span = follow([Edit(hunk.old, hunk.new) for hunk in file.change.hunks if hunk.kind == "text"], span)
    row = context.document.index.line(max(span.start, 0))
    context.client.show(context.document.uri, f"{file.path}:{row + 1}", row)
    return Result("")


@command()
def diff(
    context: RequestContext,
    *,
    hunk: str | None = None,
    group: str | None = None,
    since_batch: bool = False,
    reveal: bool = False,
) -> Result:
    """The unreviewed changes of a hunk, a group, a file or the review, as a diff in `text`. Groups come first."""
    if reveal:
        context.actor.require_person()
    if group:
        return Result("", text=as_diff([], [requests.group_at(context, group, reveal=reveal)]), format="diff")
    changes = requests.changes_at(context, since_batch=since_batch, seeing=hunk is None)
    if not changes:
        return Result(describe_left(0, 0) + ".", tuple(explain_empty(context.review)))
    groups = [] if hunk or since_batch else group_views(context.review, changes, reveal=reveal)
    names = {} if since_batch or context.actor.is_agent else accepting_names(context.review, changes)
    return Result("", text=as_diff(changes, groups, hunk, reveal=reveal, accepted_by=names), format="diff")


@command(waits=True)
def doctor(context: RequestContext) -> Result:
    """Check git, the store, editors and agents; the report is `text`."""
    from review_lsp.review.doctor import diagnose

    found = list(diagnose(context.worktree.root))
    text = "".join(f"{each.state:5} {padded(each.subject, 14)} {each.detail}\n" for each in found)
    faults = [each.detail for each in found if each.state == "fault"]
    return Result(_("Something is wrong.") if faults else "", faults, None, text, None if faults else "txt")


@command()
def evidence(context: RequestContext, *, id: str, reveal: bool = False) -> Result:
    """What the agent changed for a comment, as a diff in `text`."""
    if reveal:
        context.actor.require_person()
    comparison = compare_since(context.review, f"comment:{find_comment(context.review, id).id}")
    if changes := [file.shown for file in comparison.files]:
        mark_shown(context.review, context.actor, comparison)
        return Result("", (), id, as_diff(changes, reveal=reveal), "diff")
    return Result(_("No turn has changed the code at comment {id}.").format(id=id), id=id)


@command(waits=True)
def verify(context: RequestContext, *, name: str = "") -> Result | None:
    """Run a suggested command, once the person confirms it. Gives its output as `text`. Without `name`, asks."""
    from review_lsp.review.remarks import verification

    names = [name] if name else [each.name for each in verification.suggestions(context.review)]
    if not names:
        raise ReviewError(_("No command is suggested."), hint=_("Add one under [verify] in the configuration."))
    chosen = context.choose(_("Which command?"), names) if len(names) > 1 else 0
    if chosen is None:
        return None
    suggestion = verification.find_suggestion(context.review, names[chosen])
    if not context.confirm(verification.question(context.review, suggestion), _("Run")):
        return None
    with context.worktree.jobs.run("verify", _("Verifying")) as job:
        result = verification.run(context.load_review(), context.actor, suggestion, suggestion.command, job.cancel)
        context.worktree.jobs.keep(result)
        job.output("text", result.output)
        job.end(result.claim.title)
    last = [] if result.passed or context.client.plugin.reports else [result.output[-_OUTPUT_SHOWN:]]
    return Result(result.claim.title, [*last, *result.notes], None, result.output)


@command()
def queue_failure(context: RequestContext) -> Result:
    """Queue a comment that says how the last verification failed. Gives `id`."""
    from review_lsp.review.remarks import verification

    if (result := context.worktree.jobs.verified) is None:
        raise ReviewError(_("Nothing has been verified here yet."), hint=_("Run a verification first."))
    key = verification.queue_failure(context.review, context.actor, result)
    return Result(_("Your comment is queued."), id=key)


@command()
def cancel(context: RequestContext) -> Result:
    """Stop the agent's turn in the worktree, and the AI review and verification that this editor started."""
    if not context.worktree.jobs.cancel():
        raise ReviewError(
            _("Nothing that this editor started is running."),
            hint=_("Stop it where it was started, or release its batch."),
        )
    return Result(_("Stopping."))
