"""Findings: the rules' on today's hunks, and stored ones where their code is today."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from review_lsp.core import globs
from review_lsp.core.config import RulesConfig
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.findings import SEVERITIES, Claim, Match, Side
from review_lsp.core.hunks import FileChange, hunk_id
from review_lsp.core.language import _
from review_lsp.core.merge import follow, splice
from review_lsp.core.rules import scan
from review_lsp.core.text import BOM, Span, split_lines
from review_lsp.core.versions import Version, text_of
from review_lsp.git.trees import WORKTREE
from review_lsp.review.anchoring import anchor_at, excerpt, place_anchors, side_text
from review_lsp.review.changes import list_changes
from review_lsp.review.comments import Target, add_comment
from review_lsp.review.context import Review
from review_lsp.review.journal import Outcome, commit, exclusively
from review_lsp.review.writes import Write, present
from review_lsp.store import findings
from review_lsp.store.findings import StoredFinding


class Finding(Struct, frozen=True):
    id: str
    claim: Claim
    path: str
    span: Span  # on its own side
    side: Side
    shown_at: Span  # in the current text
    state: str = "exact"  # its placement's
    dismissed: bool = False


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
) -> list[Finding]:
    """The rules' open findings in `changes`, and the stored ones that were made on `paths` (by default, all)."""
    stored = _stored(review, paths, shown)
    dismissed = {_sameness(finding) for finding in stored if finding.dismissed}
    rules = review.config.rules
    live = [finding for change in changes for finding in _by_rules(change, rules)]
    return [finding for finding in live + stored if not finding.dismissed and _sameness(finding) not in dismissed]


def _by_rules(change: FileChange, rules: RulesConfig) -> list[Finding]:
    if not (edits := change.edits):
        return []
    lines = {"old": split_lines(text_of(change.old)), "new": split_lines(text_of(change.new))}
    found, twins = [], Counter[tuple[str, bytes]]()
    for match in scan(change.path, lines["old"], lines["new"], edits):
        rule, text = match.claim.rule, b"".join(lines[match.side][slice(*match.span)])
        ignored = (*rules.ignore.get(rule, ()), *rules.ignore.get("*", ()))
        if rule not in rules.off and not globs.matches(change.path, ignored):
            twins[rule, text] += 1
            key = _finding_id(f"{change.path}\0{rule}\0{twins[rule, text]}", text)
            shown_at = follow(edits, match.span) if match.side == "old" else match.span
            found.append(Finding(key, match.claim, change.path, match.span, match.side, shown_at))
    return found


def _stored(review: Review, paths: Collection[str] | None, shown: Mapping[str, bytes] | None) -> list[Finding]:
    stored = findings.load(review.store, review.id, paths)
    places = place_anchors(review, [finding.anchor for finding in stored], shown) if stored else []
    found = []
    for finding, placed in zip(stored, places, strict=True):
        state, (path, span), side = placed.placement.state, placed.placement.location, finding.anchor.side
        if finding.dismissed and state != "exact":
            # It stays dismissed while its text is the same, however indented.
            now = split_lines(side_text(review, path, side, (shown or {}).get(path)) or b"")[slice(*span)]
            if b"".join(now).decode(errors="replace").split() != " ".join(excerpt(review, finding.anchor)).split():
                continue
        found.append(Finding(finding.id, finding.claim, path, span, side, placed.shown_at, state, finding.dismissed))
    return found


def _sameness(finding: Finding) -> tuple[object, ...]:
    return finding.claim.source, finding.claim.rule, finding.path, finding.side, finding.span


def _finding_id(name: str, text: bytes) -> str:
    return "f" + hunk_id(name, text)[:9]


def record(review: Review, path: str, matches: Sequence[Match], old: bytes, new: bytes) -> list[Finding]:
    """Store claims about a file whose two sides were `old` and `new`. One that is known already is returned as it is."""
    texts = {"old": old, "new": new}
    with review.store.transaction():
        anchors = [anchor_at(review, path, match.span, match.side, texts[match.side]) for match in matches]
    known = {_sameness(finding): finding for finding in _stored(review, None if not matches else [path], None)}
    result = []
    for match, anchor, placed in zip(matches, anchors, place_anchors(review, anchors), strict=True):
        claim, (at, span) = match.claim, placed.placement.location
        key = _finding_id(f"{path}\0{claim.rule}\0{claim.title}\0{match.span}", anchor.origin.encode())
        finding = Finding(key, claim, at, span, match.side, placed.shown_at, placed.placement.state)
        twin = known.get(_sameness(finding))
        if twin and (twin.dismissed or twin.claim.title == claim.title):
            finding = twin
        else:
            findings.put(review.store, review.id, StoredFinding(key, claim, anchor))
        result.append(finding)
    return result


def find_finding(review: Review, key: str, file: str | None = None) -> Finding:
    """`file` is where it is, if that is known: it saves listing the tree."""
    near = findings_in(review, list_changes(review, [file]), [file]) if file else []
    for finding in near if any(finding.id == key for finding in near) else list_findings(review):
        if finding.id == key:
            return finding
    raise ReviewError(
        _("No open finding has the id {id}.").format(id=key), hint=_("`review-lsp finding list` shows the ids.")
    )


def dismiss(review: Review, finding: Finding) -> None:
    review.require_person()
    seen = side_text(review, finding.path, finding.side)
    stored = next(
        (one for one in findings.load(review.store, review.id) if one.id == finding.id and not one.dismissed), None
    )
    with review.store.transaction():
        anchor = stored.anchor if stored else anchor_at(review, finding.path, finding.span, finding.side, seen)
        key = finding.id if stored else _finding_id(f"{finding.id}\0{finding.span}", anchor.origin.encode())
        findings.put(review.store, review.id, StoredFinding(key, finding.claim, anchor, dismissed=True))


def comment_text(finding: Finding) -> str:
    """What a comment made from this finding says, until the person edits it."""
    claim = finding.claim
    return "\n\n".join(part for part in (claim.title, claim.detail) if part)


def promote(review: Review, finding: Finding, text: str | None = None) -> str:
    """Turn a finding into a queued comment. Returns the comment's id."""
    review.require_person()
    span = finding.span if finding.span.start < finding.span.end else None
    key = add_comment(review, Target(finding.path, span, finding.side), text or comment_text(finding))
    dismiss(review, finding)
    return key


def apply_fix(review: Review, key: str, file: str | None = None) -> Outcome:
    review.require_person()
    with exclusively(review):
        now = (
            None
            if review.sides.new != WORKTREE
            else present(review, "file", [path := find_finding(review, key, file).path])[path]
        )
        finding = find_finding(review, key, file)  # after reading the file: a write checks that it is still the same
        fix = finding.claim.fix
        if fix is None or finding.side == "old" or now is None:
            raise ReviewError(_("This finding has no fix to apply here."), hint=_("Turn it into a comment instead."))
        if finding.state != "exact":
            raise StaleHunk(
                _("The code has changed since this fix was suggested."), hint=_("Turn it into a comment instead.")
            )
        old = b"".join(split_lines(now.data)[slice(*finding.span)])
        end = b"\r\n" if b"\r\n" in now.data else b"\n"
        new = end.join(fix.encode().splitlines()) + (end if fix and old.endswith(b"\n") else b"")
        fixed = Version(now.mode, splice(now.data, [(finding.span, BOM * old.startswith(BOM) + new)]))
        summary = _("Applied the fix for “{title}” in {path}.").format(title=finding.claim.title, path=finding.path)
        write = Write("file", finding.path, now, fixed)
        commit(review, "fix", summary, [write], lambda entry: findings.mark_fixed(review.store, review.id, key, entry))
    return Outcome(summary)
