"""From versions as the working tree has them to writes of git's index."""

from collections.abc import Mapping

from review_lsp.core.changes.versions import Version, text_of
from review_lsp.git import blobs
from review_lsp.git.trees import TreeEntry
from review_lsp.review.journal.writes import Write, present, stored_versions
from review_lsp.review.state.review import Review
from review_lsp.store import texts


def plan_index_writes(
    review: Review, wanted: Mapping[str, Version | None], in_head: Mapping[str, TreeEntry]
) -> list[Write]:
    """`in_head` has each file's entry in HEAD, where the index has another."""
    before = present(review, "index", list(wanted))
    committed = stored_versions(review, {path: in_head[path] for path in in_head.keys() & wanted.keys()})
    known = {path: TreeEntry(version.mode, version.oid) for path, version in wanted.items() if version and version.oid}
    after = stored_versions(review, known)
    for path, version in wanted.items():
        if version and not version.oid:
            after[path] = _as_blob(review, path, version, committed.get(path) or before[path])
    return [Write("index", path, before[path], after.get(path)) for path in wanted]


def _as_blob(review: Review, path: str, version: Version, earlier: Version | None) -> Version | None:
    """`version` as `git add` would store it. That leaves the line ends alone where the `earlier` blob has CRLF."""
    marks = review.sides.attributes([path])[path]
    if not (version.is_file and (marks.filtered or (marks.normalised and b"\r\n" not in text_of(earlier)))):
        return version
    data = texts.get(review.store, version.digest) if version.large else version.data
    entry = TreeEntry(version.mode, blobs.write_cleaned(review.repository, path, data))
    return stored_versions(review, {path: entry})[path]
