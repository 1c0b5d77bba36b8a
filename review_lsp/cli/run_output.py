"""Checks and runs in the terminal."""

from collections.abc import Iterator, Sequence

import click
from click import style

from review_lsp.cli.rendering import finding_lines
from review_lsp.cli.terminal import one_line, plain
from review_lsp.core.language import _, listed
from review_lsp.review.checks.runs import WORDS, Run, Work
from review_lsp.review.checks.views import describe_findings, describe_run, describe_task, describe_usage, remarks
from review_lsp.review.listing.wording import describe_scope
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.views.remarks import finding_view, place_of

_COLOURS = {"done": "green", "failed": "red", "cancelled": "yellow"}


class Ticker:
    """Prints each task once, as it ends, with what it found."""

    def __init__(self, *, err: bool) -> None:
        self._err = err
        self._told: set[int] = set()
        self._shown: set[str] = set()

    def __call__(self, run: Run) -> None:
        for task in run.tasks:
            if task.state in ("done", "failed") and task.number not in self._told:
                self._told.add(task.number)
                lines = [f"[{len(self._told)}/{len(run.tasks)}] {one_line(describe_task(task))}  {_outcome(task)}"]
                for view in (finding_view(each.finding) for each in task.reported if not each.finding.dismissed):
                    if view.id in self._shown:
                        continue
                    self._shown.add(view.id)
                    lines.append(f"    {_(view.severity)}  {one_line(place_of(view))}  {one_line(view.title)}")
                click.echo("\n".join(lines), err=self._err)


def report_lines(run: Run | None, findings: Sequence[Finding], *, tasks: bool = False) -> Iterator[str]:
    for finding in findings:
        yield from finding_lines(finding_view(finding))
        if finding.claim.fix is not None:
            yield from (style(f"┃ + {line}", fg="green") for line in plain(finding.claim.fix).splitlines())
        yield ""
    if run:
        yield from _plan_lines(run, tasks=tasks or run.state == "planned")
        yield from (style(one_line(remark), fg="yellow") for remark in remarks(run))
        yield one_line(describe_run(run))
    if run is None or run.state != "planned":
        yield style(describe_findings(findings), bold=True)


def _plan_lines(run: Run, *, tasks: bool) -> Iterator[str]:
    if run.resolver:
        chosen = describe_scope(run.scope, run.paths) if run.resolver.state == "done" else "?"
        yield f"{one_line(f'“{run.request}” → {chosen}. {run.resolution}')}  {_outcome(run.resolver)}"
    for matched in run.criteria if tasks or len(run.criteria) > 1 else ():
        criterion = matched.criterion
        spent = "" if run.state == "planned" else style(f"  {describe_usage(run.usage_of(matched))}", dim=True)
        yield f"{style(one_line(criterion.name), bold=True)}  {one_line(criterion.description)}{spent}"
        if tasks and matched.partitioner:
            split = _("partition of {files}: {how}").format(files=", ".join(matched.files), how=criterion.partition)
            yield f"  {one_line(split)}  {_outcome(matched.partitioner)}"
        for task in run.tasks_of(matched) if tasks else ():
            yield f"  {task.number:>3} {one_line(', '.join(task.files))}  {_outcome(task)}"
            yield from (style(f"      {one_line(t)}", dim=True) for t in (task.focus, task.reason, task.summary) if t)


def _outcome(work: Work) -> str:
    marks = [_("from the cache")] if work.cached else [describe_usage(work.usage)] if work.seconds else []
    return style(_(WORDS[work.state]), fg=_COLOURS.get(work.state)) + style(listed(["", *marks]), dim=True)
