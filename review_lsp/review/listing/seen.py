"""The one record of what the person has seen, which all front ends share."""

from collections.abc import Collection, Container, Sequence

from msgspec import structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.seen import SeenFile, baseline_key
from review_lsp.review.state.review import Review
from review_lsp.store import rejections, seen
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
    seen.save(review.store, review.id, "seen", records)


def last_seen(review: Review, changes: Sequence[FileChange], named: Collection[str] = ()) -> dict[str, SeenFile]:
    """By path. A `named` file that was never seen counts as it was listed or, failing that, as it is now."""
    paths = {path for change in changes for path in (change.path, change.old_path)}
    records = seen.load(review.store, review.id, "listed", named) | seen.load(review.store, review.id, "seen", paths)
    rejected = rejections.by_path(review.store, review.id)
    files = {}
    for change in changes:
        record = records.get(change.path) or records.get(change.old_path)
        if record is None:
            is_named = change.path in named or change.old_path in named
            files[change.path] = SeenFile.of(change, change.hunks) if is_named else SeenFile()
            continue
        stamp, file = record
        # What was rejected after the look, and is there again, was written anew.
        gone = {key for key, entry in rejected.get(change.path, {}).items() if entry > stamp.rejection}
        if gone:
            file = structs.replace(file, hunks=tuple(hunk for hunk in file.hunks if hunk.id not in gone))
        elif stamp.text == _text_name(review, change):  # verdicts may have cut the same text into other hunks
            file = SeenFile.of(change, change.hunks)
        files[change.path] = file
    return files


def unseen_hunks(review: Review, changes: Sequence[FileChange]) -> dict[str, list[Hunk]]:
    """By path."""
    files, unseen = last_seen(review, changes), {}
    for change in changes:
        known = {hunk.id for hunk in files[change.path].hunks}
        unseen[change.path] = [hunk for hunk in change.hunks if hunk.id not in known]
    return unseen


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
    if records:
        seen.save(review.store, review.id, how, records)


def _stamps(review: Review, changes: Sequence[FileChange]) -> dict[str, Stamp]:
    rejected = rejections.by_path(review.store, review.id)
    return {
        change.path: Stamp(
            _text_name(review, change), baseline_key(change), max(rejected.get(change.path, {}).values(), default=0)
        )
        for change in changes
    }


def _text_name(review: Review, change: FileChange) -> str:
    text = f"{change.new.mode} {change.new.key}" if change.new else "absent"
    return f"{review.scope} {review.sides.base.commit} {change.old_path} {text}"
