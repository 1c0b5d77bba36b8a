"""Doing things so that they can be undone, even after a crash."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct

from review_lsp.core.changes.merge import carry
from review_lsp.core.errors import ReviewError, Unanswered
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.review.state.context import Review
from review_lsp.review.verdicts import writes
from review_lsp.review.verdicts.writes import Write
from review_lsp.store import journal, reviews, texts
from review_lsp.store.journal import Entry, KeptWrite, Place
from review_lsp.store.reviews import Pin

PLACES: tuple[Place, ...] = ("index", "file")


class Outcome(Struct, frozen=True):
    """What a use case did, in words for the person."""

    message: str
    notes: tuple[str, ...] = ()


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
        key = journal.add(review.store, review.id, verb, review.front_end, summary, kept, target=target, pin=pin)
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


def _complete(review: Review, entry: Entry) -> None:
    with review.store.transaction():
        journal.set_state(review.store, entry.id, "done")
        if entry.target:
            journal.set_state(review.store, entry.target, "undone" if entry.verb == "undo" else "done")
            if entry.verb == "undo" and (pin := journal.pin(review.store, entry.target)):
                reviews.set_pin(review.store, review.id, pin)


def _settle(review: Review, entry: Entry, *, certain: bool = True) -> None:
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
    writes.apply(review, [KeptWrite(place, path, after, before) for place, path, before, after in made])
    # A file that is neither has moved on since. If we did write it, `log` must still offer its bytes.
    certain = certain and len(made + unmade) == len(planned)
    journal.set_state(review.store, entry.id, "failed" if certain else "interrupted")


def undo(review: Review, *, skip: bool = False) -> Outcome:
    """Take back the last action. With `skip`, leave it as it is, so that the next undo reaches the one before."""
    review.require_person()
    with exclusively(review):
        entry = journal.to_undo(review.store, review.id)
        if entry is None:
            raise ReviewError(_("There is nothing to undo."), hint=_("`review-lsp log` lists what was done."))
        if skip:
            journal.set_state(review.store, entry.id, "skipped")
            return Outcome(_("Left as it is: {action}").format(action=entry.summary))
        planned = _reversed(review, journal.last_redo(review.store, entry.id) or entry)
        commit(review, "undo", journal.summary(review.store, entry.id), planned, target=entry.id)
    return Outcome(_("Undid: {action}").format(action=entry.summary))


def redo(review: Review) -> Outcome:
    review.require_person()
    with exclusively(review):
        entry = journal.to_redo(review.store, review.id)
        if entry is None:
            raise ReviewError(_("There is nothing to redo."), hint=_("`review-lsp log` lists what was done."))
        commit(review, "redo", journal.summary(review.store, entry.id), _reversed(review, entry), target=entry.target)
    return Outcome(_("Redid: {action}").format(action=entry.summary))


def _reversed(review: Review, entry: Entry) -> list[Write]:
    """The writes that take an entry back, keeping what was edited elsewhere since."""
    made = journal.writes(review.store, entry.id)
    now = {place: writes.present(review, place, [w.path for w in made if w.place == place]) for place in PLACES}
    planned = []
    for place, path, before, after in made:
        current = now[place][path]
        restored, clean = carry(texts.version(review.store, after), texts.version(review.store, before), current)
        if clean:
            planned.append(Write(place, path, current, restored))
        elif place == "file" or not any(write.place == "file" for write in made):
            raise ReviewError(
                _("{path} has changed there since, so entry {entry} cannot be reversed.").format(
                    path=path, entry=entry.id
                ),
                hint=_(
                    "`review-lsp log {entry} PATH` prints the saved bytes; `review-lsp undo --skip` passes over it."
                ).format(entry=entry.id),
            )
    return planned


def log(review: Review, count: int = 50) -> list[tuple[Entry, list[str]]]:
    """The latest entries, newest first, each with the paths that it wrote."""
    entries = journal.latest(review.store, review.id, count)
    return [(entry, sorted({write.path for write in journal.writes(review.store, entry.id)})) for entry in entries]


def saved_bytes(review: Review, entry: int, path: str | None = None, *, after: bool = False) -> bytes:
    """What a file held before an entry wrote it, or `after`."""
    made = sorted(journal.writes(review.store, entry), key=lambda write: write.place)
    saved = [(write.path, kept) for write in made if (kept := write.after if after else write.before)]
    paths = sorted({name for name, _kept in saved})
    if path is None and len(paths) == 1:
        path = paths[0]
    for name, kept in saved:
        if name == path:
            return texts.get(review.store, kept.digest)
    raise ReviewError(
        _("Entry {entry} holds no such bytes.").format(entry=entry),
        hint=_("Name one of: {paths}.").format(paths=", ".join(paths))
        if paths
        else _("`review-lsp log` lists what was done."),
    )
