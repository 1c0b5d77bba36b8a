"""Putting what tasks report among the review's findings, each claim once."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from review_lsp.core.checks.duplicates import same_claim
from review_lsp.core.checks.reports import Found
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.remarks.findings import SEVERITIES, Match, reaches
from review_lsp.review.checks.runs import Reported
from review_lsp.review.remarks.findings import Finding, record, stored_findings
from review_lsp.review.state.review import Review
from review_lsp.store import findings


class Merger:
    """Only ever adds: a finding of an earlier run stays, whether or not a model says it again."""

    def __init__(self, review: Review, subjects: Mapping[str, Subject]) -> None:
        self._review = review
        self._subjects = subjects
        self._of_this_run: set[str] = set()

    def add(self, found: Sequence[Found]) -> tuple[Reported, ...]:
        by_path: dict[str, list[Found]] = {}
        for each in sorted(found, key=lambda each: SEVERITIES.index(each.match.claim.severity)):
            kept = by_path.setdefault(each.path, [])
            if not any(same_claim(each.match, other.match) for other in kept):
                kept.append(each)
        return tuple(
            Reported(finding, each.code)
            for path, kept in by_path.items()
            for each, finding in zip(kept, self._add(self._subjects[path], [each.match for each in kept]), strict=True)
        )

    def _add(self, subject: Subject, matches: Sequence[Match]) -> list[Finding]:
        path = subject.path
        stored = stored_findings(self._review, [path], {path: subject.new})
        known = [
            (Match(each.claim, each.span, each.side), each)
            for each in sorted(stored, key=lambda each: not each.dismissed)
            if each.claim.source == "ai" and each.path == path and (each.state == "exact" or each.dismissed)
        ]
        twins = [next((finding for claimed, finding in known if same_claim(claimed, m)), None) for m in matches]
        fresh = [match for match, twin in zip(matches, twins, strict=True) if twin is None]
        recorded = iter(record(self._review, path, fresh, subject.old, subject.new) if fresh else ())
        with self._review.store.transaction():
            added = [self._merge(twin, m) if twin else next(recorded) for m, twin in zip(matches, twins, strict=True)]
        self._of_this_run.update(finding.id for finding in added)
        return added

    def _merge(self, twin: Finding, match: Match) -> Finding:
        """Within a run the graver claim stands; between runs, the later."""
        if twin.dismissed or (twin.id in self._of_this_run and reaches(twin.claim.severity, match.claim.severity)):
            return twin
        # A fix replaces its own finding's lines, and no others.
        claim = match.claim if twin.span == match.span else structs.replace(match.claim, fix=twin.claim.fix)
        if claim != twin.claim:
            store, review = self._review.store, self._review.id
            for stored in findings.load(store, review, [twin.path]):
                if stored.id == twin.id:
                    findings.put(store, review, structs.replace(stored, claim=claim))
        return structs.replace(twin, claim=claim)
