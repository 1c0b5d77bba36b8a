"""How much of a change a run looks at, and what it leaves out."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.checks.subjects import Subject, subject_of
from review_lsp.core.language import N_, _
from review_lsp.core.remarks.findings import Match

Reason = Literal["generated", "not_risky", "not_text", "too_large", "no_criterion", "grouped"]

_REASONS: dict[Reason, str] = {
    "generated": N_("generated"),
    "not_risky": N_("no rule rates it risky"),
    "not_text": N_("not a change of text"),
    "too_large": N_("too large"),
    "no_criterion": N_("no criterion matches"),
    "grouped": N_("only mechanical changes"),
}
_BY_KIND: dict[str, Reason] = {"generated": "generated", "large": "too_large", "folder": "too_large"}


class LeftOut(Struct, frozen=True):
    path: str
    reason: Reason
    hunks: int

    @property
    def why(self) -> str:
        return _(_REASONS[self.reason])


def sift(
    changes: Sequence[FileChange], risks: Mapping[str, Sequence[Match]] | None = None, *, generated: bool = False
) -> tuple[list[Subject], list[LeftOut]]:
    """Split `changes` into what to review and what to leave out. With `risks`, review only the hunks they touch."""
    subjects, left_out = [], []
    for change in changes:
        texts = [hunk for hunk in change.hunks if hunk.kind == "text" or (generated and hunk.kind == "generated")]
        kept = [hunk for hunk in texts if risks is None or _is_risky(hunk, risks.get(change.path, ()))]
        if kept:
            subjects.append(subject_of(change, kept))
        if not texts:
            reason = _BY_KIND.get(change.hunks[-1].kind, "not_text")
            left_out.append(LeftOut(change.path, reason, len(change.hunks)))
        elif len(kept) < len(texts):
            left_out.append(LeftOut(change.path, "not_risky", len(texts) - len(kept)))
    return subjects, left_out


def _is_risky(hunk: Hunk, risks: Sequence[Match]) -> bool:
    return any(risk.span.touches(hunk.old if risk.side == "old" else hunk.new) for risk in risks)
