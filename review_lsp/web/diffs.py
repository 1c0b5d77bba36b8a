"""One file of the page of changes: its diff, its images, or its rendered Markdown."""

import posixpath
from collections.abc import Sequence

from msgspec import Struct, structs
from starlette.responses import Response

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span, count_lines
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.listing.looks import since_last_look
from review_lsp.review.listing.seen import has_changed_since_shown, unlisted_hunks, unseen_hunks
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.views.hunks import part_views
from review_lsp.web.documents import is_markdown, render_document
from review_lsp.web.folding import Folds, find_folds
from review_lsp.web.layout import Layout, Remark
from review_lsp.web.requests import PageRequest

MOST_LINES = 5_000  # a file with more changed lines is folded until the person asks for it

IMAGES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


class View(Struct):
    path: str
    everything: bool = False
    split: bool = False
    unfold: bool = False
    reveal: bool = False
    rendered: bool = False
    opened: list[tuple[int, int]] = []


class Image(Struct):
    drawn: str
    side: Side


def file(request: PageRequest) -> Response:
    review, view = request.review, request.asked(View)
    path = view.path
    if "\0" in path or ({"", ".", "..", ".git"}.intersection(path.split("/")) and path != "."):
        raise BadInput(
            _("There is no file {path}.").format(path=path), hint=_("Give its path from the worktree's root.")
        )
    if view.reveal:
        request.actor.require_person()
    change = unreviewed = file_change(review, path)
    if view.everything:
        change = next((one for one in list_changes(review, [path], everything=True) if one.path == path), change)
    if not (change.old or change.new):  # perhaps a folder with too many files to list
        change = unreviewed = next((one for one in request.snapshot.changes if one.path == path), change)
    every: list[Remark] = [*request.snapshot.threads, *request.snapshot.findings]
    remarks = [_on_old_side(remark, unreviewed, change) for remark in every if remark.path == path]
    folds = Folds() if view.unfold else find_folds(request.site.grouped, change, remarks)
    folded = "" if view.unfold else _reason_to_fold(change, folds, remarks)
    opened = [Span(*span) for span in view.opened]
    layout = Layout(
        change, remarks, split=view.split, opened=opened, folded=bool(folded), folds=folds, reveal=view.reveal
    )
    can_render = is_markdown(change)
    unseen = unseen_hunks(review, [unreviewed])[path]
    late = unseen if has_changed_since_shown(review, unreviewed) else unlisted_hunks(review, [unreviewed])[path]
    since_look = [hunk for news in since_last_look(review, [unreviewed]).values() for hunk in news.hunks]
    return request.render(
        "parts/file.html",
        change=change,
        view=view,
        layout=layout,
        folded=folded,
        folds=folds,
        accepted_by={} if request.actor.is_agent else accepting_names(review, [unreviewed]),
        parts=[] if folded else part_views(change),
        since_look={
            line + 1 for hunk in since_look for line in range(hunk.new.start, max(hunk.new.end, hunk.new.start + 1))
        },
        can_render=can_render,
        document=render_document(change, remarks, reveal=view.reveal) if can_render and view.rendered else None,
        is_image=bool(_image_type(path)),
        drawn=request.site.drawn.keep(change),
        unreviewed=request.site.drawn.keep(unreviewed),
        unseen=[hunk.id for hunk in unseen],
        late=[hunk.id for hunk in late],
    )


def _on_old_side(remark: Remark, unreviewed: FileChange, shown: FileChange) -> Remark:
    """A remark's removed lines count in the baseline. With accepted hunks shown too, the page's are the base's."""
    if remark.side != "old" or remark.span is None or shown.old is None or shown.old == unreviewed.old:
        return remark
    if isinstance(remark, Thread) and (anchor := remark.comment.anchor) and anchor.origin == shown.old.digest:
        return structs.replace(remark, span=anchor.span)
    return structs.replace(remark, span=follow(diff(text_of(unreviewed.old), text_of(shown.old)), remark.span))


def _reason_to_fold(change: FileChange, folds: Folds, remarks: Sequence[Remark]) -> str:
    if any(hunk.kind == "generated" for hunk in change.hunks):
        return "generated"
    if change.hunks and not (remarks or folds.moves) and all(hunk.id in folds.groups for hunk in change.hunks):
        return "grouped"
    lines = sum(sum(hunk.size) for hunk in change.hunks if hunk.kind != "outputs")
    if any(hunk.kind == "large" for hunk in change.hunks):  # such a hunk holds no lines, but one side may be text
        lines = count_lines(text_of(change.old) or text_of(change.new))
    return "long" if lines > MOST_LINES else ""


def _image_type(path: str) -> str | None:
    return IMAGES.get(posixpath.splitext(path)[1].lower())


def image(request: PageRequest) -> Response:
    asked = request.asked(Image)
    change = request.site.drawn.find(asked.drawn)
    version, kind = change.old if asked.side == "old" else change.new, _image_type(change.path)
    if not (version and kind):
        raise BadInput(_("There is no file {path}.").format(path=change.path), hint=_("Reload the page."))
    # In an <img>, an SVG runs and loads nothing. As an attachment, it cannot be opened as one of our pages.
    return Response(version.data, media_type=kind, headers={"Content-Disposition": "attachment"})
