"""What the person has seen of a file, so that a verdict on all of it covers no more than that."""

from collections.abc import Iterable

from msgspec import Struct, structs

from review_lsp.core.changes.hunks import FileChange, Hunk, compare
from review_lsp.core.changes.merge import meets, splice
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import with_buffer
from review_lsp.core.text import split_lines


class SeenFile(Struct, frozen=True, array_like=True):
    """The text that the person had before them, as its hunks against a baseline."""

    baseline: str = ""  # its key; empty for a new file
    is_text: bool = False
    hunks: tuple[Hunk, ...] = ()

    @classmethod
    def of(cls, change: FileChange, hunks: Iterable[Hunk]) -> "SeenFile":
        is_text = any(hunk.kind == "text" for hunk in change.hunks) and change.new is not None
        return cls(baseline_key(change), is_text, tuple(hunks))

    def unchanged(self, change: FileChange) -> list[Hunk]:
        """The hunks that are still as they were seen."""
        ids = {hunk.id for hunk in self.hunks}
        return [hunk for hunk in change.hunks if hunk.id in ids]

    def text(self, baseline: bytes) -> bytes | None:
        """The text that was seen, given the baseline of that time. None if the hunks do not fit it."""
        lines, hunks = split_lines(baseline), [hunk for hunk in self.hunks if hunk.kind == "text"]
        if not self.is_text or any(h.partly or b"".join(lines[slice(*h.old)]) != h.removed for h in hunks):
            return None
        return splice(baseline, [(hunk.old, hunk.added) for hunk in hunks])

    def as_seen(self, change: FileChange) -> tuple[FileChange, list[Hunk]]:
        """Like `unchanged`, plus the earlier form of each hunk that was edited since, and the change that they are of.

        Accepting those leaves the later edit unreviewed, and nothing else.
        """
        unchanged = self.unchanged(change)
        if not (self.is_text and change.new and self.baseline == baseline_key(change)):
            return change, unchanged
        ids = {hunk.id for hunk in unchanged}
        kept = [hunk.old for hunk in unchanged if hunk.kind == "text"]
        edited = [hunk.old for hunk in change.hunks if hunk.kind == "text" and hunk.id not in ids]
        earlier = [
            hunk
            for hunk in self.hunks
            if hunk.kind == "text" and not hunk.accepted and meets(hunk.old, edited) and not meets(hunk.old, kept)
        ]
        if earlier and change.old is None:
            seen = with_buffer(change.new, earlier[0].added)
            change = FileChange(change.path, change.old_path, None, seen, tuple(earlier))
        return change, unchanged + earlier


def change_since(change: FileChange, seen: SeenFile, text: bytes | None) -> FileChange:
    """What is new in the unreviewed hunks since `text` was seen. Without it, a hunk that differs at all is new."""
    known = {hunk.id for hunk in seen.unchanged(change)}
    news = [hunk for hunk in change.hunks if hunk.id not in known and not hunk.accepted]
    spans = [hunk.new for hunk in news if hunk.kind == "text"]
    if text is None or change.new is None or not spans:
        return structs.replace(change, hunks=tuple(news))
    earlier = with_buffer(change.new, text)
    edits = compare(change.path, change.path, earlier, change.new, Numbering.fresh(change.path, "")).hunks
    hunks = [hunk for hunk in news if hunk.kind != "text"] + [hunk for hunk in edits if meets(hunk.new, spans)]
    return structs.replace(change, old=earlier, hunks=tuple(hunks))


def baseline_key(change: FileChange) -> str:
    return change.old.key if change.old else ""
