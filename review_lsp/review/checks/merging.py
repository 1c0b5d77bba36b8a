"""Putting what tasks report among the review's findings, each claim once."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from review_lsp.core.checks.duplicates import same_claim
from review_lsp.core.checks.reports import Found
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.findings import Match, reaches
from review_lsp.review.checks.runs import Reported
from review_lsp.review.context import Review
from review_lsp.review.findings import Finding, record, stored_findings
from review_lsp.store import findings


class Merger:
    """Only ever adds: a finding of an earlier run stays, whether or not a model says it again."""

    def __init__(self, review: Review, subjects: Mapping[str, Subject]) -> None:
        self._review = review
        self._subjects = subjects
        self._of_this_run: dict[str, Finding] = {}

    def add(self, found: Sequence[Found]) -> tuple[Reported, ...]:
        reported = {}
        for path in dict.fromkeys(each.path for each in found):
            known = {
                finding.id: finding
                for finding in stored_findings(self._review, [path], {path: self._subjects[path].new})
                if finding.claim.source == "ai"
                and finding.path == path
                and (finding.state == "exact" or finding.dismissed)
            }
            for each in (each for each in found if each.path == path):
                finding = self._add(each, list(known.values()))
                known[finding.id] = self._of_this_run[finding.id] = finding
                reported[finding.id] = Reported(finding, each.code)
        return tuple(reported.values())

    def _add(self, found: Found, known: Sequence[Finding]) -> Finding:
        subject, match = self._subjects[found.path], found.match
        twins = [each for each in known if same_claim(Match(each.claim, each.span, each.side), match)]
        twin = min(twins, key=lambda each: not each.dismissed, default=None)
        if twin is None:
            return record(self._review, found.path, [match], subject.old, subject.new)[0]
        if twin.dismissed or (twin.id in self._of_this_run and reaches(twin.claim.severity, match.claim.severity)):
            return twin
        # A fix replaces its own finding's lines, and no others.
        claim = match.claim if twin.span == match.span else structs.replace(match.claim, fix=twin.claim.fix)
        for stored in findings.load(self._review.store, self._review.id, [found.path]):
            if stored.id == twin.id and stored.claim != claim:
                findings.put(self._review.store, self._review.id, structs.replace(stored, claim=claim))
        return structs.replace(twin, claim=claim)
