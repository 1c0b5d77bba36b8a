"""Exchanging dismissals. One that arrives applies only to a finding that this clone has made itself."""

from collections.abc import Sequence

from msgspec.structs import replace

from review_lsp.core.sharing.records import DISMISSALS, NAME_LIMIT, Dismissal, Signature, next_clock
from review_lsp.review.remarks.anchoring import place_anchors, side_text
from review_lsp.review.remarks.findings import Finding, list_dismissed, list_findings
from review_lsp.review.remarks.triage import store_dismissal, take_dismissal_back
from review_lsp.review.sharing.places import IncomingPlaces, OutgoingPlaces
from review_lsp.review.sharing.signatures import author_from
from review_lsp.review.state.review import Review
from review_lsp.store import findings, received
from review_lsp.store.channels import Channel
from review_lsp.store.events import Cause


def exchange_dismissals(
    review: Review, channel: Channel, places: OutgoingPlaces, person: Signature, arrived: Sequence[Dismissal]
) -> int:
    """Returns how many findings were dismissed or restored here."""
    _record_changes(review, channel, places, person)
    with review.store.transaction():
        known = channel.load(DISMISSALS)
        channel.merge(known, arrived)
        restored = _restore(review, channel)
    waiting = [
        kept.record
        for kept in known.values()
        if isinstance(kept.record, Dismissal) and kept.record.dismissed and not kept.local
    ]
    return restored + (_dismiss(review, channel, waiting) if waiting else 0)


def _record_changes(review: Review, channel: Channel, places: OutgoingPlaces, person: Signature) -> None:
    known = channel.load(DISMISSALS)
    dismissed = {finding.id: finding for finding in findings.load(review.store, review.id, dismissed=True)}
    shared = {kept.local for kept in known.values()}
    new = [finding for finding in dismissed.values() if finding.id not in shared]
    places.load({finding.anchor.path for finding in new})
    with review.store.transaction():
        for name, kept in known.items():
            if kept.local and kept.local not in dismissed:
                channel.put(Dismissal(name, person, False, clock=next_clock(kept.record)), "unsent")
        for finding in new:
            place = places.describe(finding.anchor, with_excerpt=False)
            record = Dismissal(finding.id, person, True, finding.claim.rule[:NAME_LIMIT], place)
            replaced = known[finding.id].record if finding.id in known else None
            channel.put(replace(record, clock=next_clock(replaced)), "unsent", finding.id)


def _restore(review: Review, channel: Channel) -> int:
    dismissed = {finding.id: finding for finding in findings.load(review.store, review.id, dismissed=True)}
    count = 0
    for record, state, local in channel.load(DISMISSALS).values():
        if isinstance(record, Dismissal) and not record.dismissed and local:
            if finding := dismissed.pop(local, None):
                cause = Cause(received.signed(review.store, author_from(record.author)))
                take_dismissal_back(review, cause, finding.id, finding.claim)
                count += 1
            channel.put(record, state)
    return count


def _dismiss(review: Review, channel: Channel, waiting: Sequence[Dismissal]) -> int:
    found = [*list_findings(review), *list_dismissed(review)]
    places = IncomingPlaces(review, (record.place for record in waiting if record.place))
    stored: dict[Finding, str] = {}
    with review.store.transaction():
        for record in waiting:
            if (finding := _meant(review, record, places, found)) is None:
                continue
            if not finding.dismissed and finding not in stored:
                cause = Cause(received.signed(review.store, author_from(record.author)))
                stored[finding] = store_dismissal(review, cause, finding, side_text(review, finding.path, finding.side))
            channel.put(record, "received", stored.get(finding, finding.id))
    return len(stored)


def _meant(review: Review, record: Dismissal, places: IncomingPlaces, found: Sequence[Finding]) -> Finding | None:
    """A rule's finding is known by its place, since twins swap ids. Any other's id covers its words and its file."""
    found = [finding for finding in found if finding.claim.rule[:NAME_LIMIT] == record.rule]
    derived = [finding for finding in found if finding.claim.is_derived]
    if derived and record.place and (anchor := places.on_known_text(record.place)):
        placement = place_anchors(review, [anchor])[0].placement
        spot = (placement.location, anchor.side) if placement.state == "exact" else None
        return next((each for each in derived if ((each.path, each.span), each.side) == spot), None)
    return next((finding for finding in found if finding.id == record.finding), None)
