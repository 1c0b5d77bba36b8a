"""Taking note of what the person types in their editor, so that it is not mistaken for an agent's work."""

from review_lsp.core.actors import Actor
from review_lsp.core.changes.typed import Typed, with_typed
from review_lsp.core.language import _, in_each_language
from review_lsp.review.batches import trees
from review_lsp.review.journal.entries import commit, exclusively
from review_lsp.review.listing.changes import file_change
from review_lsp.review.state.baselines import shows_reverts
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.advancing import store_accepted
from review_lsp.review.verdicts.withdrawing import withdraw_retyped
from review_lsp.store import batches, journal, rejections


def edited(review: Review, path: str, before: bytes, after: bytes) -> None:
    """A buffer's text changed: by typing, by the editor's undo, or because the editor read the file again."""
    unsent = rejections.unsent(review.store, review.id, [path])
    if not unsent:
        return
    newest = journal.find(review.store, unsent[-1].entry)
    is_written_since = newest is not None and review.files.written_at(path) > newest.time * 1e9
    is_reload = is_written_since and review.text_on_disk(path) == after
    withdraw_retyped(review, path, before, after, by_person=not is_reload)


def saved(review: Review, path: str, before: bytes, after: bytes) -> None:
    """The editor saved a buffer. `before` is the file's text when the buffer was loaded or last saved."""
    if before == after:
        return
    withdraw_retyped(review, path, before, after, by_person=True)
    for batch in batches.still_open(review.store, review.repository.name):
        if batch.commit and not batch.recorded:
            trees.keep_typing(review, batch.id, path, before, after)


def accept_typed(review: Review, actor: Actor, path: str, typed: Typed) -> None:
    """Store what the person typed and saved as accepted. It is no action that `undo` would take back."""
    if actor.is_agent or not shows_reverts(str(review.scope)) or typed.without == typed.text:
        return
    on_disk = Review(review.files, review.store, str(review.scope), None)  # without what is typed but not saved
    with exclusively(on_disk):
        change = file_change(on_disk, path)
        is_in_review = change.new and change.old_path == path and not change.conflicted
        if not is_in_review or (version := with_typed(change.old, typed)) == change.old:
            return
        summary = in_each_language(lambda: _("Accepted what you typed in {path}.").format(path=path))

        def record(entry: int) -> None:
            store_accepted(on_disk, entry, on_disk.sides.old([path]), {path: version}, {})

        with review.store.transaction():
            journal.set_state(review.store, commit(on_disk, actor, "type", summary, record=record), "skipped")
