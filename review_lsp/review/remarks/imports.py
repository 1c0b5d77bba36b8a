"""Showing another tool's results on the changed lines."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.core.paths import some_paths
from review_lsp.core.remarks import coverage, sarif, untested
from review_lsp.core.remarks.findings import Match
from review_lsp.core.remarks.notebook_results import NotebookCode
from review_lsp.core.text import Span, split_lines
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.remarks.coverage import Measured, coverage_total, keep_coverage, locate, unmeasured
from review_lsp.review.remarks.findings import Finding, forget, list_findings, record, untested_findings
from review_lsp.review.remarks.report_paths import ReportPaths
from review_lsp.review.state.review import Review

SIZE_LIMIT = 200 * 2**20


class Log(NamedTuple):
    """A SARIF file or a coverage report."""

    name: str
    data: bytes
    written: int | None = None  # when, in nanoseconds, if that is known
    edited: Collection[str] | None = None  # the files whose text changed since the tool started, if that is known

    def predates(self, review: Review, path: str) -> bool:
        """A file's own time would not do: `mv` and `cp -p` put other text there with an old one."""
        if self.edited is not None:
            return path in self.edited
        exists = os.path.exists(review.repository.absolute(path))
        return self.written is not None and exists and review.files.written_at(path) > self.written


def read_log(file: BinaryIO) -> Log:
    status = os.fstat(file.fileno())
    data = file.read(SIZE_LIMIT + 1) if status.st_size <= SIZE_LIMIT else None
    if data is None or len(data) > SIZE_LIMIT:
        raise ReviewError(
            _("{name} is larger than {limit} MiB.").format(name=file.name, limit=SIZE_LIMIT // 2**20),
            hint=_("Run the tool on the changed files only."),
        )
    if not data.strip():
        raise ReviewError(_("{name} is empty.").format(name=file.name), hint=_("Check that the tool ran."))
    return Log(file.name, data, status.st_mtime_ns if stat.S_ISREG(status.st_mode) else None)


class Imported(Struct):
    findings: list[Finding] = []  # the open ones
    dismissed: int = 0
    unchanged: int = 0  # results on lines that the change did not touch
    outside: int = 0  # results that name no file in the repository
    misplaced: int = 0  # results on lines that their file does not have
    superseded: int = 0  # earlier findings that their tool no longer reports
    newer_files: list[str] = []  # written after the report, so their fixes were left out
    failed_tools: list[str] = []
    coverage: untested.CoverageTotal | None = None  # of the whole review, if a coverage report was imported
    unmeasured: list[str] = []  # changed source files that the coverage reports leave out

    def summary(self) -> str:
        count = len(self.findings)
        return ngettext("Imported {count} finding.", "Imported {count} findings.", count).format(count=count)

    def coverage_notes(self) -> list[str]:
        notes = untested.describe_total(self.coverage) if self.coverage else []
        if self.unmeasured:
            sentence = _("Not in the coverage report, so perhaps no test loads them: {paths}.")
            notes.append(sentence.format(paths=some_paths(self.unmeasured)))
        return notes


def import_logs(
    review: Review, actor: Actor, logs: Sequence[Log], folder: str = "", *, replace: bool = False
) -> Imported:
    """Turn the reports into findings on unreviewed lines. `folder` is where the person is."""
    if replace:
        actor.require_person()
    linted, measured = [], []
    for log in logs:  # all are read before anything is stored
        if report := coverage.read(log.name, log.data):
            measured.append(Measured(locate(review, log.name, report, folder), partial(log.predates, review)))
        else:
            linted.append((sarif.read(log.name, log.data), log))
    imported = _import_sarif(review, actor, linted, folder, replace=replace) if linted else Imported()
    if measured:
        keep_coverage(review, actor, measured, replace=replace)
        changes = list_changes(review)
        marked = {finding.id for finding, _text in untested_findings(review, changes)}
        still_open = [finding for finding in list_findings(review, changes) if finding.id in marked]
        imported.findings += still_open
        imported.dismissed += len(marked) - len(still_open)
        imported.coverage = coverage_total(review, changes) or untested.CoverageTotal(0, 0)
        imported.unmeasured = unmeasured(changes, measured)
    return imported


def _import_sarif(
    review: Review, actor: Actor, reports: Sequence[tuple[sarif.Report, Log]], folder: str, *, replace: bool
) -> Imported:
    """A tool may have run on part of the tree, so its silence removes an earlier finding only if it reports on that
    file again, or the finding's lines have changed, or `replace` says that these logs are all it has to say.
    """
    imported = Imported(failed_tools=[tool for report, _log in reports for tool in report.failed_tools])
    changes = {change.path: change for change in list_changes(review)}
    matches: dict[str, dict[Match, None]] = defaultdict(dict)
    looked_at = set()
    for report, log in reports:
        for path, results in _by_path(ReportPaths(review, log.name, folder), report.results).items():
            looked_at |= {(result.tool, path) for result in results}
            if path is None or not (path in changes or os.path.lexists(review.repository.absolute(path))):
                imported.outside += len(results)
            elif path not in changes:
                imported.unchanged += len(results)
            else:
                newer = log.predates(review, path)
                if newer and path not in imported.newer_files:
                    imported.newer_files.append(path)
                matches[path].update(
                    dict.fromkeys(_on_changed_lines(changes[path], results, imported, fixes=not newer))
                )
    for path, found in matches.items():
        recorded = record(review, path, list(found), text_of(changes[path].old), text_of(changes[path].new))
        imported.findings += [finding for finding in recorded if not finding.dismissed]
        imported.dismissed += sum(finding.dismissed for finding in recorded)
    if not actor.is_agent:  # an agent could write a clean report itself
        tools = {tool for report, _log in reports for tool in report.tools} - set(imported.failed_tools)
        again = {finding.id for finding in imported.findings}
        superseded = [
            finding
            for finding in list_findings(review, [])
            for tool in tools
            if finding.claim.source == "imported" and f"{finding.claim.rule}/".startswith(f"{tool}/")
            if finding.id not in again and (replace or finding.state != "exact" or (tool, finding.path) in looked_at)
        ]
        forget(review, superseded)
        imported.superseded = len(superseded)
    return imported


def _by_path(names: ReportPaths, results: list[sarif.SarifResult]) -> dict[str | None, list[sarif.SarifResult]]:
    paths = names.resolve({result.path for result in results if result.path})
    grouped = defaultdict(list)
    for result in results:
        grouped[paths.get(result.path or "")].append(result)
    return grouped


def _on_changed_lines(
    change: FileChange, results: list[sarif.SarifResult], imported: Imported, *, fixes: bool
) -> Iterator[Match]:
    lines = split_lines(text_of(change.new))
    changed: set[int] = set()
    for _old, (start, end) in change.edits:
        # Where lines were only removed, the lines above and below count: they may have lost something they need.
        changed.update(range(start, end) if start < end else (start - 1, start))
    notebook = read_notebook(change.path, text_of(change.new))
    code = NotebookCode(notebook, lines) if notebook else None
    for result in results:
        in_cell, span = None, sarif.lines_of(result.region, lines)
        if code and result.tool.lower() == "ruff" and result.region != sarif.Region():
            in_cell = code.match_of(result, fixes=fixes)
            span = in_cell.span if in_cell else None
        if span is None:
            imported.misplaced += 1
        elif changed.isdisjoint(range(*span)):
            imported.unchanged += 1
        elif in_cell:
            yield in_cell
        elif result.region == sarif.Region():
            yield Match(result.claim, Span(0, 1))
        else:
            yield sarif.match_of(result, span, lines) if fixes else Match(result.claim, span)
