"""Keeping what coverage reports say about the changed files."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.order import role_of
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import some_paths
from review_lsp.core.remarks.coverage import Blocks, CoverageReport
from review_lsp.core.remarks.untested import CoverageTotal, FileCoverage, by_line, total
from review_lsp.core.text import split_lines
from review_lsp.review.remarks.report_paths import ReportPaths
from review_lsp.review.state.review import Review
from review_lsp.store import coverage

_STALE = FileCoverage("", {})  # about no text


class Measured(NamedTuple):
    """One report, by the worktree's paths."""

    files: list[tuple[str, Blocks]]
    predates: Callable[[str], bool]  # whether that file may have changed since


def locate(review: Review, name: str, report: CoverageReport, folder: str) -> list[tuple[str, Blocks]]:
    paths = ReportPaths(review, name, folder).resolve_coverage(report.files, report.sources)
    if not report.files:
        raise ReviewError(_("{name} measures no file.").format(name=name), hint=_("Check that the tests ran."))
    if not paths:
        message = _("The files in {name} cannot be found in this worktree: {paths}.")
        raise ReviewError(
            message.format(name=name, paths=some_paths(list(report.files))),
            hint=_("Import it in the folder where the tests ran."),
        )
    return [(path, report.files[given]) for given, path in paths.items()]


def keep_coverage(review: Review, actor: Actor, reports: Sequence[Measured], *, replace: bool) -> None:
    """The reports replace what was known of the files that they name."""
    changed = review.sides.candidates() | set(review.baselines.accepted_paths())
    by_path = defaultdict(list)
    for report in reports:
        for path, blocks in report.files:
            if path in changed:
                by_path[path].append((blocks, report.predates(path)))
    earlier = coverage.load(review.store, review.id, by_path)
    files = {path: _of_file(review, path, measured, earlier.get(path)) for path, measured in by_path.items()}
    for path, known in earlier.items():
        now = review.files.read(path)
        # Neither an old report nor an agent, which could write a clean one itself, takes a mark away.
        if now and now.digest == known.digest and not replace and (actor.is_agent or files[path] is _STALE):
            del files[path]
    coverage.save(review.store, review.id, files, replace_all=replace)


def _of_file(
    review: Review, path: str, measured: Sequence[tuple[Blocks, bool]], known: FileCoverage | None
) -> FileCoverage:
    """`measured` is what each report says, and whether the report seems older than the file."""
    version = review.files.read(path)  # the tests ran on the disk's files, whatever the scope
    if version is None:
        return _STALE
    lines = split_lines(text_of(version))

    def joined(reports: Sequence[Blocks]) -> FileCoverage:
        return FileCoverage(version.digest, by_line([block for blocks in reports for block in blocks.items()], lines))

    fitting = [(blocks, is_old) for blocks, is_old in measured if all(span.end <= len(lines) for span in blocks)]
    # A report that says just what is known of this very text is not old: the file was only touched or checked out.
    current = [blocks for blocks, is_old in fitting if not is_old or joined([blocks]) == known]
    if fitting and known and joined([blocks for blocks, _is_old in fitting]) == known:
        return known
    return joined(current) if current else _STALE


def measured_changes(review: Review, changes: Sequence[FileChange]) -> list[tuple[FileChange, FileCoverage]]:
    known = coverage.load(review.store, review.id, [change.path for change in changes])
    return [(change, known[change.path]) for change in changes if change.path in known]


def coverage_total(review: Review, changes: Sequence[FileChange]) -> CoverageTotal | None:
    """None if no report names any of these files."""
    measured = measured_changes(review, changes)
    return total(measured) if measured else None


def unmeasured(changes: Sequence[FileChange], reports: Sequence[Measured]) -> list[str]:
    """Changed source files in the reports' languages that they leave out, as tools do with files that no test loads."""
    named = {path for report in reports for path, _blocks in report.files}
    endings = {posixpath.splitext(path)[1] for path in named}
    paths = [change.path for change in changes if change.new and change.edits and change.path not in named]
    return [path for path in paths if posixpath.splitext(path)[1] in endings and role_of(path) == "source"]
