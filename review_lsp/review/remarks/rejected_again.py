"""Finding the changes that the person rejected, and that are back."""

from collections.abc import Iterator, Sequence

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Claim
from review_lsp.core.secrets import mask, values_of
from review_lsp.review.state.review import Review
from review_lsp.store import journal, rejections
from review_lsp.store.rejections import Rejection

_TELLING = 12  # characters other than white space; a shorter text counts only as a whole hunk


def rejected_again(review: Review, changes: Sequence[FileChange]) -> Iterator[tuple[FileChange, Hunk, Claim]]:
    by_path = {change.path: change for change in changes}
    reported = set()
    for rejection in reversed(rejections.standing(review.store, review.id, by_path)):
        change = by_path[rejection.path]
        hunks = [hunk for hunk in change.hunks if (change.path, hunk) not in reported and _repeats(hunk, rejection)]
        if hunks and _is_new(review, change, rejection):
            hunk = min(hunks, key=lambda each: abs(each.new.start - rejection.line))
            reported.add((change.path, hunk))
            reason = mask(rejection.reason, values_of(change.names, rejection.removed, rejection.added))
            detail = _("Your reason was: {reason}").format(reason=reason) if reason else ""
            yield change, hunk, Claim("rule", "rejected-again", "high", _("You rejected this change before"), detail)


def _repeats(hunk: Hunk, rejection: Rejection) -> bool:
    """Whatever its layout, and also as a part of a larger hunk."""
    if hunk.kind != rejection.kind or hunk.accepted:
        return False
    removed, added = _bare(rejection.removed), _bare(rejection.added)
    if len(removed + added) < _TELLING or removed == added:
        return (hunk.removed, hunk.added) == (rejection.removed, rejection.added)
    if added:
        return added in _bare(hunk.added) and (removed in _bare(hunk.removed) or len(added) >= _TELLING)
    return removed in _bare(hunk.removed) and removed not in _bare(hunk.added)


def _is_new(review: Review, change: FileChange, rejection: Rejection) -> bool:
    """The same edit in another place, which the person left alone, has not come back."""
    written = [write for write in journal.writes(review.store, rejection.entry) if write.path == rejection.path]
    if not written or rejection.kind != "text":
        return True
    then, now = text_of(review.stored(rejection.path, written[-1].after)), text_of(change.new)
    removed, added = rejection.removed, rejection.added
    if _bare(removed) != _bare(added):
        then, now, removed, added = map(_bare, (then, now, removed, added))
    return bool(added and now.count(added) > then.count(added)) or bool(
        removed and now.count(removed) < then.count(removed)
    )


def _bare(text: bytes) -> bytes:
    return b"".join(text.split())
