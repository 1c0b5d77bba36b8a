"""Doing things so that they can be undone, even after a crash."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from review_lsp.core.actors import Actor
from review_lsp.core.errors import StaleHunk, Unanswered
from review_lsp.core.language import in_each_language
from review_lsp.git import writing
from review_lsp.review.journal import reversing, writes
from review_lsp.review.journal.writes import Write
from review_lsp.review.state.authors import author_of
from review_lsp.review.state.locking import worktree_lock
from review_lsp.review.state.review import Review
from review_lsp.store import authors, journal, rejections, reviews
from review_lsp.store.events import Cause
from review_lsp.store.journal import Destination, JournalEntry, Position
from review_lsp.store.texts import StoredVersion

PLACES: tuple[Destination, ...] = ("index", "file")


@contextmanager
def exclusively(review: Review) -> Iterator[None]:
    """One verdict at a time in a worktree: plan and `commit` inside this."""
    with worktree_lock(review.store, review.repository):
        for entry in journal.pending(review.store, review.repository.name):
            _settle(review, entry)
        yield


def commit(
    review: Review,
    actor: Actor,
    verb: str,
    summary: Mapping[str, str],
    planned: Sequence[Write] = (),
    record: Callable[[int], None] | None = None,
    *,
    target: int | None = None,
    position: Position | None = None,
) -> int:
    """Journal an action, then make its writes: all of them or none. `record` stores its rows under the entry's id."""
    store, author = review.store, author_of(review.repository, actor)
    planned = [write for write in planned if write.before != write.after]
    writes.require_writable(review, planned)
    # Journal first: after the write, these bytes exist nowhere else.
    with store.transaction():
        kept = writes.keep_writes(review, planned)
        signed = authors.put(store, author)
        key = journal.add(
            store, review.id, verb, actor.front_end, signed, summary, kept, target=target, position=position
        )
        if record:
            record(key)
        entry = journal.find(store, key)
        assert entry
        if not kept:
            _complete(review, entry)
            return key
    try:
        writes.apply(review, entry, kept)
    except BaseException as error:
        _settle(review, entry, error)
        raise
    _complete(review, entry)
    return key


def cause_of(review: Review, entry: int) -> Cause:
    return Cause(journal.author(review.store, entry), entry)


class Action:
    """An action that changes only comments and findings. It needs no lock, because it is one transaction."""

    def __init__(self, review: Review, actor: Actor, author: int, continues: int) -> None:
        self._review, self._actor, self._author, self._continues = review, actor, author, continues

    def begin(self, verb: str, describe: Callable[[], str]) -> Cause:
        """Call this once, when it is clear that something will change. Only the person's actions can be undone."""
        store = self._review.store
        if self._actor.is_agent:
            return Cause(self._author)
        if self._can_continue():
            return Cause(self._author, self._continues)
        summary = in_each_language(describe)
        entry = journal.add(store, self._review.id, verb, self._actor.front_end, self._author, summary, ())
        journal.set_state(store, entry, "done")
        return Cause(self._author, entry)

    def _can_continue(self) -> bool:
        newest = journal.latest(self._review.store, self._review.id, 1) if self._continues else []
        if not newest or (newest[0].id, newest[0].state) != (self._continues, "done"):
            return False
        store = self._review.store
        return not reversing.sent_since(store, newest[0]) and not reversing.changed_since(store, newest[0])


@contextmanager
def acting(review: Review, actor: Actor, *, continues: int = 0) -> Iterator[Action]:
    """If `continues` is still the newest entry, the action joins it, so that one undo takes back both."""
    author = author_of(review.repository, actor)
    with review.store.transaction():
        yield Action(review, actor, authors.put(review.store, author), continues)


def _complete(review: Review, entry: JournalEntry) -> None:
    store = review.store
    with store.transaction():
        if entry.target:
            reversing.reverse(store, journal.last_step(store, entry.target).id, cause_of(review, entry.id))
            journal.set_state(store, entry.target, "undone" if entry.verb == "undo" else "done")
            if entry.verb == "redo":
                rejections.renew(store, entry.target)
            elif pin := journal.pin(store, entry.target):
                reviews.set_pin(store, review.id, pin)
        journal.set_state(store, entry.id, "done")


def _settle(review: Review, entry: JournalEntry, error: BaseException | None = None) -> None:
    """Complete or roll back an interrupted entry, depending on what the files hold now."""
    planned = journal.writes(review.store, entry.id)
    made, unmade = [], []
    for place in PLACES:
        now = writes.present(review, place, [write.path for write in planned if write.place == place])
        for write in (write for write in planned if write.place == place):
            version = now[write.path]
            found = StoredVersion(version.mode, version.digest) if version else None
            if found == write.after:
                made.append(write)
            elif found == write.before:
                unmade.append(write)
            writing.tidy(review.files, write.path)
    if made and not unmade and not isinstance(error, StaleHunk):
        _complete(review, entry)
        return
    writes.apply(review, entry, [write.reversed() for write in made])
    # A file that holds neither version has changed since. We may have written it, so `log` must still offer its bytes.
    certain = len(made + unmade) == len(planned) and not isinstance(error, Unanswered)
    journal.set_state(review.store, entry.id, "failed" if certain else "interrupted")
