"""The whole review at one moment."""

from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from review_lsp.core.changes.definitions import is_long
from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import language
from review_lsp.core.pacing import give_way
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.listing.order import reading_places
from review_lsp.review.remarks.comments import Thread, list_comments
from review_lsp.review.remarks.findings import Finding, list_findings
from review_lsp.review.state.review import Review
from review_lsp.review.status import Status, review_mode, status, summarize
from review_lsp.review.views.groups import GroupView, group_views
from review_lsp.review.views.hunks import PartView, part_views

MOST_UPDATED = 50  # files: past this, listing them all is as quick
_MOST_UNPACKED = 300  # files


class FileEntry(Struct, frozen=True):
    """A row in the list of files."""

    path: str
    old_path: str | None  # only after a rename
    status: str  # empty if the file has not changed, and is listed for its comments or findings
    line: int  # of the first unreviewed hunk
    hunks: int  # unreviewed
    accepted: int
    added: int
    removed: int
    comments: int
    findings: int


class Listing(NamedTuple):
    """The part of a snapshot that is quick to make: no rule has run."""

    review: Review
    changes: list[FileChange]
    places: dict[str, int]
    language: str


@dataclass(frozen=True, eq=False)
class ReviewSnapshot:
    review: Review
    changes: list[FileChange]  # in reading order
    places: dict[str, int]  # in that order; also of files that were accepted meanwhile
    threads: list[Thread]
    findings: list[Finding]
    mode: bool  # whether review mode is on

    @cached_property
    def status(self) -> Status:
        return status(self.review, self.changes, self.threads, self.findings)

    @cached_property
    def summary(self) -> str:
        return summarize(self.status)

    @cached_property
    def files(self) -> list[FileEntry]:
        """In reading order: the files that have hunks, whether accepted or not, or comments or findings."""
        review = self.review
        # Text that was accepted in another scope is not among this one's accepted paths.
        decided = review.sides.candidates(review.paths) - {name for change in self.changes for name in change.names}
        accepted = count_accepted(review, list(filter(review.covers, decided.union(review.baselines.accepted_paths()))))
        comments = Counter(thread.path for thread in self.threads if thread.path)
        findings = Counter(finding.path for finding in self.findings)
        changes = {change.path: change for change in self.changes}
        fully_accepted = accepted.keys() - changes.keys() - {change.old_path for change in self.changes}
        for path, pair in review.baselines.pairs(fully_accepted).items():
            changes[path] = FileChange(path, path, pair.base, pair.current, ())

        def entry(path: str) -> FileEntry:
            change = changes.get(path) or FileChange(path, path, None, None, ())
            return FileEntry(
                path=path,
                old_path=change.old_path if change.old_path != path else None,
                status=change.status if path in changes else "",
                line=change.hunks[0].new.start + 1 if change.hunks else 1,
                hunks=len(change.hunks),
                accepted=accepted.get(change.old_path, 0),
                added=sum(hunk.new.end - hunk.new.start for hunk in change.hunks),
                removed=sum(hunk.old.end - hunk.old.start for hunk in change.hunks),
                comments=comments[path],
                findings=findings[path],
            )

        return [entry(path) for path in sorted({*changes, *comments, *findings}, key=self.place_of)]

    @cached_property
    def parts(self) -> dict[str, list[PartView]]:
        """By path, the definitions in long hunks."""
        long = {change.path: change for change in self.changes if any(map(is_long, change.hunks))}
        inputs = {path: (path, [(hunk.id, hunk.new) for hunk in change.hunks]) for path, change in long.items()}
        return self.review.cache.get_many("parts", inputs, list[PartView], lambda path: part_views(long[path]))

    def place_of(self, path: str) -> tuple[int, str]:
        """Sorts paths into reading order. Those that never had a hunk come last."""
        return self.places.get(path, len(self.places)), path

    @cached_property
    def groups(self) -> list[GroupView]:
        """Finding them can take seconds in a large change."""
        return group_views(self.review, self.changes)

    @cached_property
    def related(self) -> dict[str, frozenset[str]]:
        """For each file whose code has moved, the files that it has moved between."""
        groups = [{change.path, change.old_path} for change in self.changes]
        groups += [{finding.path, finding.origin or finding.path} for finding in self.findings]
        for thread in self.threads:
            if thread.path and (anchor := thread.comment.anchor):
                groups.append({thread.path, anchor.path, *(candidate.path for candidate in thread.candidates)})
        related: dict[str, frozenset[str]] = {}
        for group in groups:
            if len(group) > 1:
                related.update({path: related.get(path, frozenset()) | group for path in group})
        return related

    def pack_texts(self, but: Container[str]) -> None:
        """In a large change, the files' texts are most of the process's memory, and are seldom read again."""
        if len(self.changes) <= _MOST_UNPACKED:
            return
        for change in self.changes:
            give_way()
            for version in (change.old, change.new):
                if version and change.path not in but:
                    version.pack()


def count_accepted(review: Review, paths: Collection[str]) -> dict[str, int]:
    """The number of accepted hunks, for each of `paths` that has some."""
    return {
        path: len(diff(text_of(base), text_of(baseline), join=1)) or 1
        for path, (base, baseline, _now) in review.baselines.pairs(paths).items()
        if base != baseline
    }


def next_listing(review: Review, earlier: Listing | None, written: Collection[str]) -> Listing:
    """`earlier` is a listing of the same review, since which only the paths `written` have changed."""
    if earlier and not written:
        return earlier
    changes = _updated_changes(earlier, written) if earlier else list_changes(review)
    places = reading_places(review, changes)
    return Listing(review, sorted(changes, key=lambda change: places[change.path]), places, language())


def snapshot_of(listing: Listing) -> ReviewSnapshot:
    review, changes = listing.review, listing.changes
    return ReviewSnapshot(
        review, changes, listing.places, list_comments(review), list_findings(review, changes), review_mode(review)
    )


def _updated_changes(earlier: Listing, written: Collection[str]) -> list[FileChange]:
    changes = {change.path: change for change in earlier.changes}
    for path in written:
        change = file_change(earlier.review, path)
        if not (_is_plain_edit(change) and _is_plain_edit(changes.get(path, change))):
            return list_changes(earlier.review)
        changes[path] = change
    return [change for change in changes.values() if change.hunks]


def _is_plain_edit(change: FileChange) -> bool:
    """A file that comes or goes may be half of a rename, or a folder. The settings concern every file."""
    return change.status == "modified" and change.new is not None and not change.path.startswith(".review-lsp/")
