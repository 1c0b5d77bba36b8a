"""The pages of AI review: all runs, one run, one criterion of it, one task."""

from starlette.responses import Response

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.checks.runs import Run, list_runs, read_run
from review_lsp.review.remarks.findings import stored_findings
from review_lsp.web.remarks import chosen_severities
from review_lsp.web.visit import Visit


def list_page(visit: Visit) -> Response:
    return visit.render("runs/list.html", runs=list_runs(visit.review))


def run_page(visit: Visit) -> Response:
    return _render(visit, "runs/run.html", _run(visit))


def criterion_page(visit: Visit) -> Response:
    run, name = _run(visit), visit.request.path_params["criterion"]
    for matched in run.criteria:
        if matched.criterion.name == name:
            return _render(visit, "runs/criterion.html", run, matched=matched)
    raise ReviewError(_("This run has no criterion {name}.").format(name=name), hint=_("Go back to the run."))


def task_page(visit: Visit) -> Response:
    run, number = _run(visit), visit.request.path_params["task"]
    for task in run.tasks:
        if task.number == number:
            return _render(visit, "runs/task.html", run, task=task)
    raise ReviewError(_("This run has no task {number}.").format(number=number), hint=_("Go back to the run."))


def _run(visit: Visit) -> Run:
    return read_run(visit.review, visit.request.path_params["run"])


def _render(visit: Visit, template: str, run: Run, **values: object) -> Response:
    today = {finding.id: finding for finding in stored_findings(visit.review) if not finding.dismissed}
    return visit.render(template, run=run, today=today, chosen=chosen_severities(visit), **values)
