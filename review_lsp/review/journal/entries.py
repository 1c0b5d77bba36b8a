"""Doing things so that they can be undone, even after a crash."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError, Unanswered
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.review.journal import writes
from review_lsp.review.journal.writes import Write
from review_lsp.review.state.review import Review
from review_lsp.store import journal, reviews
from review_lsp.store.journal import Destination, JournalEntry, StoredWrite
from review_lsp.store.reviews import Pin

PLACES: tuple[Destination, ...] = ("index", "file")


@contextmanager
def exclusively(review: Review) -> Iterator[None]:
    """One verdict at a time in a worktree: plan and `commit` inside this. It does not nest."""
    lock = review.store.lock(f"worktree-{digest(review.repository.name.encode())[:16]}")
    try:
        lock.acquire(poll_interval=0.005)
    except TimeoutError:
        raise ReviewError(
            _("Another process is changing this worktree."), hint=_("Try again when it is done.")
        ) from None
    try:
        for entry in journal.pending(review.store, review.repository.name):
            _settle(review, entry)
        yield
    finally:
        lock.release()


def commit(
    review: Review,
    actor: Actor,
    verb: str,
    summary: Mapping[str, str],
    planned: Sequence[Write] = (),
    record: Callable[[int], None] | None = None,
    *,
    target: int | None = None,
    pin: Pin | None = None,
) -> int:
    """Journal an action, then make its writes: all of them or none. `record` stores its rows under the entry's id."""
    planned = [write for write in planned if write.before != write.after]
    writes.require_writable(review, planned)
    # Journal first: after the write, these bytes exist nowhere else.
    with review.store.transaction():
        kept = writes.keep_writes(review, planned)
        key = journal.add(review.store, review.id, verb, actor.front_end, summary, kept, target=target, pin=pin)
        if record:
            record(key)
        entry = journal.find(review.store, key)
        assert entry
        if not kept:
            _complete(review, entry)
            return key
    try:
        writes.apply(review, kept)
    except BaseException as error:
        _settle(review, entry, certain=not isinstance(error, Unanswered))
        raise
    _complete(review, entry)
    return key


def _complete(review: Review, entry: JournalEntry) -> None:
    with review.store.transaction():
        journal.set_state(review.store, entry.id, "done")
        if entry.target:
            journal.set_state(review.store, entry.target, "undone" if entry.verb == "undo" else "done")
            if entry.verb == "undo" and (pin := journal.pin(review.store, entry.target)):
                reviews.set_pin(review.store, review.id, pin)


def _settle(review: Review, entry: JournalEntry, *, certain: bool = True) -> None:
    """Decide an interrupted entry by what the files hold now: it happened whole, or it is taken back."""
    planned = journal.writes(review.store, entry.id)
    made, unmade = [], []
    for place in PLACES:
        now = writes.present(review, place, [write.path for write in planned if write.place == place])
        for write in (write for write in planned if write.place == place):
            found = (version := now[write.path]) and (version.mode, version.digest)
            made += [write] * (found == write.after)
            unmade += [write] * (found == write.before)
            review.files.tidy(write.path)
    if not unmade and made:
        _complete(review, entry)
        return
    writes.apply(review, [StoredWrite(place, path, after, before) for place, path, before, after in made])
    # A file that is neither has moved on since. If we did write it, `log` must still offer its bytes.
    certain = certain and len(made + unmade) == len(planned)
    journal.set_state(review.store, entry.id, "failed" if certain else "interrupted")
