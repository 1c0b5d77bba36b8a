"""Taking note of what the person types in their editor, so that it is not mistaken for an agent's work."""

from review_lsp.core.changes.versions import text_of
from review_lsp.review.batches import trees
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.withdrawing import withdraw_retyped
from review_lsp.store import batches, journal, rejections


def edited(review: Review, path: str, before: bytes, after: bytes) -> None:
    """A buffer's text changed: by typing, by the editor's undo, or because the editor read the file again."""
    unsent = rejections.unsent(review.store, review.id, [path])
    if not unsent:
        return
    newest = journal.find(review.store, unsent[-1].entry)
    is_written_since = newest is not None and review.files.written_at(path) > newest.time * 1e9
    is_reload = is_written_since and text_of(review.files.read(path)) == after
    withdraw_retyped(review, path, before, after, by_person=not is_reload)


def saved(review: Review, path: str, before: bytes, after: bytes) -> None:
    """The editor saved a buffer. `before` is the file's text when the buffer was loaded or last saved."""
    if before == after:
        return
    withdraw_retyped(review, path, before, after, by_person=True)
    for batch in batches.still_open(review.store, review.repository.name):
        if batch.commit and not batch.recorded:
            trees.keep_typing(review, batch.id, path, before, after)
