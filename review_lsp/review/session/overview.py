"""A whole review at one moment, worked out from the one before where little has changed."""

from collections.abc import Collection, Container
from functools import cached_property

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.remarks.comments import list_comments
from review_lsp.review.remarks.findings import list_findings
from review_lsp.review.state.review import Review
from review_lsp.review.status import Status, status

_FEW = 50  # files: past this, listing all is as quick
_MANY = 300


class Overview:
    def __init__(self, review: Review, changes: list[FileChange]) -> None:
        self.review = review
        self.changes = changes
        self.threads = list_comments(review)
        self.findings = list_findings(review, changes)

    @cached_property
    def status(self) -> Status:
        """It asks git."""
        return status(self.review, self.changes, self.threads, self.findings)

    @cached_property
    def accepted(self) -> dict[str, int]:
        """For each file that has some, the number of accepted hunks."""
        paths = [path for path in self.review.baselines.accepted_paths() if self.review.covers(path)]
        return count_accepted(self.review, paths)


def shrink(seen: Overview, but: Container[str]) -> None:
    """In a large change, the two sides of the files are most of a process's memory, and are seldom read again."""
    for change in seen.changes if len(seen.changes) > _MANY else ():
        for version in (change.old, change.new):
            if version and change.path not in but:
                version.pack()


def count_accepted(review: Review, paths: Collection[str]) -> dict[str, int]:
    return {
        path: len(diff(text_of(base), text_of(baseline), join=1)) or 1
        for path, (base, baseline, _now) in review.baselines.pairs(paths).items()
        if base != baseline
    }


def overview(review: Review, earlier: Overview | None = None, written: Collection[str] = ()) -> Overview:
    """`earlier` is one of the same review, since which nothing has changed but the paths `written`."""
    if earlier and not written:
        return earlier
    if earlier and len(written) <= _FEW:
        changes = {change.path: change for change in earlier.changes}
        fresh = [file_change(review, path) for path in written]
        # A file that comes or goes may be half of a rename, or a folder.
        if all(_edited(change) and _edited(changes.get(change.path, change)) for change in fresh):
            changes.update((change.path, change) for change in fresh)
            return Overview(review, [change for _path, change in sorted(changes.items()) if change.hunks])
    return Overview(review, list_changes(review))


def _edited(change: FileChange) -> bool:
    return change.status == "modified" and change.new is not None and not change.path.startswith(".review-lsp/")
