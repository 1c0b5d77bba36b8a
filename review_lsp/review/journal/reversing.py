"""Reversing an entry's changes to comments, replies and findings."""

from review_lsp.store import batches, comments, events
from review_lsp.store.database import Store
from review_lsp.store.events import Cause, Event, Values
from review_lsp.store.journal import JournalEntry


def reverse(store: Store, entry: int, cause: Cause) -> None:
    """Put back the values from before `entry`. This makes new events, which a redo reverses in turn."""
    for event in reversed(events.of_entry(store, entry)):
        if event.before is None and event.comment:
            events.update(store, cause, event.row, {"deleted": cause.entry})  # hidden, so that the words are kept
        elif event.before is None:
            events.delete(store, cause, event.row)
        elif event.after is None:
            events.put(store, cause, event.row, event.before)
        elif event.comment and "status" in event.before:
            events.update(store, cause, event.row, _earlier_status(store, event.comment, event.before, event.after))
        else:
            events.update(store, cause, event.row, event.before)


def changed_since(store: Store, entry: JournalEntry) -> str | None:
    """A comment whose words or place `entry` changed, and that has been answered or changed again since."""
    expected: dict[tuple[str, str, object], tuple[Event, Values]] = {}
    for event in events.of_entry(store, entry.id):
        if event.comment and event.after:
            _first, values = expected.setdefault((event.comment, event.row.table, event.row.key["id"]), (event, {}))
            values |= event.after
    for (comment, _table, _key), (event, values) in expected.items():
        current = events.read(store, event.row) or {}
        if any(current.get(column) != values[column] for column in ("text", "origin") if column in values):
            return comment
        if "text" in values and comments.is_answered_after(store, comment, entry.id):
            return comment
    return None


def sent_since(store: Store, entry: JournalEntry) -> list[str]:
    """The comments whose words `entry` changed, and that an agent has received since."""
    written = {e.comment for e in events.of_entry(store, entry.id) if e.comment and e.after and "text" in e.after}
    sent = {key for batch in batches.sent_after(store, entry.time) for key in batch.items}
    return sorted(written & sent)


def _earlier_status(store: Store, comment: str, before: Values, after: Values) -> Values:
    """The status to return to. A batch may have taken or finished the comment in the meantime."""
    current = events.read(store, comments.row(comment)) or after
    is_unchanged = (current["status"], current["revision"]) == (after["status"], after["revision"])
    was_sent = after["revision"] != before["revision"] and _batch_status(store, comment, after["revision"])
    if was_sent or not is_unchanged:
        # A new revision, so that the batch which has the other words cannot complete this comment.
        status = "queued" if before["status"] == "sent" else before["status"]
        return before | {"status": status, "revision": current["revision"] + 1}
    if before["status"] == "sent":
        return before | (_batch_status(store, comment, before["revision"]) or {"status": "queued"})
    return before


def _batch_status(store: Store, comment: str, revision: int) -> Values | None:
    """The status that the last batch with this revision of the comment gives it. None if no batch had it."""
    for batch in batches.with_comment(store, comment):
        item = batch.items[comment]
        if item.revision != revision:
            continue
        if item.outcome and item.outcome.result == "completed":
            return {"status": "addressed", "code_changed": item.code_changed}
        return {"status": "sent" if batch.is_open else "queued"}
    return None
