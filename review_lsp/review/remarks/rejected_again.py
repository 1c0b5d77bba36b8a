"""Finding the changes that the person rejected, and that are back."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Claim, Side
from review_lsp.core.secrets import mask, values_of
from review_lsp.core.text import Span, split_lines
from review_lsp.review.state.review import Review
from review_lsp.store import journal, rejections
from review_lsp.store.rejections import Rejection

_TELLING = 12  # characters other than white space; a shorter text counts only as a whole hunk


class Returned(NamedTuple):
    change: FileChange
    hunk: Hunk
    claim: Claim
    side: Side
    span: Span  # the lines that came back or, on the old side, that went again
    text: bytes


def rejected_again(review: Review, changes: Sequence[FileChange]) -> Iterator[Returned]:
    by_path = {change.path: change for change in changes}
    reported = set()
    for rejection in reversed(rejections.standing(review.store, review.id, by_path)):
        change = by_path[rejection.path]
        places = [(hunk, *_lines_of(hunk, rejection)) for hunk in change.hunks if _repeats(hunk, rejection)]
        places = [place for place in places if (change.path, place) not in reported]
        if places and _is_new(review, change, rejection):
            hunk, side, span, text = place = min(places, key=lambda each: abs(each[0].new.start - rejection.line))
            reported.add((change.path, place))
            reason = mask(rejection.reason, values_of(change.names, rejection.removed, rejection.added))
            detail = _("Your reason was: {reason}").format(reason=reason) if reason else ""
            claim = Claim("rule", "rejected-again", "high", _("You rejected this change before"), detail)
            yield Returned(change, hunk, claim, side, span, text)


def _lines_of(hunk: Hunk, rejection: Rejection) -> tuple[Side, Span, bytes]:
    """The part of the hunk that repeats the rejected change."""
    is_removal = bool(hunk.removed) and (
        not hunk.added or (bool(_bare(rejection.removed)) and not _bare(rejection.added))
    )
    side: Side = "old" if is_removal else "new"
    span, text = (hunk.old, hunk.removed) if is_removal else (hunk.new, hunk.added)
    wanted = _bare(rejection.removed if is_removal else rejection.added)
    if wanted in (b"", _bare(text)):
        return side, span, text
    lines = split_lines(text)
    ends, start = list(accumulate(len(_bare(line)) for line in lines)), _bare(text).index(wanted)
    first, end = bisect_right(ends, start), bisect_right(ends, start + len(wanted) - 1) + 1
    return side, Span(span.start + first, span.start + end), b"".join(lines[first:end])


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
