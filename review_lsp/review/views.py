"""The JSON that every front end gives out. Lines count from 1, and secrets are masked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import Reply
from review_lsp.core.secrets import mask, suspects
from review_lsp.core.text import BOM, Span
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
    status: str
    code_changed: bool | None
    replies: Sequence[Reply]
    excerpt: list[str]  # the lines as the author saw them
    candidates: list[PlaceView]
    created: float


class FindingView(Struct):
    id: str
    source: str
    rule: str
    severity: str
    path: str
    line: int
    end_line: int
    side: str
    anchor: str
    title: str
    detail: str
    fix: str | None
    command: Sequence[str]


def shown_lines(data: bytes, suspect: bool = True) -> list[str]:
    """Code as it may be shown: no line ends, no secrets."""
    if not data:
        return []
    text = data.removeprefix(BOM).decode(errors="replace").replace("\r\n", "\n")
    return (mask(text) if suspect else text).removesuffix("\n").split("\n")


def secret_holders(changes: Sequence[FileChange]) -> set[bytes]:
    return suspects([side for change in changes for hunk in change.hunks for side in (hunk.removed, hunk.added)])


def place_of(view: CommentView | FindingView) -> str:
    """Such as "cart.py:3-5"."""
    if view.path is None:
        return _("whole review")
    lines = "" if view.line is None else f":{view.line}" + (f"-{view.end_line}" if view.end_line != view.line else "")
    return view.path + lines + (" " + _("(removed lines)") if view.side == "old" else "")


def line_numbers(span: Span) -> tuple[int, int]:
    return span.start + 1, max(span.end, span.start + 1)


def _hunk_view(hunk: Hunk, secret: set[bytes]) -> HunkView:
    (old_start, old_end), (new_start, new_end) = hunk.old, hunk.new
    return HunkView(
        hunk.id,
        hunk.kind,
        old_start + (old_end > old_start),
        old_end - old_start,
        new_start + (new_end > new_start),
        new_end - new_start,
        shown_lines(hunk.removed, hunk.removed in secret),
        shown_lines(hunk.added, hunk.added in secret),
        hunk.accepted,
    )


def file_views(changes: Sequence[FileChange]) -> list[FileView]:
    secret = secret_holders(changes)
    return [
        FileView(
            change.path,
            change.old_path if change.old_path != change.path else None,
            change.status,
            [_hunk_view(hunk, secret) for hunk in change.hunks],
        )
        for change in changes
    ]


def file_view(change: FileChange) -> FileView:
    return file_views([change])[0]


def diff_view(review: Review, changes: Sequence[FileChange], paths: Sequence[str] = ()) -> DiffView:
    return DiffView(str(review.scope), review.narrowed(paths), review.sides.base.commit, file_views(changes))


def comment_view(review: Review, thread: "Thread", *, masked: bool = False) -> CommentView:
    """The words are `masked` for an agent. For the person they stay whole, since they may edit them."""
    from review_lsp.review.remarks.anchoring import excerpt

    comment = thread.comment
    if masked:
        replies = tuple(replace(reply, text=mask(reply.text)) for reply in comment.replies)
        comment = replace(comment, text=mask(comment.text), replies=replies)
    line, end_line = line_numbers(thread.span) if thread.span else (None, None)
    lines = excerpt(review, comment.anchor) if comment.anchor else []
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
        mask("\n".join(lines)).split("\n") if lines else [],
        [PlaceView(path, *line_numbers(span)) for path, span in thread.candidates],
        comment.created,
    )


def finding_view(finding: "Finding") -> FindingView:
    claim = finding.claim
    return FindingView(
        finding.id,
        claim.source,
        claim.rule,
        claim.severity,
        finding.path,
        *line_numbers(finding.span),
        finding.side,
        finding.state,
        mask(claim.title),
        mask(claim.detail),
        claim.fix and mask(claim.fix),
        claim.command,
    )
