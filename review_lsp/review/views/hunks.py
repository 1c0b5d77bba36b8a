"""Files and their hunks."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta, Raw, Struct, json
from msgspec.structs import replace

from review_lsp.core.changes.definitions import parts_of
from review_lsp.core.changes.headers import hunk_headers
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.words import Mark, changed_words
from review_lsp.core.secrets import mask, masking_key
from review_lsp.core.text import Span
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.listing.looks import since_last_look
from review_lsp.review.listing.masking import hunk_lines, paths_to_mask
from review_lsp.review.state.review import Review


class ChangedView(Struct, gc=False):
    """Changed words. Where `start` equals `end`, something changed that is not shown, such as a line end."""

    side: str
    line: int
    start: int  # characters, from zero
    end: int


class HunkView(Struct, gc=False):
    id: str
    kind: str
    old_start: int  # as in git: an empty side names the line before it
    old_lines: int
    new_start: int
    new_lines: int
    removed: list[str]
    added: list[str]
    accepted: bool
    header: str  # the function or class that holds it
    changed: list[ChangedView]
    accepted_by: Sequence[str] = ()  # who accepted it in another clone


class PartView(Struct):
    """A definition in a long hunk."""

    id: str  # the hunk's, a colon and a number
    hunk: str
    name: str  # empty for the lines above the first definition
    line: int
    end_line: int

    @property
    def is_first(self) -> bool:
        return self.id.endswith(":1")

    @property
    def span(self) -> Span:
        return Span(self.line - 1, self.end_line)


class FileView(Struct):
    path: str
    old_path: str | None  # only after a rename
    status: str
    hunks: list[HunkView]
    parts: list[PartView]
    since_look: list[HunkView] = []  # from the text that the person last saw; their ids are empty


# As JSON, so that a listing passes from the cache to its reader without being decoded.
EncodedFileView = Annotated[Raw, Meta(extra={"shape": FileView})]


class PlaceView(Struct):
    path: str
    line: int
    end_line: int


def line_numbers(span: Span) -> tuple[int, int]:
    return span.start + 1, max(span.end, span.start + 1)


def hunk_views(change: FileChange, *, reveal: bool = False) -> list[HunkView]:
    lines = [hunk_lines(change, hunk, reveal=reveal) for hunk in change.hunks]
    return list(map(_hunk_view, change.hunks, lines, hunk_headers(change), changed_words(change, lines)))


def hunk_views_while_typing(change: FileChange, earlier: Sequence[HunkView]) -> list[HunkView]:
    """Finding headers and changed words may read the whole file. So only hunks that are as `earlier` have them."""
    known, needs_masks = {view.id: view for view in earlier}, bool(paths_to_mask([change]))
    views = []
    for hunk in change.hunks:
        view = _hunk_view(hunk, hunk_lines(change, hunk, reveal=not needs_masks), "", [])
        if (before := known.get(hunk.id)) and (before.removed, before.added) == (view.removed, view.added):
            shifts = {"old": view.old_start - before.old_start, "new": view.new_start - before.new_start}
            view.header = before.header
            view.changed = [replace(mark, line=mark.line + shifts[mark.side]) for mark in before.changed]
        views.append(view)
    return views


def _hunk_view(hunk: Hunk, lines: tuple[list[str], list[str]], header: str, marks: list[Mark]) -> HunkView:
    removed, added = lines
    (old_start, old_end), (new_start, new_end) = hunk.old, hunk.new
    return HunkView(
        hunk.id,
        hunk.kind,
        old_start + (old_end > old_start),
        old_end - old_start,
        new_start + (new_end > new_start),
        new_end - new_start,
        removed,
        added,
        hunk.accepted,
        _masked_name(header),
        [ChangedView(mark.side, mark.line + 1, mark.start, mark.end) for mark in marks],
    )


def _masked_name(name: str) -> str:
    return name if not name or name.replace(".", "_").isidentifier() else mask(name)


def part_views(change: FileChange) -> list[PartView]:
    return [
        PartView(f"{hunk.id}:{number}", hunk.id, _masked_name(part.name), *line_numbers(part.span))
        for hunk in change.hunks
        if hunk.id and not hunk.accepted
        for number, part in enumerate(parts_of(change.path, hunk), 1)
    ]


def file_views(changes: Sequence[FileChange], *, reveal: bool = False) -> list[FileView]:
    masked = set() if reveal else paths_to_mask(changes)
    return [
        FileView(
            change.path,
            change.old_path if change.old_path != change.path else None,
            change.status,
            hunk_views(change, reveal=change.path not in masked),
            part_views(change),
        )
        for change in changes
    ]


def file_view(change: FileChange, *, reveal: bool = False) -> FileView:
    return file_views([change], reveal=reveal)[0]


def cached_file_views(review: Review, changes: Sequence[FileChange], *, reveal: bool = False) -> list[FileView]:
    """Like `file_views`, and quicker for a whole listing."""
    if reveal:
        return file_views(changes, reveal=True)  # revealed secrets stay out of the cache
    return list(map(json.Decoder(FileView).decode, encoded_file_views(review, changes)))


def encoded_file_views(review: Review, changes: Sequence[FileChange]) -> list[EncodedFileView]:
    masking = masking_key()
    inputs = {number: (change.digest, masking) for number, change in enumerate(changes)}

    def compute(numbers: list[int]) -> dict[int, bytes]:
        return dict(zip(numbers, map(json.encode, file_views([changes[number] for number in numbers])), strict=True))

    return list(map(Raw, review.cache.get_batch("file views", inputs, bytes, compute).values()))


def encoded(view: FileView) -> EncodedFileView:
    return Raw(json.encode(view))


def with_accepted_by(review: Review, changes: Sequence[FileChange], files: list[FileView]) -> list[FileView]:
    """For the person only."""
    names = accepting_names(review, changes)
    return [with_names(file, names) for file in files] if names else files


def with_names(file: FileView, accepting: Mapping[str, Sequence[str]]) -> FileView:
    return replace(file, hunks=[replace(hunk, accepted_by=accepting.get(hunk.id, ())) for hunk in file.hunks])


def since_look_views(
    review: Review, changes: Sequence[FileChange], *, reveal: bool = False
) -> dict[str, list[HunkView]]:
    """By path, what changed inside the unreviewed hunks since the person last looked."""
    news = list(since_last_look(review, changes).values())
    views = cached_file_views(review, news, reveal=reveal) if news else []
    return {view.path: [replace(hunk, id="") for hunk in view.hunks] for view in views}
