"""What a turn really changed: at each comment's code, and elsewhere."""

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange, compare
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.renames import find_renames
from review_lsp.core.handover.attribution import Attribution
from review_lsp.core.handover.batches import Batch
from review_lsp.review.batches import trees
from review_lsp.review.state.review import Review
from review_lsp.store import batches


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


def for_comment(review: Review, key: str) -> list[FileChange]:
    """What the comment's last turn changed for it."""
    batch = turn_of(review, key)
    return Attribution(turn_changes(review, batch), batch.items).of(key) if batch else []


def has_fix(review: Review, key: str) -> bool:
    batch = turn_of(review, key)
    return batch is not None and Attribution(turn_changes(review, batch), batch.items).is_claimed(key)


def turn_of(review: Review, key: str, batch_id: str | None = None) -> Batch | None:
    """The comment's last turn or, with `batch_id`, that one if it had the comment."""
    if batch_id is None:
        return batches.last_sent(review.store, review.id, comment=key)
    return next((each for each in batches.with_comment(review.store, key) if each.id == batch_id and each.commit), None)
