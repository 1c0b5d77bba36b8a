"""The pages of AI review: all runs, one run, one criterion of it, one task."""

from starlette.responses import Response

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.batches.queue import preview
from review_lsp.review.checks.runs import Run, list_runs, read_run
from review_lsp.review.remarks.findings import stored_findings
from review_lsp.web.remarks import chosen_severities
from review_lsp.web.requests import PageRequest


def list_page(request: PageRequest) -> Response:
    return request.render("runs/list.html", runs=list_runs(request.review))


def run_page(request: PageRequest) -> Response:
    return _render(request, "runs/run.html", _run(request))


def criterion_page(request: PageRequest) -> Response:
    run, name = _run(request), request.http.path_params["criterion"]
    for matched in run.criteria:
        if matched.criterion.name == name:
            return _render(request, "runs/criterion.html", run, matched=matched)
    raise ReviewError(_("This run has no criterion {name}.").format(name=name), hint=_("Go back to the run."))


def task_page(request: PageRequest) -> Response:
    run, number = _run(request), request.http.path_params["task"]
    for task in run.tasks:
        if task.number == number:
            return _render(request, "runs/task.html", run, task=task)
    raise ReviewError(_("This run has no task {number}.").format(number=number), hint=_("Go back to the run."))


def check_dialog(request: PageRequest) -> Response:
    return request.render("dialogs/check.html", agents=preview(request.review).agents)


def _run(request: PageRequest) -> Run:
    return read_run(request.review, request.http.path_params["run"])


def _render(request: PageRequest, template: str, run: Run, **values: object) -> Response:
    today = {finding.id: finding for finding in stored_findings(request.review) if not finding.dismissed}
    return request.render(template, run=run, today=today, chosen=chosen_severities(request), **values)
