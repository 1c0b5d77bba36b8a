"""What the person does with a finding: dismiss, restore, promote or fix it."""

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import ENGLISH, _, in_each_language, speaking, spoken
from review_lsp.core.notebooks.edits import require_valid
from review_lsp.core.remarks.findings import Claim
from review_lsp.core.remarks.fixes import lines_to_fix, with_fix
from review_lsp.core.result import Result
from review_lsp.core.rules import worded
from review_lsp.core.secrets import mask
from review_lsp.git.trees import WORKTREE
from review_lsp.review.journal.entries import acting, cause_of, commit, exclusively
from review_lsp.review.journal.writes import Write, present
from review_lsp.review.remarks.anchoring import anchor_at, side_text
from review_lsp.review.remarks.claims import finding_id
from review_lsp.review.remarks.comments import prepare, store_comment
from review_lsp.review.remarks.findings import Finding, find_finding, list_dismissed
from review_lsp.review.state.review import Review
from review_lsp.store import comments, findings
from review_lsp.store.events import Cause
from review_lsp.store.findings import StoredFinding


def dismiss(review: Review, actor: Actor, finding: Finding) -> None:
    actor.require_person()
    seen = side_text(review, finding.path, finding.side)
    with acting(review, actor) as action:
        cause = action.begin("dismiss", lambda: _("Dismissed finding {id}.").format(id=finding.id))
        store_dismissal(review, cause, finding, seen)


def store_dismissal(review: Review, cause: Cause, finding: Finding, seen: bytes | None) -> str:
    """Returns the id that it is stored under."""
    if finding.origin:  # it is stored
        findings.set_dismissed(review.store, review.id, finding.id, True, cause)
        return finding.id
    anchor = anchor_at(review, finding.path, finding.span, finding.side, seen)
    # Findings on identical lines swap ids when such a line is added or removed, and each needs its own dismissal.
    taken = any(each.id == finding.id for each in findings.load(review.store, review.id, dismissed=True))
    key = finding_id(f"{finding.id}\0{finding.span}", anchor.origin.encode()) if taken else finding.id
    findings.put(review.store, review.id, StoredFinding(key, finding.claim, anchor, dismissed=True), cause)
    return key


def restore(review: Review, actor: Actor, key: str) -> None:
    """Take a dismissal back."""
    actor.require_person()
    finding = next((each for each in list_dismissed(review) if each.id == key), None)
    if finding is None:
        raise ReviewError(
            _("No dismissed finding has the id {id}.").format(id=key),
            hint=_("`review-lsp finding list --dismissed` shows the ids."),
        )
    with acting(review, actor) as action:
        cause = action.begin("restore", lambda: _("Restored finding {id}.").format(id=key))
        take_dismissal_back(review, cause, key, finding.claim)


def take_dismissal_back(review: Review, cause: Cause, key: str, claim: Claim) -> None:
    if claim.is_derived:
        findings.delete(review.store, review.id, [key], cause)  # the rule finds it again
    else:
        findings.set_dismissed(review.store, review.id, key, False, cause)


def comment_text(finding: Finding) -> str:
    """What a comment made from this finding says, until the person edits it. It is for a model, so in English."""
    with speaking(ENGLISH):
        claim = worded(finding.claim)
    return mask("\n\n".join(part for part in (claim.title, claim.detail) if part))


def promote(review: Review, actor: Actor, finding: Finding, text: str | None = None) -> str:
    """Turn a finding into a queued comment. Returns the comment's id."""
    actor.require_person()
    own = comment_text(finding)
    ((target, text),) = prepare(review, [(finding.target, text or own)])
    with acting(review, actor) as action:
        (key,) = comments.unused_ids(review.store, 1)
        cause = action.begin(
            "promote", lambda: _("Turned finding {finding} into comment {id}.").format(finding=finding.id, id=key)
        )
        store_comment(review, cause, key, target, text, by_check=text.split() == own.split())
        store_dismissal(review, cause, finding, side_text(review, finding.path, finding.side))
    return key


def apply_fix(review: Review, actor: Actor, key: str, file: str | None = None) -> Result:
    actor.require_person()
    with exclusively(review):
        path = find_finding(review, key, file).path
        now = present(review, "file", [path])[path] if review.sides.new == WORKTREE else None
        finding = find_finding(review, key, file)  # after reading the file: a write checks that it is still the same
        instead = _("Turn it into a comment instead.")
        if finding.claim.fix is None or finding.side == "old" or now is None or not now.is_text:
            raise ReviewError(_("This finding has no fix to apply here."), hint=instead)
        lines = lines_to_fix(now.text, finding.span, finding.claim.reach)
        if finding.state != "exact" or finding.path != path or lines is None:
            raise StaleHunk(_("The code has changed since this fix was suggested."), hint=instead)
        fixed = now.with_text(with_fix(now.text, lines, finding.claim.fix))
        require_valid(path, now.text, fixed.text)
        summary = in_each_language(
            lambda: _("Applied the fix for “{title}” in {path}.").format(
                title=mask(worded(finding.claim).title), path=path
            )
        )

        def close(entry: int) -> None:
            if finding.claim.source != "rule":
                findings.mark_fixed(review.store, review.id, key, cause_of(review, entry))

        commit(review, actor, "fix", summary, [Write("file", path, now, fixed)], close)
    return Result(spoken(summary))
