"""Showing another tool's results on the changed lines."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput
from review_lsp.core.remarks import sarif
from review_lsp.core.remarks.findings import Match
from review_lsp.core.text import Span, split_lines
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.remarks.findings import Finding, forget, list_findings, record
from review_lsp.review.state.review import Review


class Log(NamedTuple):
    """A SARIF file."""

    name: str
    data: bytes
    written: float | None = None  # when, if that is known


class Imported(Struct):
    findings: list[Finding] = []  # the open ones
    dismissed: int = 0
    unchanged: int = 0  # results on lines that the change did not touch
    outside: int = 0  # results that name no file in the repository
    misplaced: int = 0  # results on lines that their file does not have
    superseded: int = 0  # earlier findings that their tool no longer reports
    newer_files: list[str] = []  # written after the report, so their fixes were left out
    failed_tools: list[str] = []


def import_logs(
    review: Review, actor: Actor, logs: Sequence[Log], folder: str = "", *, replace: bool = False
) -> Imported:
    """Record the results that lie on unreviewed lines. Relative paths count from the root, or else from `folder`.

    A tool may have run on part of the tree, so its silence removes an earlier finding only if it reports on that file
    again, or the finding's lines have changed, or `replace` says that these logs are all it has to say.
    """
    if replace:
        actor.require_person()
    reports = [(sarif.read(log.name, log.data), log.written) for log in logs]  # all, before anything is stored
    imported = Imported(failed_tools=[tool for report, _written in reports for tool in report.failed_tools])
    changes = {change.path: change for change in list_changes(review)}
    matches: dict[str, dict[Match, None]] = defaultdict(dict)
    looked_at = set()
    for report, written in reports:
        for path, results in _by_path(review, report.results, folder).items():
            looked_at |= {(result.tool, path) for result in results}
            if path is None or not (path in changes or os.path.lexists(review.repository.absolute(path))):
                imported.outside += len(results)
            elif path not in changes:
                imported.unchanged += len(results)
            else:
                newer = written is not None and _modified(review, path) > written
                imported.newer_files += [path] if newer and path not in imported.newer_files else []
                matches[path].update(
                    dict.fromkeys(_on_changed_lines(changes[path], results, imported, fixes=not newer))
                )
    for path, found in matches.items():
        recorded = record(review, path, list(found), text_of(changes[path].old), text_of(changes[path].new))
        imported.findings += [finding for finding in recorded if not finding.dismissed]
        imported.dismissed += sum(finding.dismissed for finding in recorded)
    if not actor.is_agent:  # an agent could write a clean report itself
        tools = {tool for report, _written in reports for tool in report.tools} - set(imported.failed_tools)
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


def _by_path(
    review: Review, results: list[sarif.SarifResult], folder: str
) -> dict[str | None, list[sarif.SarifResult]]:
    paths = {name: _path(review, name, folder) for name in {result.path for result in results}}
    grouped = defaultdict(list)
    for result in results:
        grouped[paths[result.path]].append(result)
    return grouped


def _path(review: Review, name: str | None, folder: str) -> str | None:
    if not name:
        return None
    repository = review.repository
    try:
        beside = folder and os.path.lexists(os.path.join(folder, name))
        from_root = not beside or os.path.lexists(os.path.join(repository.root, name))
        return repository.relative(name, "" if from_root else folder) or None
    except (BadInput, ValueError):
        return None


def _modified(review: Review, path: str) -> float:
    full = review.repository.absolute(path)
    return os.path.getmtime(full) if os.path.exists(full) else 0


def _on_changed_lines(
    change: FileChange, results: list[sarif.SarifResult], imported: Imported, *, fixes: bool
) -> Iterator[Match]:
    lines = split_lines(text_of(change.new))
    # Where lines were only removed, those on both sides count: what is left may have lost something it needs.
    changed = {
        line for _old, (start, end) in change.edits for line in range(start - (start == end), end + (start == end))
    }
    for result in results:
        span = sarif.lines_of(result.region, lines)
        if span is None:
            imported.misplaced += 1
        elif changed.isdisjoint(range(*span)):
            imported.unchanged += 1
        elif result.region == sarif.Region():
            yield Match(result.claim, Span(0, 1))
        else:
            yield sarif.match_of(result, span, lines) if fixes else Match(result.claim, span)
