"""What a turn really changed: at each comment's code, and elsewhere."""

from collections.abc import Callable, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange, Hunk, compare
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.renames import find_renames
from review_lsp.core.handover.batches import Batch, Item
from review_lsp.core.text import Span
from review_lsp.review.batches import trees
from review_lsp.review.state.review import Review
from review_lsp.store import batches

AROUND = 3  # lines on each side of a comment that count as its code


def file_changes(changed: trees.Changed) -> list[FileChange]:
    """These hunks are not the review's, so they have no ids that a verdict could name."""
    gone = {path: before for path, (before, after) in changed.items() if before and not after}
    came = {path: after for path, (before, after) in changed.items() if after and not before}
    renames = find_renames(gone, came)
    changes = []
    for path in sorted(changed.keys() - renames.values()):
        source = renames.get(path, path)
        change = compare(path, source, changed[source][0], changed[path][1], Numbering.fresh(source, ""))
        changes.append(structs.replace(change, hunks=tuple(structs.replace(hunk, id="") for hunk in change.hunks)))
    return changes


def turn_changes(review: Review, batch: Batch) -> list[FileChange]:
    return file_changes(trees.changed_by(review, batch))


def at_item(changes: Sequence[FileChange], item: Item) -> list[FileChange]:
    if item.path is None:
        return list(changes)
    return _only([change for change in changes if change.old_path == item.path], lambda _c, hunk: _near(item, hunk))


def unasked(changes: Sequence[FileChange], batch: Batch) -> list[FileChange]:
    """The changes that are near no comment's code. A comment on the whole review covers none."""
    items: dict[str | None, list[Item]] = {}
    for item in batch.items.values():
        items.setdefault(item.path, []).append(item)
    return _only(changes, lambda change, hunk: not any(_near(item, hunk) for item in items.get(change.old_path, ())))


def for_comment(review: Review, key: str) -> list[FileChange]:
    """What the comment's last turn changed at its code."""
    batch = turn_of(review, key)
    return at_item(turn_changes(review, batch), batch.items[key]) if batch else []


def turn_of(review: Review, key: str, batch_id: str | None = None) -> Batch | None:
    """The comment's last turn or, with `batch_id`, that one if it had the comment."""
    if batch_id is None:
        return batches.last_sent(review.store, review.id, comment=key)
    return next((each for each in batches.with_comment(review.store, key) if each.id == batch_id and each.commit), None)


def _near(item: Item, hunk: Hunk) -> bool:
    if item.span is None or hunk.kind != "text":
        return item.span is None or hunk.kind != "mode"
    return hunk.old.touches(Span(item.span.start - AROUND, item.span.end + AROUND))


def _only(changes: Sequence[FileChange], wanted: Callable[[FileChange, Hunk], bool]) -> list[FileChange]:
    narrowed = (structs.replace(c, hunks=tuple(hunk for hunk in c.hunks if wanted(c, hunk))) for c in changes)
    return [change for change in narrowed if change.hunks]
