"""What the person has seen of a file, so that a verdict on all of it covers no more than that."""

from collections.abc import Iterable

from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.merge import meets
from review_lsp.core.changes.versions import Version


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
            seen = Version(change.new.mode, earlier[0].added)
            change = FileChange(change.path, change.old_path, None, seen, tuple(earlier))
        return change, unchanged + earlier


def baseline_key(change: FileChange) -> str:
    return change.old.key if change.old else ""
