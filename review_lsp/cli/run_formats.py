"""A check's result in each of its formats."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import click

from review_lsp import __version__
from review_lsp.cli.options import english_for_json
from review_lsp.cli.run_output import report_lines
from review_lsp.cli.terminal import plain, print_json
from review_lsp.core.language import _
from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.paths import encode_path
from review_lsp.review.checks.runs import Run
from review_lsp.review.checks.views import describe_findings, describe_run, describe_task, remarks, run_view
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.views.hunks import line_numbers
from review_lsp.review.views.remarks import finding_view, place_of

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["terminal", "markdown", "json", "sarif"], case_sensitive=False),
    default="terminal",
    callback=english_for_json,
    help="How to print the result.",
)

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note", "info": "note"}


def print_result(form: str, run: Run | None, findings: Sequence[Finding], *, tasks: bool = False) -> None:
    """With no `run`, the findings are all there was to find."""
    if form == "json":
        reported: dict[str, Any] = run_view(run) if run else {"complete": True, "findings": []}
        with_code = {view["id"]: view for view in reported["findings"]}
        print_json(reported | {"findings": [with_code.get(each.id) or finding_view(each) for each in findings]})
    elif form == "sarif":
        print_json(_sarif(run, findings))
    elif form == "markdown":
        click.echo(plain("\n\n".join(_markdown(run, findings))))
    else:
        click.echo("\n".join(report_lines(run, findings, tasks=tasks)))


def _markdown(run: Run | None, findings: Sequence[Finding]) -> Iterator[str]:
    """What a model or the code said is set as code, so that it is no link, image or mention where this is posted."""
    yield f"# {describe_findings(findings)}"
    if run:
        yield describe_run(run)
        planned = map(describe_task, run.tasks if run.state == "planned" else ())
        if notes := [*planned, *remarks(run)]:
            yield fenced("\n".join(notes))
    code = {each.finding.id: each.code for each in run.reported} if run else {}
    for view in map(finding_view, findings):
        yield f"## {_(view.severity)}: {code_span(view.title)}"
        yield f"{code_span(place_of(view))} · {_(view.source)} · {code_span(view.rule)} · {view.id}"
        yield from (fenced(text) for text in (code.get(view.id), view.detail) if text)
        if view.fix:
            yield f"{_('Suggested:')}\n\n{fenced(view.fix)}"


def _sarif(run: Run | None, findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [{"id": rule} for rule in sorted({finding.claim.rule for finding in findings})]
    invocation = {
        "executionSuccessful": run is None or run.complete,
        "toolExecutionNotifications": [{"message": {"text": remark}} for remark in (remarks(run) if run else ())],
    }
    log = {
        "tool": {"driver": {"name": "review-lsp", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": [_result(finding) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [log]}


def _result(finding: Finding) -> dict[str, Any]:
    view = finding_view(finding)
    start, end = line_numbers(finding.shown_at)  # SARIF knows no old side: removed lines show where they were
    artifact = {"uri": quote(encode_path(view.path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": view.rule,
        "level": _LEVELS[view.severity],
        "message": {"text": f"{view.title}\n\n{view.detail}".strip()},
        "locations": [
            {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": start, "endLine": end}}}
        ],
        "properties": {"id": view.id, "source": view.source, "severity": view.severity, "side": view.side},
    }
