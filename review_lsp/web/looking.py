"""What the page says that it has put before the person. None of it changes the review, so no page hears of it."""

from msgspec import Struct

from review_lsp.core.changes.versions import text_of
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.review.listing.seen import mark_hunks_seen, mark_listed, mark_seen, unseen_hunks
from review_lsp.review.remarks import kept_texts
from review_lsp.review.since.sections import compare_since, mark_shown
from review_lsp.web.requests import PageRequest


class Look(Struct):
    drawn: str
    hunks: frozenset[str] | None = None  # None: all of the file
    side: Side = "new"


class SectionsLook(Struct):
    since: str
    sections: frozenset[str]


def see(request: PageRequest) -> Result:
    review, actor, look = request.review, request.actor, request.asked(Look)
    change = request.site.drawn.find(look.drawn)
    unseen = {hunk.id for hunk in unseen_hunks(review, [change])[change.path]}
    if look.hunks is None or unseen <= look.hunks:
        mark_seen(review, actor, [change])
    else:
        mark_hunks_seen(review, actor, [change], look.hunks)
    mark_listed(review, actor, [change])  # so the hunks further down are unseen, but not new
    return Result("")


def see_groups(request: PageRequest) -> Result:
    """A verdict on a group leaves out the places that came after this."""
    mark_listed(request.review, request.actor, request.site.drawn.find_listing(request.asked(Look).drawn))
    return Result("")


def see_sections(request: PageRequest) -> Result:
    """A section's id names its text, so one that has changed since it was drawn does not count."""
    look = request.asked(SectionsLook)
    mark_shown(request.review, request.actor, compare_since(request.review, look.since), look.sections)
    return Result("")


def keep_text(request: PageRequest) -> Result:
    """Store the text that a draft is on, since the draft may outlast this server. Gives the text's name as `id`."""
    look = request.asked(Look)
    change = request.site.drawn.find(look.drawn)
    text = text_of(change.old if look.side == "old" else change.new)
    return Result("", id=kept_texts.keep_text(request.review, text))
