"""How an editor points at code."""

from collections.abc import Sequence

from lsprotocol.types import Range

from review_lsp.commands.binding import Readers
from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput, ReviewError, StaleHunk
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span
from review_lsp.lsp.context import RequestContext
from review_lsp.lsp.line_index import LineIndex
from review_lsp.review.remarks.anchoring import side_text
from review_lsp.review.remarks.comments import Target
from review_lsp.review.verdicts.parts import Lines
from review_lsp.review.verdicts.selection import Selection, WholeFile


def read_selection(
    context: RequestContext,
    *,
    id: str = "",
    range: Range | None = None,
    lines: bool = False,
    side: Side = "new",
    seen: str | None = None,
    shown: str | None = None,
    copy: str | None = None,
) -> Selection:
    """`id` names a hunk, a part or a group. `range` names the hunks in it or, with `lines`, only those lines. `side`
    and `seen` are as for `comment`. With `shown`, it is refused unless the file still has exactly those hunks."""
    if ":" in id:
        file = context.document.file
        if not (part := next((part for part in file.parts if part.id == id), None)):
            raise StaleHunk(
                _("{path} has changed since you looked.").format(path=file.path), hint=_("Look at it again.")
            )
        return Selection(lines=[Lines(file.path, part.span, "new", text_of(file.change.new))])
    if id:
        return Selection([id], file=context.file)
    if range is None:
        raise BadInput(_("No hunk is named."), hint=_("Give `id`, or `uri` and `range`."))
    view, path = context.document, context.path
    change = view.file.change
    index, data = view.index, view.file.data
    if side == "old" or seen is not None:
        data = text_of(change.old) if side == "old" else data
        index = LineIndex.of_file(data, context.client.encoding)
    if shown not in (None, view.file.shown) or (seen is not None and seen.splitlines() != index.text.splitlines()):
        raise StaleHunk(_("{path} has changed since you looked.").format(path=path), hint=_("Look at it again."))
    span = index.span(range) if copy is None else _from_copy(context, copy, range, index)
    if lines:
        return Selection(lines=[Lines(path, span, side, data)])
    hunks = view.hunks_at(span) if side == "new" else _on_old_lines(view.file.hunks, span)
    if not hunks:
        raise ReviewError(_("There is no unreviewed hunk here."), hint=_("Go to the next hunk."))
    return Selection([hunk.id for hunk in hunks], file=path)


def _on_old_lines(hunks: Sequence[Hunk], span: Span) -> list[Hunk]:
    """Added lines lie between two old ones, so they are found from either."""
    on_them = [hunk for hunk in hunks if hunk.old.start < span.end and span.start < hunk.old.end]
    return on_them or [hunk for hunk in hunks if hunk.old.start == hunk.old.end and hunk.old.touches(span)][-1:]


def _from_copy(context: RequestContext, copy: str, selected: Range, side: LineIndex) -> Span:
    span = LineIndex.of_file(copy.encode(errors="replace"), context.client.encoding).span(selected)
    before, after = (text.replace("\r\n", "\n").encode(errors="replace") for text in (copy, side.text))
    edits = diff(before, after)
    if any(edit.old.start < span.end and span.start < edit.old.end for edit in edits):
        raise ReviewError(_("There is no unreviewed hunk here."), hint=_("Go to the next hunk."))
    return follow(edits, span)


def read_whole_file(context: RequestContext, *, shown: str | None = None, unseen: bool = False) -> Selection:
    """`shown` comes from a lens or a FileState, and limits it to the hunks that were there then. With `unseen`, it
    covers what was not seen too."""
    return Selection(paths=[context.path], confirmed=None if shown is None else shown.split(), unseen=unseen)


def read_target(
    context: RequestContext, *, range: Range | None = None, side: Side = "new", hunk: str = "", seen: str | None = None
) -> Target:
    """Without `range` it is on the file or, for a folder or no `uri`, on the review. With `side: "old"`, `range` counts
    in the baseline. `seen` is the whole text that it counts in, if the document may have changed since. `hunk` stands
    for that hunk's lines."""
    path = context.path
    if hunk and seen is None:
        return _lines_of_hunk(context, hunk)
    if range is None:
        return Target(context.file, None, side)
    if side == "old" or seen is not None:
        data = side_text(context.review, path, side) if seen is None else seen.encode(errors="replace")
        return Target(path, LineIndex.of_file(data or b"", context.client.encoding).span(range), side, data)
    view = context.document
    data = view.file.data if view.version is not None else side_text(context.review, path, side)
    return Target(path, view.index.span(range), side, data)


def _lines_of_hunk(context: RequestContext, key: str) -> Target:
    change = context.document.file.change
    hunk = next((hunk for hunk in change.hunks if hunk.id == key), None)
    if hunk is None:
        context.notes.append(_("The hunk has changed, so the comment is on the whole file."))
    if hunk is None or hunk.kind != "text":
        return Target(context.path)
    if not hunk.added:
        return Target(context.path, hunk.old, "old", text_of(change.old))
    return Target(context.path, hunk.new, "new", text_of(change.new))


READERS: Readers = {Selection: read_selection, WholeFile: read_whole_file, Target: read_target}
