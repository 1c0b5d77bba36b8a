"""The page of changes with its list of files, and the bar above every page."""

import posixpath
from contextlib import suppress
from itertools import groupby
from typing import Any

from starlette.responses import Response

from review_lsp.core.errors import ReviewError
from review_lsp.review.batches.queue import current_turn
from review_lsp.review.inbox import describe_overlap, inbox
from review_lsp.review.journal.history import next_redo, next_undo
from review_lsp.review.landing.preview import preview_url
from review_lsp.review.verdicts.accepting import plan_approval
from review_lsp.web.requests import PageRequest


def page(request: PageRequest) -> Response:
    return request.render("changes.html", **_listing(request))


def files(request: PageRequest) -> Response:
    return request.render("parts/files.html", **_listing(request))


def _listing(request: PageRequest) -> dict[str, Any]:
    """The files keep their reading order, so a folder may come up more than once."""
    snapshot = request.snapshot
    runs = [(folder, list(run)) for folder, run in groupby(snapshot.files, lambda entry: posixpath.dirname(entry.path))]
    explained = {key for group in request.site.session.groups for key in group.hunks}
    grouped = {change.path for change in snapshot.changes if all(hunk.id in explained for hunk in change.hunks)}
    return {"entries": snapshot.files, "runs": runs, "grouped": grouped}


def bar(request: PageRequest) -> Response:
    review = request.review
    return request.render(
        "parts/bar.html",
        tab=request.query.get("tab"),
        status=request.snapshot.status,
        preview=preview_url(review),
        turn=current_turn(review),
        undo=next_undo(review),
        redo=next_redo(review),
    )


def approve_dialog(request: PageRequest) -> Response:
    return request.render("dialogs/approve.html", plan=plan_approval(request.review, request.snapshot.changes))


def settings_dialog(request: PageRequest) -> Response:
    preview = None
    with suppress(ReviewError):  # this is where a broken scope or address is mended
        preview = preview_url(request.review)
    return request.render("dialogs/settings.html", scope=str(request.review.scope), preview=preview)


def commit_dialog(request: PageRequest) -> Response:
    return request.render("dialogs/commit.html")


def ignores_dialog(request: PageRequest) -> Response:
    return request.render("dialogs/ignores.html", added=request.review.ignore_rules.added_unshown())


def inbox_part(request: PageRequest) -> Response:
    worktrees = inbox(request.review) if request.review.repository.worktrees()[1:] else []
    return request.render("parts/inbox.html", worktrees=worktrees, describe_overlap=describe_overlap)
