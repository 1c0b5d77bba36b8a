"""Undo, redo and the log."""

from review_lsp.core.actors import Actor
from review_lsp.core.changes.merge import carry
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.journal import writes
from review_lsp.review.journal.entries import PLACES, commit, exclusively
from review_lsp.review.journal.writes import Write
from review_lsp.review.state.review import Review
from review_lsp.store import journal, texts
from review_lsp.store.journal import JournalEntry


def undo(review: Review, actor: Actor, *, skip: bool = False) -> Result:
    """Take back the last action. With `skip`, leave it as it is, so that the next undo reaches the one before."""
    actor.require_person()
    with exclusively(review):
        entry = journal.to_undo(review.store, review.id)
        if entry is None:
            raise ReviewError(_("There is nothing to undo."), hint=_("`review-lsp log` lists what was done."))
        if skip:
            journal.set_state(review.store, entry.id, "skipped")
            return Result(_("Left as it is: {action}").format(action=entry.summary))
        planned = _reversed(review, journal.last_redo(review.store, entry.id) or entry)
        commit(review, actor, "undo", journal.summary(review.store, entry.id), planned, target=entry.id)
    return Result(_("Undid: {action}").format(action=entry.summary))


def redo(review: Review, actor: Actor) -> Result:
    actor.require_person()
    with exclusively(review):
        entry = journal.to_redo(review.store, review.id)
        if entry is None:
            raise ReviewError(_("There is nothing to redo."), hint=_("`review-lsp log` lists what was done."))
        commit(
            review,
            actor,
            "redo",
            journal.summary(review.store, entry.id),
            _reversed(review, entry),
            target=entry.target,
        )
    return Result(_("Redid: {action}").format(action=entry.summary))


def _reversed(review: Review, entry: JournalEntry) -> list[Write]:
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


def log(review: Review, count: int = 50) -> list[tuple[JournalEntry, list[str]]]:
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
