"""Undo, redo and the log."""

from functools import partial

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.merge import carry
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review.journal import reversing, writes
from review_lsp.review.journal.entries import PLACES, commit, exclusively
from review_lsp.review.journal.places import position_of
from review_lsp.review.journal.writes import Write
from review_lsp.review.state.review import Review
from review_lsp.store import baselines, events, journal, texts
from review_lsp.store.journal import JournalEntry


class Step(Struct, frozen=True):
    """The action that an undo would take back, or that a redo would repeat."""

    entry: int
    verb: str
    summary: str
    path: str | None  # where it was done
    line: int | None  # from 1
    files: list[str]  # those that would be written


def next_undo(review: Review) -> Step | None:
    entry = journal.to_undo(review.store, review.id)
    return _step(review, entry) if entry else None


def next_redo(review: Review) -> Step | None:
    undone = journal.to_redo(review.store, review.id)
    entry = journal.find(review.store, undone.target) if undone and undone.target else None
    return _step(review, entry) if entry else None


def _step(review: Review, entry: JournalEntry) -> Step:
    position = position_of(review, entry.id)
    path, line = (position.path, position.line + 1) if position else (None, None)
    return Step(entry.id, entry.verb, entry.summary, path, line, _written(review, entry.id))


def preview_undo(review: Review) -> Result:
    step = _require(next_undo(review), None, _("There is nothing to undo."))
    return _preview(_("Would undo entry {entry}: {action}"), step)


def preview_redo(review: Review) -> Result:
    step = _require(next_redo(review), None, _("There is nothing to redo."))
    return _preview(_("Would redo entry {entry}: {action}"), step)


def _preview(message: str, step: Step) -> Result:
    notes = [_("This would write {paths}.").format(paths=", ".join(step.files))] if step.files else []
    message = message.format(entry=step.entry, action=step.summary)
    return Result(message, notes, id=str(step.entry), path=step.path, line=step.line)


def undo(review: Review, actor: Actor, *, skip: bool = False, expected: int | None = None) -> Result:
    """Take back the last action. With `skip`, leave it as it is, so that the next undo reaches the one before.

    `expected` is the entry of the `next_undo` that the person was shown.
    """
    actor.require_person()
    with exclusively(review):
        step = _require(next_undo(review), expected, _("There is nothing to undo."))
        if skip:
            journal.set_state(review.store, step.entry, "skipped")
            return Result(_("Left as it is: {action}").format(action=step.summary))
        sent = reversing.sent_since(review.store, journal.last_step(review.store, step.entry))
        _reverse(review, actor, "undo", step)
    notes = [_("The agent has already received {ids}.").format(ids=", ".join(sent))] if sent else []
    return Result(_("Undid: {action}").format(action=step.summary), notes, path=step.path, line=step.line)


def redo(review: Review, actor: Actor, *, expected: int | None = None) -> Result:
    actor.require_person()
    with exclusively(review):
        step = _require(next_redo(review), expected, _("There is nothing to redo."))
        _reverse(review, actor, "redo", step)
    return Result(_("Redid: {action}").format(action=step.summary), path=step.path, line=step.line)


def _require(step: Step | None, expected: int | None, nothing: str) -> Step:
    if step is None:
        raise ReviewError(nothing, hint=_("`review-lsp log` lists what was done."))
    if expected not in (None, step.entry):
        raise StaleHunk(
            _("Another action is next in line now: {action}").format(action=step.summary),
            hint=_("`review-lsp log` lists what was done."),
        )
    return step


def _reverse(review: Review, actor: Actor, verb: str, step: Step) -> None:
    last = journal.last_step(review.store, step.entry)
    if comment := reversing.changed_since(review.store, last):
        raise ReviewError(
            _("Comment {id} has been answered or changed since, so entry {entry} cannot be reversed.").format(
                id=comment, entry=last.id
            ),
            hint=_("Edit or delete the comment instead; `review-lsp undo --skip` passes over this entry."),
        )
    # The index as it was before would now stage the reverse of the new commit.
    if step.verb == "stage" and journal.head(review.store, step.entry) not in (None, review.head.commit):
        raise ReviewError(
            _("The branch is at another commit now, so the staging cannot be reversed."),
            hint=_("Use git to take a commit back; `review-lsp undo --skip` passes over this entry."),
        )
    summary = journal.summary(review.store, step.entry)
    record = partial(_reverse_overtaken, review, verb, step.entry)
    commit(review, actor, verb, summary, _reversed_writes(review, last), record, target=step.entry)


def _reverse_overtaken(review: Review, verb: str, target: int, entry: int) -> None:
    """A baseline is its file's newest acceptance. If that is a later one, such as typing, it holds the target's too."""
    store = review.store
    for path, earlier, own, latest in baselines.overtaken(store, target):
        before, after, now = (texts.version(store, each) for each in (earlier, own.version, latest.version))
        if verb == "undo":
            before, after = after, before
        version, clean = carry(before, after, now)
        row = (
            (path, latest.base, writes.keep(review, path, version))
            if clean
            else (path, own.base, writes.keep(review, path, after))
        )
        baselines.add(store, entry, review.id, own.scope, [row])


def _reversed_writes(review: Review, entry: JournalEntry) -> list[Write]:
    """The writes that take an entry back, keeping what was edited elsewhere since."""
    made = journal.writes(review.store, entry.id)
    now = {place: writes.present(review, place, [w.path for w in made if w.place == place]) for place in PLACES}
    planned = []
    for write in made:
        current = now[write.place][write.path]
        before, after = texts.version(review.store, write.before), texts.version(review.store, write.after)
        restored, clean = carry(after, before, current)
        if clean:
            planned.append(Write(write.place, write.path, current, restored, write.before_permissions))
        elif write.place == "file" or not any(other.place == "file" for other in made):
            raise ReviewError(
                _("{path} has changed there since, so entry {entry} cannot be reversed.").format(
                    path=write.path, entry=entry.id
                ),
                hint=_(
                    "`review-lsp log {entry} PATH` prints the saved bytes; `review-lsp undo --skip` passes over it."
                ).format(entry=entry.id),
            )
    return planned


def _written(review: Review, entry: int) -> list[str]:
    return sorted({write.path for write in journal.writes(review.store, entry)})


def log(review: Review, count: int = 50) -> list[tuple[JournalEntry, list[str]]]:
    """The latest entries, newest first, each with the paths that it wrote."""
    entries = journal.latest(review.store, review.id, count)
    return [(entry, _written(review, entry.id)) for entry in entries]


def saved_bytes(review: Review, entry: int, path: str | None = None, *, after: bool = False) -> bytes:
    """What a file held before an entry wrote it, or `after`. For an entry that wrote a comment, that comment's text."""
    made = sorted(journal.writes(review.store, entry), key=lambda write: write.place)
    saved = [(write.path, kept) for write in made if (kept := write.after if after else write.before)]
    paths = sorted({name for name, _kept in saved})
    if path is None and len(paths) == 1:
        path = paths[0]
    for name, kept in saved:
        if name == path:
            return texts.get(review.store, kept.digest)
    words = {str(e.row): e.after["text"] for e in events.of_entry(review.store, entry) if e.after and "text" in e.after}
    if words and path is None:
        return "".join(f"{text}\n" for text in words.values()).encode()
    raise ReviewError(
        _("Entry {entry} holds no such bytes.").format(entry=entry),
        hint=_("Name one of: {paths}.").format(paths=", ".join(paths))
        if paths
        else _("`review-lsp log` lists what was done."),
    )
