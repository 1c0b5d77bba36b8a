"""Where an action took place, so that undo can take the person back there."""

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.text import Span
from review_lsp.review.journal import writes
from review_lsp.review.state.review import Review
from review_lsp.store import comments, events, journal, texts
from review_lsp.store.journal import Position


def position_of(review: Review, entry: int) -> Position | None:
    return journal.position(review.store, entry) or _first_write(review, entry) or _first_remark(review, entry)


def _first_write(review: Review, entry: int) -> Position | None:
    for write in journal.writes(review.store, entry):
        before, after = (text_of(texts.version(review.store, kept)) for kept in (write.before, write.after))
        edits = diff(before, after)
        return Position(write.path, edits[0].old.start if edits else 0)
    return None


def _first_remark(review: Review, entry: int) -> Position | None:
    for event in events.of_entry(review.store, entry):
        row = comments.row(event.comment) if event.comment else event.row
        values = events.read(review.store, row) or event.before or event.after
        if not (values and values.get("path")):
            continue
        if event.before and event.before.get("path"):  # a comment that was moved returns to its earlier place
            values = event.before
        path, line = values["path"], values["start"] or 0
        if values["start"] is not None:
            now = text_of(writes.present(review, "file", [path])[path])
            line = follow(diff(texts.get(review.store, values["origin"]), now), Span(line, line + 1)).start
        return Position(path, line)
    return None
