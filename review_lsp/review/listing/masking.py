"""A review's code as it may be shown or sent. Masking needs the whole file and its names, and these find them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.notebooks.display import without_pictures
from review_lsp.core.secrets import (
    SecretFiles,
    distinctive_values_of,
    is_secret_file,
    mask,
    masked_part,
    plain_lines,
    suspects,
    values_of,
)
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.state.review import Review
from review_lsp.store import journal
from review_lsp.store.rejections import Rejection


class RejectedCode(NamedTuple):
    removed: list[str]
    added: list[str]
    reason: str


def hunk_lines(change: FileChange, hunk: Hunk, *, reveal: bool = False) -> tuple[list[str], list[str]]:
    """The removed lines, and the added ones."""
    if reveal:
        removed, added = plain_lines(hunk.removed), plain_lines(hunk.added)
    else:
        removed, added = _side(change, change.old, hunk.removed), _side(change, change.new, hunk.added)
    return without_pictures(change.path, removed), without_pictures(change.path, added)


def context_lines(change: FileChange, part: bytes, *, reveal: bool = False) -> list[str]:
    """Unchanged lines of the new side."""
    is_plain = reveal or not (is_secret_file(*change.names) or suspects([part]))
    return plain_lines(part) if is_plain else masked_part(part, change.names, text_of(change.new))


def _side(change: FileChange, version: Version | None, part: bytes) -> list[str]:
    if version and not version.is_file:
        return masked_part(part, ())  # a link's target is no value of the file
    return masked_part(part, change.names, text_of(version))


def paths_to_mask(changes: Sequence[FileChange]) -> set[str]:
    """The files whose hunks may hold a secret. It spares a listing the masking of all others."""
    found = suspects([side for change in changes for hunk in change.hunks for side in (hunk.removed, hunk.added)])
    return {
        change.path
        for change in changes
        if is_secret_file(*change.names) or any(hunk.removed in found or hunk.added in found for hunk in change.hunks)
    }


def renamed_secret_files(review: Review) -> dict[str, str]:
    """Today's path of each secret file that the change renames, and its old one."""
    paths = [path for path in review.sides.candidates(()) if is_secret_file(path)]
    changes = list_changes(review, paths, everything=True) if paths else []
    return {change.path: change.old_path for change in changes if change.old_path != change.path}


def local_values(review: Review) -> frozenset[bytes]:
    """The distinctive values of the secret files in the worktree's root."""
    return _distinctive_values(review.secret_files())


@lru_cache(maxsize=1)
def _distinctive_values(files: SecretFiles) -> frozenset[bytes]:
    return frozenset(value for name, data in files for value in distinctive_values_of(name, data))


def rejected_code(review: Review, rejections: Sequence[Rejection]) -> Iterator[RejectedCode]:
    """The files that these hunks were part of are in the journal."""
    if not rejections:
        return
    renamed, known = renamed_secret_files(review), local_values(review)
    writes = {entry: journal.writes(review.store, entry) for entry in {each.entry for each in rejections}}
    by_path = {(entry, write.path): write for entry, made in writes.items() for write in made}
    renames = {(each.entry, each.path) for each in rejections if each.kind == "rename"}
    stored = lru_cache(maxsize=2)(review.stored)  # a file's rejections follow each other
    for rejection in rejections:
        place = rejection.entry, rejection.path
        names = [rejection.path, renamed.get(rejection.path, rejection.path)]
        if place in renames:  # the file has its old name again, which is one of those that came back
            names += [write.path for write in writes[rejection.entry] if write.before is None]
        before = after = b""
        if rejection.kind == "text" and (write := by_path.get(place)):
            before, after = (text_of(stored(write.path, kept)) for kept in (write.before, write.after))
        yield RejectedCode(
            without_pictures(rejection.path, masked_part(rejection.removed, names, after)),
            without_pictures(rejection.path, masked_part(rejection.added, names, before)),
            mask(rejection.reason, known | values_of(names, before, after)),
        )
