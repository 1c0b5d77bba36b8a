"""Matching the verdicts that `sync` received with today's hunks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version
from review_lsp.core.sharing import fingerprints
from review_lsp.core.sharing.records import Signature, Verdict
from review_lsp.git import sharing
from review_lsp.review.state.review import Review
from review_lsp.store import channels


def match_verdicts(review: Review, changes: Sequence[FileChange]) -> dict[str, list[Signature]]:
    """Who accepted each unreviewed hunk, by its id."""
    paths = {fingerprints.fingerprint(path): path for change in changes for path in change.names}
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    for record in channels.received(review.store, review.id, [f"file:{name}" for name in paths]):
        if isinstance(record, Verdict) and record.accepted:
            verdicts[paths[record.file]].append(record)
    changes = [change for change in changes if change.old_path in verdicts]
    bases = review.sides.old({path for change in changes for path in change.names})
    blobs = {verdict.base for each in verdicts.values() for verdict in each if verdict.base}
    texts = {base.oid: base.data for base in bases.values() if base and base.is_text and base.oid in blobs}
    texts |= sharing.read_texts(review.repository, blobs - texts.keys())

    found: dict[str, list[Signature]] = defaultdict(list)
    for change in changes:
        for hunk, author in sorted(set(_matches(change, verdicts, bases, texts)), key=lambda pair: pair[1].name):
            found[hunk].append(author)
    return dict(found)


def _matches(
    change: FileChange,
    verdicts: Mapping[str, list[Verdict]],
    bases: Mapping[str, Version | None],
    texts: Mapping[str, bytes],
) -> Iterator[tuple[str, Signature]]:
    def accepting(path: str, version: Version | None) -> set[Signature]:
        whole = fingerprints.of_file(path, bases[path], version)
        return {verdict.author for verdict in verdicts.get(path, ()) if whole in verdict.accepted}

    unreviewed = {hunk.id for hunk in change.hunks if not hunk.accepted and hunk.kind not in ("conflict", "folder")}
    of_all = accepting(change.path, change.new)
    if change.old_path != change.path:
        of_all &= accepting(change.old_path, None)
    yield from ((hunk, author) for hunk in unreviewed for author in of_all)
    for verdict in verdicts[change.old_path]:
        if verdict.author not in of_all and verdict.base and verdict.base in texts:
            named, accepted = fingerprints.of_hunks(change, texts[verdict.base]), set(verdict.accepted)
            yield from ((hunk, verdict.author) for hunk in unreviewed if named.get(hunk) in accepted)
