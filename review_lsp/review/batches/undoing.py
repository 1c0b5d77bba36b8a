"""Taking back a batch that is out, or all that a turn wrote."""

from review_lsp.core.actors import Actor
from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import SUBMODULE
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import OPEN
from review_lsp.core.language import _, in_each_language, ngettext, spoken
from review_lsp.core.result import Result
from review_lsp.review.batches import states, trees
from review_lsp.review.batches.timeline import find_batch
from review_lsp.review.journal import writes
from review_lsp.review.journal.entries import commit, exclusively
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
    if batch.state not in OPEN:
        raise ReviewError(_("Batch {id} is not out.").format(id=batch.id), hint=_("See `review-lsp batch list`."))
    if batch.state == "sent" and batch.route == "driven":
        raise _at_work(batch.id)
    if states.end(review, batch.id, "released", only_from=batch.state).state != "released":
        raise _at_work(batch.id)
    return Result(_("Released batch {id}: its comments are queued again.").format(id=batch.id))


def undo_turn(review: Review, actor: Actor, key: str | None = None) -> Result:
    """Put back the files as they were before the turn, keeping later edits elsewhere in them. All or nothing."""
    actor.require_person()
    batch = (None if key else batches.last_sent(review.store, review.id)) or find_batch(review, key)
    if turn := states.turn_of(states.recover(review)):
        raise _at_work(turn.id)
    if batch.review != review.id:
        raise ReviewError(_("Batch {id} is of another branch.").format(id=batch.id), hint=_("Switch to it first."))
    changed = trees.changed_by(review, states.find(review, batch.id))
    planned, passed_over = [], []
    with exclusively(review):
        now = writes.present(review, "file", list(changed))
        for path, (before, after) in changed.items():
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
                planned.append(writes.Write("file", path, now[path], restored))
        if not planned:
            raise ReviewError(
                _("Batch {id} has no changes that can be undone.").format(id=batch.id),
                hint=_("`review-lsp batch show` lists what it changed."),
            )
        summary = in_each_language(
            lambda: ngettext(
                "Took back the turn of batch {id} in {count} file.",
                "Took back the turn of batch {id} in {count} files.",
                len(planned),
            ).format(id=batch.id, count=len(planned))
        )
        entry = commit(review, actor, "revert", summary, planned)
    with states.changing(review, batch.id) as stored:
        stored.reverted_by = entry
        for comment, item in batch.items.items():
            comments.advance(review.store, comment, item.revision, "addressed", "queued")
    left = _("Left as they are, being too large or repositories of their own: {paths}.")
    return Result(spoken(summary), (left.format(paths=", ".join(passed_over)),) if passed_over else ())


def _at_work(key: str) -> ReviewError:
    return ReviewError(
        _("An agent is at work on batch {id}.").format(id=key), hint=_("Wait for its turn to end, or cancel it.")
    )
