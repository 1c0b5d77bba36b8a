"""Taking back a batch that is out, or all that a turn wrote."""

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import SUBMODULE, text_of
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.handover.batches import OPEN, Batch
from review_lsp.core.language import _, in_each_language, ngettext, sentences, spoken
from review_lsp.core.result import Result
from review_lsp.core.text import digest
from review_lsp.review.batches import states, trees
from review_lsp.review.batches.timeline import find_batch, sensitive_note
from review_lsp.review.journal import writes
from review_lsp.review.journal.entries import cause_of, commit, exclusively
from review_lsp.review.journal.writes import Write
from review_lsp.review.state.review import Review
from review_lsp.store import batches, comments


def release(review: Review, actor: Actor, key: str | None = None) -> Result:
    """Queue a batch's comments again. With no id: the only batch that is out."""
    actor.require_person()
    out = states.recover(review)
    if key is None and len(out) != 1:
        problem = _("Several batches are out.") if out else _("No batch is out.")
        raise ReviewError(problem, hint=_("`review-lsp batch list` shows the ids."))
    batch = states.find(review, key) if key else out[0]
    if (batch.route, batch.state) == ("pasted", "done") and not batch.items:
        # Rejections need no outcome, so the batch was done once its prompt was made, whether or not it was pasted.
        with states.changing(review, batch.id) as returned:
            batches.return_rejections(review.store, batch.id)
            returned.state = "released"
        return Result(_("Released batch {id}: its rejections are queued again.").format(id=batch.id))
    if batch.state not in OPEN:
        raise ReviewError(_("Batch {id} is not out.").format(id=batch.id), hint=_("See `review-lsp batch list`."))
    if batch.state == "sent" and batch.route == "driven":
        raise _at_work(batch.id)
    batch = states.end(review, batch.id, "released", only_from=batch.state, on_time=False)
    if batch.state != "released":
        raise _at_work(batch.id)
    notes = [sensitive_note(batch.sensitive)] if batch.sensitive else []
    return Result(_("Released batch {id}: its comments are queued again.").format(id=batch.id), notes)


class TurnUndo(Struct, frozen=True):
    """What taking a turn back would do."""

    batch: Batch
    writes: list[Write]
    passed_over: list[str]  # files that are too large to restore, and submodules

    @property
    def id(self) -> str:
        """Changes whenever the plan does, so that a confirmation covers exactly what it named."""
        versions = [(w.path, [(v.mode, v.digest) for v in (w.before, w.after) if v]) for w in self.writes]
        return digest(ascii((self.batch.id, versions)).encode())[:12]

    @property
    def doubt(self) -> str | None:
        """Why the person's own edits may be among the writes, if they may be. Then the person must confirm."""
        if not self.batch.end_known:
            return _("It is not known when the turn of batch {id} ended, so later edits may go too.").format(
                id=self.batch.id
            )
        if shared := [write.path for write in self.writes if write.path in self.batch.shared]:
            return _("You edited the turn's lines in {paths}, so those edits would go too.").format(
                paths=", ".join(shared)
            )
        return None

    def describe(self) -> list[str]:
        """One sentence for each file."""
        return [_describe(write) for write in self.writes]

    def question(self) -> str:
        return sentences(self.doubt or "", *self.describe(), _("Take the turn back?")).strip()


def _describe(write: Write) -> str:
    if write.after is None:
        return _("{path} would be deleted.").format(path=write.path)
    if write.before is None:
        return _("{path} would be restored.").format(path=write.path)
    edits = diff(text_of(write.before), text_of(write.after))
    removed = sum(old.end - old.start for old, _new in edits)
    added = sum(new.end - new.start for _old, new in edits)
    return _("{path} would be changed (+{added} -{removed}).").format(path=write.path, added=added, removed=removed)


def plan_turn_undo(review: Review, key: str | None = None) -> TurnUndo:
    """Plan to put back the files as they were before the turn, keeping later edits elsewhere in them."""
    batch = (None if key else batches.last_sent(review.store, review.id)) or find_batch(review, key)
    if turn := states.turn_of(states.recover(review)):
        raise _at_work(turn.id)
    if batch.review != review.id:
        raise ReviewError(_("Batch {id} is of another branch.").format(id=batch.id), hint=_("Switch to it first."))
    batch = states.find(review, batch.id)  # recovering may have changed it
    changed, permissions = trees.changed_by(review, batch), batches.permissions(review.store, batch.id)
    now = writes.present(review, "file", list(changed))
    planned, passed_over = [], []
    for path, (before, after) in sorted(changed.items()):
        if (before and before.large) or any(v and v.mode == SUBMODULE for v in (before, after)):
            passed_over.append(path)
            continue
        restored, clean = carry(after, before, now[path])
        if not clean:
            raise ReviewError(
                _("{path} has changed since, at the lines that the turn wrote.").format(path=path),
                hint=_("Reject the turn's hunks one by one; `review-lsp batch show` lists them."),
            )
        if restored != now[path]:
            planned.append(Write("file", path, now[path], restored, permissions.get(path)))
    if not planned:
        raise ReviewError(
            _("Batch {id} has no changes that can be undone.").format(id=batch.id),
            hint=_("`review-lsp batch show` lists what it changed."),
        )
    return TurnUndo(batch, planned, passed_over)


def undo_turn(review: Review, actor: Actor, key: str, plan_id: str) -> Result:
    """Apply the plan with that id, all of it or none. It is refused if planning again gives another plan."""
    actor.require_person()
    with exclusively(review):
        plan = plan_turn_undo(review, key)
        if plan.id != plan_id:
            raise StaleHunk(_("The files changed after this was planned."), hint=_("Look at it again."))
        batch, count = plan.batch, len(plan.writes)
        summary = in_each_language(
            lambda: ngettext(
                "Took back the turn of batch {id} in {count} file.",
                "Took back the turn of batch {id} in {count} files.",
                count,
            ).format(id=batch.id, count=count)
        )
        entry = commit(review, actor, "revert", summary, plan.writes)
        with states.changing(review, batch.id) as stored:
            stored.reverted_by = entry
            cause = cause_of(review, entry)
            for comment, item in batch.items.items():
                comments.advance(review.store, comment, item.revision, "addressed", "queued", cause=cause)
                if item.change in ("here", "elsewhere"):  # its fix has gone
                    comments.advance(review.store, comment, item.revision, "resolved", "queued", cause=cause)
    notes = [sensitive_note(batch.sensitive)] if batch.sensitive else []
    if plan.passed_over:
        left = _("Left as they are, being too large or repositories of their own: {paths}.")
        notes.append(left.format(paths=", ".join(plan.passed_over)))
    return Result(spoken(summary), notes)


def _at_work(key: str) -> ReviewError:
    return ReviewError(
        _("An agent is at work on batch {id}.").format(id=key), hint=_("Wait for its turn to end, or cancel it.")
    )
