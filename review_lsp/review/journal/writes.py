"""Changing files, buffers and git's index as a journal entry says."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from review_lsp.core.changes.versions import KEEP_LIMIT, SUBMODULE, Version, shared_encoding, with_buffer
from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.language import _, in_each_language
from review_lsp.core.text import digest
from review_lsp.git import blobs, index, trees, writing
from review_lsp.git.trees import INDEX, TreeEntry
from review_lsp.review.state.review import Review
from review_lsp.store import editors, journal, texts
from review_lsp.store.journal import Destination, JournalEntry, StoredWrite
from review_lsp.store.texts import StoredVersion


class Write(NamedTuple):
    place: Destination
    path: str
    before: Version | None  # in the index: the blob as git stores it
    after: Version | None
    permissions: int | None = None  # for a file that is created, or whose executable bit changes


def keep(review: Review, path: str, version: Version | None, *, raw: bool = False) -> StoredVersion | None:
    """Put a version's bytes in the store. A large one's are read again from where it came."""
    if version is None:
        return None
    if not texts.has(review.store, version.digest):
        data = _large_bytes(review, path, version, raw) if version.large else version.data
        if texts.put(review.store, data) != version.digest:
            raise StaleHunk(_("{path} changed just now.").format(path=path), hint=_("Look at it again."))
    return StoredVersion(version.mode, version.digest)


def _large_bytes(review: Review, path: str, version: Version, raw: bool) -> bytes:
    if version.oid:
        size = blobs.size_of(review.repository, version.oid)
    else:
        buffer = review.editor.buffers.get(path) if review.editor else None
        if buffer and digest(buffer.data) == version.digest:
            return buffer.data
        size = review.files.size_of(path)
    if size > KEEP_LIMIT:
        raise ReviewError(
            _("{path} is over {size} MB, too large to keep a copy of.").format(path=path, size=KEEP_LIMIT >> 20),
            hint=_("Deal with it through git, or add it to .gitignore."),
        )
    if not version.oid:
        return review.files.read_whole(path)
    if raw:
        return blobs.stored_bytes(review.repository, version.oid)
    return blobs.checked_out_bytes(review.repository, path, version.oid)


def keep_writes(review: Review, writes: Sequence[Write]) -> list[StoredWrite]:
    # Keep all the old versions first: a renamed file's bytes are still at its old path.
    before = [keep(review, w.path, w.before, raw=w.place == "index") for w in writes]
    return [
        StoredWrite(
            write.place,
            write.path,
            kept,
            keep(review, write.path, _as_written(review, write), raw=write.place == "index"),
            review.files.permissions(write.path) if write.place == "file" else None,
            write.permissions,
        )
        for write, kept in zip(writes, before, strict=True)
    ]


def _as_written(review: Review, write: Write) -> Version | None:
    return review.files.storable(write.after) if write.after and write.place == "file" else write.after


def present(review: Review, place: Destination, paths: Sequence[str]) -> dict[str, Version | None]:
    """What is at these paths now, whatever the scope."""
    if place == "index":
        entries = trees.entries(review.repository, INDEX, paths)
        return dict.fromkeys(paths) | stored_versions(review, entries)
    unsaved = review.editor.unsaved() if review.editor else {}
    found = review.sides.decoded(review.files.read_all(paths))
    return found | {p: with_buffer(v, unsaved[p]) for p, v in found.items() if p in unsaved}


def stored_versions(review: Review, entries: dict[str, TreeEntry]) -> dict[str, Version | None]:
    links = {path: Version(SUBMODULE, e.oid.encode()) for path, e in entries.items() if e.mode == SUBMODULE}
    files = {path: entry for path, entry in entries.items() if path not in links}
    return dict(zip(files, blobs.read_blobs(review.repository, files.values()), strict=True)) | links


def require_writable(review: Review, writes: Sequence[Write]) -> None:
    staged = [write for write in writes if write.place == "index"]
    index.require_room(
        review.repository, [w.path for w in staged if not w.before], {w.path for w in staged if not w.after}
    )
    on_disk = {write.path for write in writes if write.place == "file" and not _buffer_edit(review, write)}
    if not on_disk:
        return
    unsaved = editors.unsaved(review.store, review.repository.name, but=review.editor.name if review.editor else "")
    if blocked := sorted(on_disk & (unsaved | set(review.editor.unsaved() if review.editor else ()))):
        raise ReviewError(
            _("An editor has unsaved edits to {path}.").format(path=blocked[0]),
            hint=_("Save or discard them there, then try again."),
        )


def apply(review: Review, entry: JournalEntry, writes: Sequence[StoredWrite]) -> None:
    """The index goes first, as the likeliest to refuse; then deletions, to make room."""
    if staged := {write.path: write.after for write in writes if write.place == "index"}:
        index.stage(review.repository, index_entries(review, staged))
        review.sides.index_changed()
    for kept in sorted((w for w in writes if w.place == "file"), key=lambda write: write.after is not None):
        before, after = texts.version(review.store, kept.before), kept.after
        write = Write("file", kept.path, before, after and Version(after.mode, texts.get(review.store, after.digest)))
        if review.editor and (edit := _buffer_edit(review, write)):
            review.editor.apply(kept.path, *edit)
        else:
            rescue = partial(_rescue, review, entry, kept.path)
            writing.write(review.files, kept.path, before, write.after, kept.after_permissions, rescue)
    review.files_changed([write.path for write in writes])


def _rescue(review: Review, during: JournalEntry, path: str, version: Version) -> None:
    """Keep a version in an entry of its own, from which `log` can print it."""
    store = review.store
    summary = in_each_language(lambda: _("Kept what another program wrote to {path} meanwhile.").format(path=path))
    with store.transaction():
        kept = StoredWrite("file", path, StoredVersion(version.mode, texts.put(store, version.data)), None)
        entry = journal.add(store, review.id, "rescue", during.front_end, None, summary, [kept])
        journal.set_state(store, entry, "skipped")


def index_entries(review: Review, versions: Mapping[str, StoredVersion | None]) -> dict[str, TreeEntry | None]:
    """Store the versions in git."""
    kept = {path: (one.mode, texts.get(review.store, one.digest)) for path, one in versions.items() if one}
    oids = blobs.write_blobs(review.repository, [data for _mode, data in kept.values()])
    return dict.fromkeys(versions) | {
        path: TreeEntry(mode, data.decode() if mode == SUBMODULE else oid)
        for (path, (mode, data)), oid in zip(kept.items(), oids, strict=True)
    }


def _buffer_edit(review: Review, write: Write) -> tuple[bytes, bytes] | None:
    """The text before and after, if the write is to be made in the editor's buffer."""
    buffer = review.editor.buffers.get(write.path) if review.editor else None
    if buffer is None:
        return None
    before, after = (review.sides.decode(write.path, version) for version in (write.before, write.after))
    if not (before and after and before.is_text and after.is_text and before.mode == after.mode):
        return None
    # The editor saves in the encoding in which it read the file.
    keeps_encoding = shared_encoding(before, after) == before.encoding
    fits = keeps_encoding and buffer.data == before.text and buffer.can_hold(after.text)
    return (before.text, after.text) if fits else None
