"""What a person has seen, so that a verdict on a whole file or review covers no more than that."""

from collections.abc import Container, Iterable, Sequence

from msgspec import Struct, field

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.merge import meets
from review_lsp.core.changes.versions import Version
from review_lsp.core.paths import within
from review_lsp.core.text import Span


class ShownFile(Struct, array_like=True):
    baseline: str  # its key; empty for a new file
    has_text: bool
    hunks: tuple[Hunk, ...]


class Shown(Struct):
    files: dict[str, ShownFile] = field(default_factory=dict)
    covered: list[str] = field(
        default_factory=list
    )  # what was listed: a change there that is not in `files` came later
    last: tuple[str, ...] = ()  # the last listing's path filter
    names_only: bool = False  # the listing named the files without showing their hunks

    def see_listing(self, changes: Iterable[FileChange], paths: Sequence[str] = ()) -> None:
        self.files = {path: file for path, file in self.files.items() if not within(path, paths)}
        self.covered = sorted({*self.covered, *(paths or [""])})
        self.last = tuple(paths)
        for change in changes:
            self.see_file(change)

    def see_file(self, change: FileChange) -> None:
        has_text = change.new is not None and change.new.is_text
        self.files[change.path] = ShownFile(change.old.key if change.old else "", has_text, change.hunks)

    def hunks(self, change: FileChange) -> list[Hunk]:
        """The hunks that are still as they were shown; all of them if the person did not look first."""
        file = self.files.get(change.path) or self.files.get(change.old_path)
        if file is None:
            return [] if self.covered and within(change.path, self.covered) else list(change.hunks)
        ids = {hunk.id for hunk in file.hunks}
        return [hunk for hunk in change.hunks if hunk.id in ids]

    def as_seen(self, change: FileChange, rejected: Container[str]) -> tuple[FileChange, list[Hunk]]:
        """The change as it was shown, with the shown form of each hunk that was edited since.

        Accepting that leaves the later edit unreviewed, and nothing else.
        """
        unchanged = self.hunks(change)
        file = self.files.get(change.path)
        if not (file and file.has_text and change.new and file.baseline == (change.old.key if change.old else "")):
            return change, unchanged
        ids = {hunk.id for hunk in unchanged}
        kept: list[Span] = [hunk.old for hunk in unchanged if hunk.kind == "text"]
        edited = [hunk.old for hunk in change.hunks if hunk.kind == "text" and hunk.id not in ids]
        earlier = [
            hunk
            for hunk in file.hunks
            if hunk.kind == "text" and not hunk.accepted and hunk.id not in rejected
            if meets(hunk.old, edited) and not meets(hunk.old, kept)
        ]
        if earlier and change.old is None:
            seen = Version(change.new.mode, earlier[0].added)
            change = FileChange(change.path, change.old_path, None, seen, tuple(earlier))
        return change, unchanged + earlier
