"""Which changed lines no test ran."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.language import _, ngettext
from review_lsp.core.paths import some_paths
from review_lsp.core.remarks.findings import UNTESTED, Claim, Match
from review_lsp.core.text import Span


class FileCoverage(Struct, frozen=True, array_like=True):
    """It holds for one text. Lines that are not code, such as comments, are left out."""

    digest: str
    ran: dict[int, bool]  # by line

    def is_about(self, change: FileChange) -> bool:
        return change.new is not None and change.new.digest == self.digest


class CoverageTotal(Struct, frozen=True):
    lines: int  # unreviewed lines of code that a report measured
    untested: int  # those of them that no test ran
    stale: Sequence[str] = ()  # files that changed after they were measured, and are not counted


def by_line(blocks: Sequence[tuple[Span, bool]], lines: Sequence[bytes]) -> dict[int, bool]:
    """A line ran if any part of it did."""
    ran = {}
    for outcome in (False, True):
        reached = 0  # blocks may overlap, and each line is visited once
        for start, end in sorted(span for span, did_run in blocks if did_run == outcome):
            ran.update({line: outcome for line in range(max(start, reached), end) if lines[line].strip()})
            reached = max(reached, end)
    return ran


def stretches(change: FileChange, coverage: FileCoverage) -> Iterator[Match]:
    """One match for each run of a hunk's lines of code that no test ran."""
    for measured in _measured_by_hunk(change, coverage):
        for ran, group in groupby(measured, coverage.ran.get):
            if not ran:
                lines = list(group)
                title = ngettext("No test ran {count} line of code", "No test ran {count} lines of code", len(lines))
                claim = Claim("imported", UNTESTED, "low", title.format(count=len(lines)))
                yield Match(claim, Span(lines[0], lines[-1] + 1))


def total(measured: Sequence[tuple[FileChange, FileCoverage]]) -> CoverageTotal:
    ran = [
        coverage.ran[line]
        for change, coverage in measured
        for lines in _measured_by_hunk(change, coverage)
        for line in lines
    ]
    stale = [change.path for change, coverage in measured if change.new and not coverage.is_about(change)]
    return CoverageTotal(len(ran), ran.count(False), stale)


def describe_total(counted: CoverageTotal) -> list[str]:
    sentences = []
    if counted.lines or not counted.stale:
        sentence = _("Unreviewed lines of code that no test ran: {untested} of {lines}.")
        sentences.append(sentence.format(untested=counted.untested, lines=counted.lines))
    if counted.stale:
        sentence = _("The coverage report is older than the code, so it marks nothing in: {paths}.")
        sentences.append(sentence.format(paths=some_paths(counted.stale)))
    return sentences


def _measured_by_hunk(change: FileChange, coverage: FileCoverage) -> Iterator[list[int]]:
    if coverage.is_about(change):
        for hunk in change.hunks:
            if hunk.kind == "text" and not hunk.accepted:
                yield [line for line in range(*hunk.new) if line in coverage.ran]
