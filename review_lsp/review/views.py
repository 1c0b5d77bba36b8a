"""The JSON that every front end gives out. Lines count from 1, and secrets are masked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import identity
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import Reply, Status
from review_lsp.core.remarks.findings import Severity
from review_lsp.core.secrets import is_secret_file, mask
from review_lsp.core.secrets.masks import mask_for
from review_lsp.core.text import Span
from review_lsp.review.listing.masking import hunk_lines, paths_to_mask
from review_lsp.review.state.review import Review

if TYPE_CHECKING:  # a plain listing loads neither the rules nor the placing of comments
    from review_lsp.review.remarks.comments import Thread
    from review_lsp.review.remarks.findings import Finding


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


class FileView(Struct):
    path: str
    old_path: str | None  # only after a rename
    status: str
    hunks: list[HunkView]


class DiffView(Struct):
    scope: str
    paths: Sequence[str]
    base: str
    files: list[FileView]


class PlaceView(Struct):
    path: str
    line: int
    end_line: int


class CommentView(Struct):
    id: str
    path: str | None  # None: on the whole review
    line: int | None  # None: on the whole file
    end_line: int | None
    side: str
    author: str
    text: str
    anchor: str
    status: Status
    code_changed: bool | None
    replies: Sequence[Reply]
    excerpt: list[str]  # the lines as the author saw them
    candidates: list[PlaceView]
    created: float
    author_name: str


class FindingView(Struct):
    id: str
    source: str
    rule: str
    severity: Severity
    path: str
    line: int
    end_line: int
    side: str
    anchor: str
    title: str
    detail: str
    fix: str | None
    command: Sequence[str]


def place_of(view: CommentView | FindingView) -> str:
    """Such as "cart.py:3-5"."""
    if view.path is None:
        return _("whole review")
    lines = "" if view.line is None else f":{view.line}" + (f"-{view.end_line}" if view.end_line != view.line else "")
    return view.path + lines + (" " + _("(removed lines)") if view.side == "old" else "")


def line_numbers(span: Span) -> tuple[int, int]:
    return span.start + 1, max(span.end, span.start + 1)


def _hunk_view(change: FileChange, hunk: Hunk, reveal: bool) -> HunkView:
    removed, added = hunk_lines(change, hunk, reveal=reveal)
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
    )


def file_views(changes: Sequence[FileChange], *, reveal: bool = False) -> list[FileView]:
    masked = set() if reveal else paths_to_mask(changes)
    return [
        FileView(
            change.path,
            change.old_path if change.old_path != change.path else None,
            change.status,
            [_hunk_view(change, hunk, change.path not in masked) for hunk in change.hunks],
        )
        for change in changes
    ]


def file_view(change: FileChange, *, reveal: bool = False) -> FileView:
    return file_views([change], reveal=reveal)[0]


def cached_file_views(review: Review, changes: Sequence[FileChange], *, reveal: bool = False) -> list[FileView]:
    """Like `file_views`, and quicker for a whole listing."""
    if reveal:
        return file_views(changes, reveal=True)  # revealed secrets stay out of the cache
    masking = mask_for(b"")  # differs when the key of the fingerprints does
    inputs = {
        number: (change.names, change.status, identity(change.old), identity(change.new), change.hunks, masking)
        for number, change in enumerate(changes)
    }

    def compute(numbers: list[int]) -> dict[int, FileView]:
        return dict(zip(numbers, file_views([changes[number] for number in numbers]), strict=True))

    return list(review.cache.get_batch("file views", inputs, FileView, compute).values())


def diff_view(
    review: Review, changes: Sequence[FileChange], paths: Sequence[str] = (), *, reveal: bool = False
) -> DiffView:
    files = cached_file_views(review, changes, reveal=reveal)
    return DiffView(str(review.scope), review.narrowed(paths), review.sides.base.commit, files)


def comment_view(review: Review, thread: "Thread", *, masked: bool = False, reveal: bool = False) -> CommentView:
    """The words are `masked` for an agent. For the person they stay whole, since they may edit them."""
    from review_lsp.review.remarks.anchoring import excerpt, masked_words

    comment = masked_words(review, thread.comment) if masked else thread.comment
    line, end_line = line_numbers(thread.span) if thread.span else (None, None)
    return CommentView(
        comment.id,
        thread.path,
        line,
        end_line,
        thread.side,
        comment.author,
        comment.text,
        thread.state,
        comment.status,
        comment.code_changed,
        comment.replies,
        excerpt(review, comment.anchor, reveal=reveal) if comment.anchor else [],
        [PlaceView(path, *line_numbers(span)) for path, span in thread.candidates],
        comment.created,
        comment.author_name,
    )


def finding_view(finding: "Finding", *, reveal: bool = False) -> FindingView:
    claim = finding.claim
    if not reveal:
        fix = mask(claim.fix) if claim.fix is not None and not is_secret_file(finding.path) else None
        claim = replace(claim, title=mask(claim.title), detail=mask(claim.detail), fix=fix)
    return FindingView(
        finding.id,
        claim.source,
        claim.rule,
        claim.severity,
        finding.path,
        *line_numbers(finding.span),
        finding.side,
        finding.state,
        claim.title,
        claim.detail,
        claim.fix,
        claim.command,
    )
