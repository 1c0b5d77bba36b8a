"""Findings: the rules' on today's hunks, and stored ones where their code is today."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from operator import eq

from msgspec import Struct, structs

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.checks.duplicates import may_reword
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.remarks import untested
from review_lsp.core.remarks.comments import Anchor
from review_lsp.core.remarks.findings import SEVERITIES, Claim, Match, Side, reaches
from review_lsp.core.rules import worded
from review_lsp.core.secrets import unguessable, values_of
from review_lsp.core.text import BOM, Span, digest, split_lines
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.masking import local_values
from review_lsp.review.remarks.anchoring import anchor_at, place_anchors, side_text
from review_lsp.review.remarks.claims import finding_id, without_values
from review_lsp.review.remarks.comments import Target
from review_lsp.review.remarks.coverage import measured_changes
from review_lsp.review.remarks.rejected_again import rejected_again
from review_lsp.review.remarks.scanning import scan_files, scan_review
from review_lsp.review.state.review import Review
from review_lsp.store import findings, texts
from review_lsp.store.database import Store
from review_lsp.store.findings import StoredFinding

_ABOUT_ITS_TEST = ("test-skipped", "test-focused")  # the same words on another test are another finding


class Finding(Struct, frozen=True):
    id: str
    claim: Claim
    path: str
    span: Span  # on its own side
    side: Side
    shown_at: Span  # in the current text
    state: str = "exact"  # its placement's
    dismissed: bool = False
    origin: str = ""  # the file that it was made on, if it is stored

    @property
    def target(self) -> Target:
        """Where a comment about it goes."""
        return Target(self.path, self.span if self.span.start < self.span.end else None, self.side)


def list_findings(review: Review, changes: Sequence[FileChange] | None = None) -> list[Finding]:
    """The open findings, worst first. Pass `changes` if they are at hand."""
    found = findings_in(review, list_changes(review) if changes is None else changes)
    found = [finding for finding in found if review.covers(finding.path)]
    return sorted(found, key=lambda finding: (SEVERITIES.index(finding.claim.severity), finding.path, finding.shown_at))


def findings_in(
    review: Review,
    changes: Sequence[FileChange],
    paths: Collection[str] | None = None,
    shown: Mapping[str, bytes] | None = None,
    *,
    nearby: Collection[str] | None = None,
) -> list[Finding]:
    """The rules' open findings in `changes`, and the stored ones that were made on `paths` (by default, all)."""
    scanned = scan_review(review, changes) if paths is None else scan_files(review, changes)
    live = [
        (Finding(each.id, each.match.claim, each.path, each.match.span, each.match.side, each.shown_at), each.text)
        for each in scanned
    ]
    live += untested_findings(review, [change for change in changes if paths is None or change.path in paths])
    live += _returned_findings(review, changes)
    matched = {(finding.claim.rule, _squeezed(text)) for finding, text in live}
    stored = stored_findings(review, paths, shown, matched, nearby=nearby)
    dismissed = {_spot(finding) for finding in stored if finding.dismissed}
    by_path = {change.path: change for change in changes}
    return [finding for finding, _text in live if _spot(finding) not in dismissed] + [
        finding for finding in stored if not finding.dismissed and not _is_outdated(finding, by_path.get(finding.path))
    ]


def untested_findings(review: Review, changes: Sequence[FileChange]) -> list[tuple[Finding, bytes]]:
    """Each stretch that no test ran, dismissed or not, with its text."""
    found = []
    for change, coverage in measured_changes(review, changes):
        matches = list(untested.stretches(change, coverage))
        lines = split_lines(text_of(change.new)) if matches else []
        for claim, span in ((match.claim, match.span) for match in matches):
            text = b"".join(lines[span.start : span.end])
            key = finding_id(f"{change.path}\0{claim.rule}\0{span}", unguessable(text, change.names))
            found.append((Finding(key, claim, change.path, span, "new", span), text))
    return found


def _returned_findings(review: Review, changes: Sequence[FileChange]) -> list[tuple[Finding, bytes]]:
    found = []
    for change, hunk, claim, side, span, text in rejected_again(review, changes):
        within = span.start - (hunk.old if side == "old" else hunk.new).start
        key = finding_id(f"{claim.rule}\0{hunk.id}\0{side}\0{within}\0{span.end - span.start}", b"")
        shown_at = span if side == "new" else hunk.new
        found.append((Finding(key, claim, change.path, span if text else Span(0, 1), side, shown_at), text))
    return found


def _is_outdated(finding: Finding, change: FileChange | None) -> bool:
    """Whether the code that a model's finding is about has left the change. A later run never decides that."""
    if finding.claim.source != "ai":
        return False
    hunks = change.hunks if change else ()
    if finding.state == "outdated":
        return True
    if finding.side == "old":  # the removed lines are back
        return not any(hunk.old.touches(finding.span) for hunk in hunks)
    return finding.state == "edited" and not any(hunk.new.touches(finding.span) for hunk in hunks)


def list_outdated(review: Review, listed: Sequence[Finding] | None = None) -> list[Finding]:
    """The findings that are not open, though nobody dismissed them. Pass the open ones if they are at hand."""
    open_ids = {finding.id for finding in (list_findings(review) if listed is None else listed)}
    kept = [each for each in stored_findings(review) if not each.dismissed and review.covers(each.path)]
    return [structs.replace(each, state="outdated") for each in kept if each.id not in open_ids]


def stored_findings(
    review: Review,
    paths: Collection[str] | None = None,
    shown: Mapping[str, bytes] | None = None,
    matched: Collection[tuple[str, bytes]] = (),
    *,
    nearby: Collection[str] | None = None,
) -> list[Finding]:
    """The findings made on `paths`, open or dismissed, where they are today. A dismissal ends when its text changes.

    Dismissed code may have come here from another file, so those with a rule and text in `matched` are placed too.
    """
    stored = findings.load(review.store, review.id, paths)
    if paths is not None and (rules := {rule for rule, _text in matched}):
        stored += [
            finding
            for finding in findings.load(review.store, review.id, dismissed=True)
            if finding.claim.rule in rules and finding.anchor.path not in paths
            if (finding.claim.rule, _matched_text(review.store, finding.anchor)) in matched
        ]
    places = place_anchors(review, [finding.anchor for finding in stored], shown, nearby=nearby) if stored else []

    @cache
    def lines(path: str, side: Side) -> list[bytes]:
        return split_lines(side_text(review, path, side, (shown or {}).get(path), nearby=nearby) or b"")

    found = []
    for finding, placed in zip(stored, places, strict=True):
        state, (path, span), side = placed.placement.state, placed.placement.location, finding.anchor.side
        if finding.dismissed and state != "exact":
            now = _squeezed(b"".join(lines(path, side)[slice(*span)]))
            if state == "outdated" or now != _matched_text(review.store, finding.anchor):
                continue
        if finding.dismissed and finding.claim.rule in _ABOUT_ITS_TEST and finding.anchor.span:
            then = _beside(split_lines(texts.recent(review.store, finding.anchor.origin)), finding.anchor.span)
            if not any(map(eq, then, _beside(lines(path, side), span))):
                continue
        where = path, span, side, placed.shown_at, state
        found.append(Finding(finding.id, worded(finding.claim), *where, finding.dismissed, finding.anchor.path))
    return found


@lru_cache(maxsize=4096)
def _matched_text(store: Store, anchor: Anchor) -> bytes:
    return _squeezed(b"".join(split_lines(texts.recent(store, anchor.origin))[slice(*anchor.span or (0,))]))


def _beside(lines: Sequence[bytes], span: Span) -> list[bytes]:
    """The nearest line with text above, and that below."""
    sides = (range(min(span.start, len(lines)) - 1, -1, -1), range(span.end, len(lines)))
    return [next(filter(None, (_squeezed(lines[n]) for n in side)), b"") for side in sides]


def _squeezed(text: bytes) -> bytes:
    """Indenting is no change of the text."""
    return b" ".join(text.removeprefix(BOM).split())


def _spot(finding: Finding) -> tuple[object, ...]:
    return finding.claim.source, finding.claim.rule, finding.path, finding.side, finding.span


def record(review: Review, path: str, matches: Sequence[Match], old: bytes, new: bytes) -> list[Finding]:
    """Store claims about a file whose two sides were `old` and `new`. A known one keeps its id, and its dismissal."""
    sides = {"old": old, "new": new}
    lines = {side: split_lines(text) for side, text in sides.items()}
    matched = {(match.claim.rule, _squeezed(b"".join(lines[match.side][slice(*match.span)]))) for match in matches}
    known = defaultdict(list)
    for finding in stored_findings(review, [path], None, matched):
        known[_spot(finding)].append(finding)
    recorded = []
    with review.store.transaction():
        # Anchoring hashes the whole text, so it is done once a side, for the span that reaches furthest.
        furthest = {match.side: match.span for match in sorted(matches, key=lambda match: match.span.end)}
        first = {side: anchor_at(review, path, span, side, sides[side]) for side, span in furthest.items()}
        anchors = [structs.replace(first[match.side], span=match.span) for match in matches]
        names = [name for anchor in first.values() for name in anchor.names]
        values = local_values(review) | values_of(names, old, new)
        origins = {side: digest(unguessable(sides[side], names)).encode() for side in first}
        for match, anchor, placed in zip(matches, anchors, place_anchors(review, anchors), strict=True):
            claim, (at, span) = without_values(match.claim, anchor.names, values), placed.placement.location
            key = finding_id(f"{path}\0{claim.rule}\0{claim.title}\0{match.side}{match.span}", origins[match.side])
            finding = Finding(key, claim, at, span, match.side, placed.shown_at, placed.placement.state, origin=path)
            if twin := _twin(claim, known[_spot(finding)]):
                finding = twin if twin.dismissed else structs.replace(finding, id=twin.id)
            if not finding.dismissed:
                findings.put(review.store, review.id, StoredFinding(finding.id, claim, anchor))
            recorded.append(finding)
    return recorded


def _twin(claim: Claim, known: Sequence[Finding]) -> Finding | None:
    """Which of the findings by the same rule on the same lines makes this claim already."""
    dismissed = [finding for finding in known if finding.dismissed]
    twins = [finding for finding in known if finding.claim.title == claim.title]
    if claim.source == "ai":
        # A model rewords itself from run to run. Only a graver claim, or one about something else, is news.
        twins += [
            each for each in dismissed if reaches(each.claim.severity, claim.severity) and may_reword(each.claim, claim)
        ]
    else:
        # A linter's message may hold the number of a line that has moved.
        twins += [each for each in dismissed if re.sub(r"\d+", "", each.claim.title) == re.sub(r"\d+", "", claim.title)]
    return next(iter(twins), None)


def forget(review: Review, gone: Sequence[Finding]) -> None:
    """Remove stored findings that their source has withdrawn."""
    findings.delete(review.store, review.id, [finding.id for finding in gone])


def find_finding(review: Review, key: str, file: str | None = None) -> Finding:
    """`file` is where it is, if that is known: it saves listing the tree."""
    near = findings_in(review, list_changes(review, [file]), [file]) if file else []
    listed = near if any(finding.id == key for finding in near) else list_findings(review)
    if not any(finding.id == key for finding in listed):
        listed = list_outdated(review, listed)
    for finding in listed:
        if finding.id == key:
            return finding
    raise ReviewError(
        _("No open finding has the id {id}.").format(id=key), hint=_("`review-lsp finding list` shows the ids.")
    )


def list_dismissed(review: Review) -> list[Finding]:
    return [finding for finding in stored_findings(review) if finding.dismissed]
