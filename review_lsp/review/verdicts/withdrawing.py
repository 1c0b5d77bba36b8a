"""Rejections that the person no longer means, and that the agent must therefore not be told.

The person withdraws one by accepting its text, or by putting the text back with their editor's own undo. If an agent
writes the text again, the rejection stands.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from review_lsp.core.changes.diff import diff, diff_with_lines
from review_lsp.core.changes.merge import shares_edits
from review_lsp.core.changes.versions import FILE, Version, text_of
from review_lsp.core.text import BOM, Span, split_lines
from review_lsp.review.state.review import Review
from review_lsp.store import journal, rejections
from review_lsp.store.rejections import Rejection


def withdraw_accepted(review: Review, entry: int, baselines: Mapping[str, Version | None]) -> None:
    """`entry` is accepting these baselines. If it is undone, the rejections stand again."""
    unsent = rejections.unsent(review.store, review.id, baselines)
    rejections.mark_accepted(review.store, held_by(review, unsent, baselines), entry)


def withdraw_retyped(review: Review, path: str, before: bytes, after: bytes, *, by_person: bool) -> None:
    """A buffer's text changed. If the rejected text is gone again, as after the editor's redo, the rejection stands."""
    if not (unsent := rejections.unsent(review.store, review.id, [path])):
        return
    edited = {line for _old, _new, gone, came in diff_with_lines(before, after) for line in _bare_lines(gone, came)}

    def is_concerned(rejection: Rejection) -> bool:
        """Spares most keystrokes a comparison of the whole file for each rejection."""
        lines = _bare_lines(rejection.removed, rejection.added)
        return rejection.kind == "generated" or (rejection.kind == "text" and not edited.isdisjoint(lines))

    unsent = list(filter(is_concerned, unsent))
    held_before = set(held_by(review, unsent, {path: Version.of(FILE, before)}))
    held_after = set(held_by(review, unsent, {path: Version.of(FILE, after)}))
    if by_person and held_after - held_before:
        rejections.set_retyped(review.store, held_after - held_before, True)
    if held_before - held_after:
        rejections.set_retyped(review.store, held_before - held_after, False)


def _bare_lines(*texts: bytes) -> set[bytes]:
    return {line.removeprefix(BOM).strip() for text in texts for line in split_lines(text)}


def held_by(review: Review, rejected: Sequence[Rejection], versions: Mapping[str, Version | None]) -> list[Rejection]:
    """The rejections whose change is in the given version of their file, at the place where it was rejected."""
    entries = {rejection.entry for rejection in rejected}
    # Where an entry wrote both, the file comes after the index.
    writes = {(entry, write.path): write for entry in entries for write in journal.writes(review.store, entry)}

    @cache
    def sides(entry: int, path: str) -> tuple[Version | None, Version | None]:
        write = writes[entry, path]
        return review.stored(path, write.after), review.stored(path, write.before)

    @cache
    def lines_held(entry: int, path: str) -> list[tuple[Span, bool]]:
        """For each edit that the entry removed: its lines at that time, and whether the given version has it."""
        restored, changed = map(text_of, sides(entry, path))
        edits = diff(restored, changed)
        found = shares_edits(restored, changed, edits, text_of(versions[path]))
        return [(edit.new, is_held) for edit, is_held in zip(edits, found, strict=True)]

    def is_held(rejection: Rejection) -> bool:
        if (rejection.entry, rejection.path) not in writes:  # purged
            return False
        version, changed = versions[rejection.path], sides(rejection.entry, rejection.path)[1]
        if version is None or changed is None:
            return version is changed
        if rejection.kind == "mode":
            return version.mode == changed.mode
        if rejection.kind == "rename" or version.same_content(changed):
            return True
        if rejection.kind == "encoding":
            return version.encoding == changed.encoding
        if rejection.kind != "text":
            return False
        span = Span(rejection.line, rejection.line + len(split_lines(rejection.added)))
        found = [held for lines, held in lines_held(rejection.entry, rejection.path) if lines.touches(span)]
        return bool(found) and all(found)

    return list(filter(is_held, rejected))
