"""The page of changes: the list of files, one file's diff, and the bar above every page."""

import posixpath
from contextlib import suppress
from itertools import groupby
from typing import Any

from msgspec import Struct
from starlette.responses import Response

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import Span, count_lines
from review_lsp.review.batches.queue import current_turn
from review_lsp.review.landing.preview import preview_url
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.listing.seen import unseen_hunks
from review_lsp.review.session.snapshots import FileEntry, ReviewSnapshot
from review_lsp.review.verdicts.accepting import plan_approval
from review_lsp.web.layout import Layout, Remark
from review_lsp.web.requests import PageRequest

MOST_LINES = 5_000  # a file with more changed lines is folded until the person asks for it


class View(Struct):
    path: str = ""
    everything: bool = False
    split: bool = False
    unfold: bool = False
    reveal: bool = False
    opened: list[tuple[int, int]] = []


def _entries(snapshot: ReviewSnapshot) -> list[FileEntry]:
    """By folder."""
    return sorted(snapshot.files, key=lambda entry: posixpath.split(entry.path))


def page(request: PageRequest) -> Response:
    entries, view = _entries(request.snapshot), request.asked(View)
    view.path = view.path or next((entry.path for entry in entries if entry.hunks), "")
    return request.render("changes.html", **_listing(entries), **_file(request, view))


def files(request: PageRequest) -> Response:
    return request.render("parts/files.html", **_listing(_entries(request.snapshot)))


def _listing(entries: list[FileEntry]) -> dict[str, Any]:
    folders = groupby(entries, lambda entry: posixpath.dirname(entry.path))
    return {"entries": entries, "folders": [(folder, list(members)) for folder, members in folders]}


def file(request: PageRequest) -> Response:
    return request.render("parts/file.html", **_file(request, request.asked(View)))


def _file(request: PageRequest, view: View) -> dict[str, Any]:
    review, path = request.review, view.path
    if not path:
        return {"change": None, "changes": request.snapshot.changes}
    if "\0" in path or ({"", ".", "..", ".git"}.intersection(path.split("/")) and path != "."):
        raise BadInput(
            _("There is no file {path}.").format(path=path), hint=_("Give its path from the worktree's root.")
        )
    if view.reveal:
        request.actor.require_person()
    change = file_change(review, path)
    if view.everything:
        change = next((one for one in list_changes(review, [path], everything=True) if one.path == path), change)
    if not (change.old or change.new):  # perhaps a folder with too many files to list
        change = next((one for one in request.snapshot.changes if one.path == path), change)
    remarks: list[Remark] = [*request.snapshot.threads, *request.snapshot.findings]
    folded = "" if view.unfold else _reason_to_fold(change)
    layout = Layout(
        change,
        [remark for remark in remarks if remark.path == path],
        split=view.split,
        opened=[Span(*span) for span in view.opened],
        folded=bool(folded),
        reveal=view.reveal,
    )
    return {
        "change": change,
        "layout": layout,
        "folded": folded,
        "revealed": view.reveal,
        "drawn": request.site.drawn.keep(change),
        "unseen": [hunk.id for hunk in unseen_hunks(review, [change])[change.path] if not hunk.accepted],
    }


def _reason_to_fold(change: FileChange) -> str:
    if any(hunk.kind == "generated" for hunk in change.hunks):
        return "generated"
    lines = sum(sum(hunk.size) for hunk in change.hunks)
    if any(hunk.kind == "large" for hunk in change.hunks):  # such a hunk holds no lines, but one side may be text
        lines = count_lines(text_of(change.old) or text_of(change.new))
    return "long" if lines > MOST_LINES else ""


def bar(request: PageRequest) -> Response:
    review, status, tab = request.review, request.snapshot.status, request.query.get("tab")
    return request.render(
        "parts/bar.html", tab=tab, status=status, preview=preview_url(review), turn=current_turn(review)
    )


def approve_dialog(request: PageRequest) -> Response:
    return request.render("dialogs/approve.html", plan=plan_approval(request.review, request.snapshot.changes))


def settings_dialog(request: PageRequest) -> Response:
    preview = None
    with suppress(ReviewError):  # this is where a broken scope or address is mended
        preview = preview_url(request.review)
    return request.render("dialogs/settings.html", scope=str(request.review.scope), preview=preview)
