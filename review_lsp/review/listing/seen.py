"""The one record of what the person has seen, which all front ends share."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.seen import SeenFile, baseline_key
from review_lsp.core.changes.versions import Version
from review_lsp.git.trees import WORKTREE
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.looks import keep_earlier_looks, text_name
from review_lsp.review.state.review import Review
from review_lsp.store import earlier_looks, rejections, seen
from review_lsp.store.seen import How, Stamp


def mark_seen(review: Review, actor: Actor, changes: Sequence[FileChange]) -> None:
    """Call it once the files are before the person: in a visible editor, on the page, or written out in full."""
    _mark(review, actor, "seen", changes)


def mark_listed(review: Review, actor: Actor, changes: Sequence[FileChange]) -> None:
    """The person has only seen the files' names. That limits a verdict on one that they name but never opened."""
    _mark(review, actor, "listed", changes)


def mark_hunks_seen(review: Review, actor: Actor, changes: Sequence[FileChange], ids: Container[str]) -> None:
    """Like `mark_seen`, where only some hunks of the files were shown."""
    if actor.is_agent:
        return
    changes = [change for change in changes if any(hunk.id in ids for hunk in change.hunks)]
    before, stamps = last_seen(review, changes), _stamps(review, changes)
    records = {}
    for change in changes:
        known = before[change.path].unchanged(change)
        hunks = [hunk for hunk in change.hunks if hunk.id in ids or hunk in known]
        records[change.path] = stamps[change.path]._replace(text=""), SeenFile.of(change, hunks)
    keep_earlier_looks(review, actor, changes)
    seen.save(review.store, review.id, "seen", records)


@contextmanager
def staying_seen(review: Review, actor: Actor, results: Mapping[str, Version | None]) -> Iterator[None]:
    """Around a reject that cuts across hunks: what it leaves of a file that was wholly seen has been seen too.

    `results` are the versions that it will leave, by path. A file that holds another one was written by someone else.
    """
    before = list_changes(review, list(results))
    known: dict[How, set[str]] = {}
    for how in ("seen", "listed"):
        others = _others(before, _recorded(review, how, before))
        known[how] = {path for change in before if not others[change.path] for path in change.names}
    earlier = earlier_looks.load(review.store, review.id, results)
    yield
    after = review if review.sides.new == WORKTREE else review.reopened()  # only the disk is read afresh
    changes = [c for c in list_changes(after, list(results)) if c.path in results and c.new == results[c.path]]
    for how, paths in known.items():
        _mark(after, actor, how, [change for change in changes if change.path in paths])
    # Their own reject is no news to the person, even if an editor showed its result a moment before this.
    earlier_looks.delete(review.store, review.id, [change.path for change in changes if change.path in known["seen"]])
    earlier_looks.save(review.store, review.id, earlier)


def last_seen(review: Review, changes: Sequence[FileChange], named: Collection[str] = ()) -> dict[str, SeenFile]:
    """By path. A `named` file that was never seen counts as it was listed or, failing that, as it is now."""
    by_name = [change for change in changes if change.path in named or change.old_path in named]
    as_now = {change.path: SeenFile.of(change, change.hunks) for change in by_name}
    nothing = {change.path: SeenFile() for change in changes}
    return nothing | as_now | _recorded(review, "listed", by_name) | _recorded(review, "seen", changes)


def unseen_hunks(review: Review, changes: Sequence[FileChange]) -> dict[str, list[Hunk]]:
    """By path."""
    return _others(changes, last_seen(review, changes))


def unlisted_hunks(review: Review, changes: Sequence[FileChange]) -> dict[str, list[Hunk]]:
    """By path, the hunks that came after these files were last seen or listed. None if they never were."""
    records = _recorded(review, "seen", changes), _recorded(review, "listed", changes)
    return _others(changes, *records) if any(records) else {change.path: [] for change in changes}


def has_changed_since_shown(review: Review, change: FileChange) -> bool:
    """Whether line numbers that the person read may be those of another text."""
    stamp = seen.stamps(review.store, review.id, "seen", [change.path]).get(change.path)
    return stamp is not None and stamp.text.rpartition(" ")[2] not in (
        "",
        text_name(review, change).rpartition(" ")[2],
    )


def _others(changes: Sequence[FileChange], *records: Mapping[str, SeenFile]) -> dict[str, list[Hunk]]:
    others = {}
    for change in changes:
        known = {hunk.id for files in records if change.path in files for hunk in files[change.path].hunks}
        others[change.path] = [hunk for hunk in change.hunks if hunk.id not in known]
    return others


def _recorded(review: Review, how: How, changes: Sequence[FileChange]) -> dict[str, SeenFile]:
    records = seen.load(review.store, review.id, how, {path for change in changes for path in change.names})
    rejected = rejections.by_path(review.store, review.id) if records else {}
    files = {}
    for change in changes:
        if record := records.get(change.path) or records.get(change.old_path):
            stamp, file = record
            # What was rejected after the look, and is there again, was written anew.
            gone = {key for key, entry in rejected.get(change.path, {}).items() if entry > stamp.rejection}
            if gone:
                file = structs.replace(file, hunks=tuple(hunk for hunk in file.hunks if hunk.id not in gone))
            elif stamp.text == text_name(review, change):  # verdicts may have cut the same text into other hunks
                file = SeenFile.of(change, change.hunks)
            files[change.path] = file
    return files


def _mark(review: Review, actor: Actor, how: How, changes: Sequence[FileChange]) -> None:
    if actor.is_agent:
        return
    stamps = _stamps(review, changes)
    stored = seen.stamps(review.store, review.id, how, stamps)
    records = {
        change.path: (stamps[change.path], SeenFile.of(change, change.hunks))
        for change in changes
        if stored.get(change.path) != stamps[change.path]
    }
    if records and how == "seen":
        keep_earlier_looks(review, actor, [c for c in changes if c.path in records and c.path in stored])
    if records:
        seen.save(review.store, review.id, how, records)


def _stamps(review: Review, changes: Sequence[FileChange]) -> dict[str, Stamp]:
    rejected = rejections.by_path(review.store, review.id)
    return {
        change.path: Stamp(
            text_name(review, change), baseline_key(change), max(rejected.get(change.path, {}).values(), default=0)
        )
        for change in changes
    }
