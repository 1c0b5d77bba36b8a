"""Work that others do: an agent's turn, AI review, verification. Their modules import slowly, so only on use."""

from pathlib import Path
from typing import TYPE_CHECKING

from review_lsp.agents.audience import Audience, PermissionRequest, Progress
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.core.settings.check_config import Preset
from review_lsp.core.text import spelled_out
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.client import CannotAsk
from review_lsp.lsp.commands.declaring import command, done
from review_lsp.lsp.jobs import Job
from review_lsp.lsp.remarks import as_diff
from review_lsp.review.remarks.comments import find_comment

if TYPE_CHECKING:
    from review_lsp.review.batches.timeline import Receipt
    from review_lsp.review.checks.runs import Run

_OUTPUT_SHOWN = 600  # characters of a verification's output in a message


@command(waits=True)
def submit(
    at: RequestContext,
    *,
    agent: str | None = None,
    note: str = "",
    model: str | None = None,
    effort: str | None = None,
    fresh: bool = False,
    all_worktrees: bool = False,
    print: bool = False,
) -> Result:
    """Send the queue to an agent; answers when the turn ends. Gives the batch as `id` and, with `print`, its prompt as
    `text`, for pasting."""
    from review_lsp.review.batches import submitting

    review, order = at.review, submitting.Order(note, agent or None, model or None, effort or None, fresh)
    with at.worktree.jobs.run("submit", _("The agent is working on your comments")) as job:
        if print:
            prompt, receipt = submitting.print_prompt(
                review, at.actor, note, _audience(at, job, review.repository.root)
            )
            result = Result(receipt.message, receipt.notes, receipt.batch.id, prompt, "md")
        elif all_worktrees:
            results = submitting.submit_everywhere(
                review, at.actor, order, lambda root: _audience(at, job.in_worktree(root), root)
            )
            lines = {
                root: str(each) if isinstance(each, ReviewError) else each.message for root, each in results.items()
            }
            received = {root: each for root, each in results.items() if not isinstance(each, ReviewError)}
            notes = [f"{root}: {note}" for root, each in received.items() for note in each.notes]
            result = Result("\n".join(f"{root}: {line}" for root, line in lines.items()), notes)
        else:
            result = _received(submitting.submit(review, at.actor, order, _audience(at, job, review.repository.root)))
        job.end(result.message)
    return result


@command()
def report(at: RequestContext, *, text: str, id: str | None = None) -> Result:
    """Read the outcomes in an agent's pasted reply."""
    from review_lsp.review.batches.pulling import report_reply

    return _received(report_reply(at.review, text, id))


@command()
def release(at: RequestContext, *, id: str | None = None) -> Result:
    """Return a batch's comments to the queue."""
    from review_lsp.review.batches import undoing

    return undoing.release(at.review, at.actor, id)


@command()
def undo_turn(at: RequestContext, *, id: str | None = None) -> Result:
    """Take back all that an agent's turn changed."""
    from review_lsp.review.batches import undoing

    return undoing.undo_turn(at.review, at.actor, id)


@command()
def evidence(at: RequestContext, *, id: str, reveal: bool = False) -> Result:
    """What the agent changed for a comment, as a diff in `text`."""
    from review_lsp.review.batches.evidence import for_comment

    if reveal:
        at.actor.require_person()
    if changes := for_comment(at.review, find_comment(at.review, id).id):
        return Result("", (), id, as_diff(changes, reveal=reveal), "diff")
    return done(_("No turn has changed the code at comment {id}.").format(id=id), id)


@command(waits=True)
def check(
    at: RequestContext,
    *,
    hunk: str = "",
    request: str = "",
    agent: str | None = None,
    preset: Preset | None = None,
    criteria: tuple[str, ...] = (),
) -> Result:
    """AI review of a hunk, a file, a folder or the scope; answers when it ends. `request` is words such as "the auth
    module". Gives the run as `id`."""
    from review_lsp.review.checks import running, views

    asked = running.CheckRequest(
        hunks=(hunk,) if hunk else (),
        paths=() if hunk or request else tuple(at.paths),
        words=request,
        criteria=criteria,
        preset=preset,
        agent=agent or None,
    )
    ended: set[int] = set()

    def progress(run: "Run") -> None:
        for task in run.tasks:
            if task.state in ("done", "failed") and task.number not in ended:
                ended.add(task.number)
                job.output("tool", views.describe_task(task))
        if run.tasks:
            job.report("{}/{}".format(*run.progress), 100 * run.progress[0] // max(run.progress[1], 1))

    with at.worktree.jobs.run("check", _("AI review")) as job:
        run = running.check(at.review.reopened(), asked, progress, job.cancel)
        found = [each.finding for each in run.reported if not each.finding.dismissed]
        job.end(message := f"{views.describe_findings(found)}. {views.describe_run(run)}")
    return Result(message, views.remarks(run), run.id)


@command("uri", waits=True)
def explain(at: RequestContext, *, hunk: str = "", agent: str | None = None) -> Result:
    """Explain a hunk or file, as Markdown in `text`."""
    from review_lsp.review.checks import explaining, views

    with at.worktree.jobs.run("explain", _("Explaining")) as job:
        hunks, paths = ([hunk], []) if hunk else ([], [at.path])
        told = explaining.explain(at.review.reopened(), hunks=hunks, paths=paths, agent=agent, cancel=job.cancel)
        job.end(usage := views.describe_usage(told.usage))
    return Result(usage, told.notices, None, told.text, "md")


@command(waits=True)
def verify(at: RequestContext, *, name: str = "") -> Result | None:
    """Run a suggested command, once the person confirms it. Gives its output as `text`. Without `name`, asks."""
    from review_lsp.review.remarks import verification

    names = [name] if name else [each.name for each in verification.suggestions(at.review)]
    if not names:
        raise ReviewError(_("No command is suggested."), hint=_("Add one under [verify] in the configuration."))
    chosen = at.client.choose(_("Which command?"), names) if len(names) > 1 else 0
    if chosen is None:
        return None
    suggestion = verification.find_suggestion(at.review, names[chosen])
    if not at.client.confirm(verification.question(at.review, suggestion), _("Run")):
        return None
    with at.worktree.jobs.run("verify", _("Verifying")) as job:
        result = verification.run(at.worktree.review(), at.actor, suggestion, suggestion.command, job.cancel)
        at.worktree.jobs.keep(result)
        job.output("text", result.output)
        job.end(result.claim.title)
    last = [] if result.passed or at.client.plugin.reports else [result.output[-_OUTPUT_SHOWN:]]
    return Result(result.claim.title, last, None, result.output)


@command()
def queue_failure(at: RequestContext) -> Result:
    """Queue a comment that says how the last verification failed. Gives `id`."""
    from review_lsp.review.remarks import verification

    if (result := at.worktree.jobs.verified) is None:
        raise ReviewError(_("Nothing has been verified here yet."), hint=_("Run a verification first."))
    key = verification.queue_failure(at.review, at.actor, result)
    return done(_("Comment {id} is queued.").format(id=key), key)


@command()
def cancel(at: RequestContext) -> Result:
    """Stop the turn, AI review and verification that this editor started in the worktree."""
    if not at.worktree.jobs.cancel():
        raise ReviewError(
            _("Nothing that this editor started is running."),
            hint=_("Stop it where it was started, or release its batch."),
        )
    return done(_("Stopping."))


def _received(receipt: "Receipt") -> Result:
    return Result(receipt.message, receipt.notes, receipt.batch.id)


def _audience(at: RequestContext, job: Job, root: str) -> Audience:
    def progress(step: Progress) -> None:
        job.output(step.kind, step.text)
        if step.kind == "notice" and not at.client.has_plugin:
            at.client.warn(step.text)

    def permit(request: PermissionRequest) -> str | None:
        from review_lsp.agents.permissions import is_edit_inside

        # Not masked: the person must see exactly what they allow.
        details = [detail for detail in (request.command, *request.paths) if detail not in request.title]
        question = "\n".join([_("{agent} asks: {title}").format(agent=request.agent, title=request.title), *details])
        choices = sorted(request.choices, key=lambda each: each.kind != "allow_once")  # the first is the default button
        try:
            chosen = at.client.choose(spelled_out(question), [each.label for each in choices], job.cancel)
        except CannotAsk:  # so nobody attends
            return request.choice("allow_once") if is_edit_inside(Path(root), request) else None
        return None if chosen is None else choices[chosen].id

    return Audience(progress, permit, job.cancel)
