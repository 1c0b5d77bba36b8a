"""Exchanging acceptances. Those that arrive are only shown: nothing here moves the baseline."""

from collections.abc import Sequence

from msgspec.structs import replace

from review_lsp.core.changes.versions import text_of
from review_lsp.core.sharing import fingerprints
from review_lsp.core.sharing.records import MOST_HUNKS, Signature, Verdict, next_clock, subject
from review_lsp.review.sharing.places import OutgoingPlaces
from review_lsp.review.state.review import Review
from review_lsp.store import baselines, texts
from review_lsp.store.baselines import Accepted
from review_lsp.store.channels import Channel


def exchange_verdicts(
    review: Review, channel: Channel, places: OutgoingPlaces, person: Signature, arrived: Sequence[Verdict]
) -> int:
    """Returns how many verdicts were new here."""
    shared = channel.own_verdicts()
    accepted = {
        fingerprints.fingerprint(channel.salt, path, row.base and row.base.digest): (path, row)
        for path, row in baselines.latest_on_each_base(review.store, review.id)
    }
    changed = {
        name: (path, row)
        for name, (path, row) in accepted.items()
        if name not in shared or shared[name][1] != _mark(row)
    }
    places.load({path for path, _row in changed.values()})
    outgoing = [(_verdict(review, places, person, name, *each), _mark(each[1])) for name, each in changed.items()]
    for name in shared.keys() - accepted.keys():  # undone
        outgoing.append((Verdict(name, shared[name][0].removeprefix("file:"), person), ""))

    count = 0
    with review.store.transaction():
        for record, mark in outgoing:
            replaced = channel.load(subject(record)).get(record.id)
            channel.put(replace(record, clock=next_clock(replaced.record if replaced else None)), "unsent", mark)
        for record in arrived:
            if record.id not in accepted and record.id not in shared:
                count += channel.merge(channel.load(subject(record)), [record])
    return count


def _mark(row: Accepted) -> str:
    return str(row.version)


def _verdict(review: Review, places: OutgoingPlaces, person: Signature, name: str, path: str, row: Accepted) -> Verdict:
    base, version = texts.version(review.store, row.base), texts.version(review.store, row.version)
    accepted = [fingerprints.of_file(path, base, version), *fingerprints.of_edits(path, base, version)]
    blob = places.blob_id((path,), text_of(base)) if base and base.is_text else None
    return Verdict(name, fingerprints.fingerprint(path), person, blob, tuple(accepted[:MOST_HUNKS]))
