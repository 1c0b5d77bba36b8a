"""AI review. The use cases import slowly, so only on use."""

from typing import TYPE_CHECKING

from review_lsp.agents.audience import Progress
from review_lsp.commands.context import Context
from review_lsp.commands.declaration import command
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.core.settings.check_config import Preset

if TYPE_CHECKING:
    from review_lsp.review.checks.runs import Run


@command(waits=True)
def check(
    context: Context,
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
        paths=() if hunk or request else tuple(context.paths),
        words=request,
        criteria=criteria,
        preset=preset,
        agent=agent or None,
    )
    ended: set[int] = set()

    def show_progress(run: "Run") -> None:
        for task in run.tasks:
            if task.state in ("done", "failed") and task.number not in ended:
                ended.add(task.number)
                job.audience("").progress(Progress("tool", views.describe_task(task)))
        if run.tasks:
            done, total = run.progress
            job.report(f"{done}/{total}", 100 * done // max(total, 1))

    with context.job("check", _("AI review")) as job:
        run = running.check(context.review.reopened(), asked, show_progress, job.cancel)
        found = [each.finding for each in run.reported if not each.finding.dismissed]
        message = f"{views.describe_findings(found)}. {views.describe_run(run)}"
        job.end(message)
    return Result(message, views.remarks(run), run.id)


@command(needs_path=True, waits=True)
def explain(context: Context, *, hunk: str = "", agent: str | None = None) -> Result:
    """Explain a hunk or file, as Markdown in `text`."""
    from review_lsp.review.checks import explaining, views

    hunks, paths = ([hunk], []) if hunk else ([], [context.path])
    with context.job("explain", _("Explaining")) as job:
        told = explaining.explain(context.review.reopened(), hunks=hunks, paths=paths, agent=agent, cancel=job.cancel)
        usage = views.describe_usage(told.usage)
        job.end(usage)
    return Result(usage, told.notices, text=told.text, format="md")


@command(waits=True)
def tour(context: Context, *, agent: str | None = None) -> Result:
    """Have an agent write a guided tour; answers when it ends. `review-lsp/changes` shows it, as `tour`."""
    from review_lsp.review.checks import touring, views

    with context.job("explain", _("Writing a tour")) as job:
        told = touring.write_tour(context.review.reopened(), context.actor, agent=agent, cancel=job.cancel)
        job.end(views.describe_usage(told.usage))
    return Result(_("The tour is ready, and the files are listed in its order."), told.notices)


@command()
def queue_summary(context: Context, *, id: str) -> Result:
    """Queue the summary of an AI review's run as a comment on the whole review. Gives the comment's `id`."""
    from review_lsp.review.checks import runs, sending

    key = sending.queue_summary(context.review, context.actor, runs.read_run(context.review, id))
    return Result(_("The run's summary is queued."), id=key)
