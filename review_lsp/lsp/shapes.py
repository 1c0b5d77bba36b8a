"""The JSON of the `review-lsp/…` methods: the command line's shapes, with what an editor needs to draw them."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Raw, json
from msgspec.structs import asdict

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.language import _, ngettext
from review_lsp.git.trees import WORKTREE
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.remarks import thread_label
from review_lsp.review.listing.wording import describe_hunk, describe_left, describe_scope
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.overview import Overview
from review_lsp.review.state.review import Review
from review_lsp.review.status import Status
from review_lsp.review.views import comment_view, file_view, file_views, finding_view, line_numbers

if TYPE_CHECKING:
    from review_lsp.lsp.worktree import Worktree

Json = dict[str, Any]


def status_shape(worktree: "Worktree", seen: Overview | str) -> Json:
    """`seen` is the error, if the review could not be read."""
    own = {"uri": worktree.uri(""), "running": worktree.jobs.running(), "verification": worktree.jobs.verification()}
    if isinstance(seen, str):
        empty = Status(worktree.root, "", "", (), "", 0, 0, 0, 0, 0, 0, 0, 0, ())
        return asdict(empty) | own | {"mode": True, "on_disk": True, "new_findings": 0, "summary": seen, "error": seen}
    from review_lsp.review.batches.states import is_at_work

    review, status = seen.review, seen.status
    if "submit" not in worktree.jobs.running() and is_at_work(review.store, review.repository.name):
        own["running"] = [*worktree.jobs.running(), "submit"]
    return (asdict(status) | own) | {
        "mode": worktree.facts(review).mode,
        "on_disk": review.sides.new == WORKTREE,
        "new_findings": sum(finding.id not in worktree.findings_seen for finding in seen.findings),
        "summary": summary(status),
        "error": None,
    }


def summary(status: Status) -> str:
    counts = (
        (_("{count} queued"), status.queued + status.rejections),
        (_("{count} sent"), status.sent),
        (_("{count} addressed"), status.addressed),
        (_("{count} outdated"), status.outdated),
        (ngettext("{count} finding", "{count} findings", status.findings), status.findings),
    )
    parts = [describe_left(status.hunks, status.files), *(words.format(count=n) for words, n in counts if n)]
    return " · ".join([*parts, describe_scope(status.scope, status.paths)])


def entries(worktree: "Worktree", seen: Overview) -> list[Json]:
    threads = Counter(thread.path for thread in seen.threads)
    findings = Counter(finding.path for finding in seen.findings)
    listed = {path for change in seen.changes for path in (change.path, change.old_path)}
    pairs = seen.review.baselines.pairs(seen.accepted.keys() - listed)
    done = [FileChange(path, path, base, now, ()) for path, (base, _baseline, now) in pairs.items()]
    return [
        {
            "uri": worktree.uri(change.path),
            "path": change.path,
            "old_path": _old_path(change),
            "status": change.status,
            "line": change.hunks[0].new.start + 1 if change.hunks else 1,
            "hunks": len(change.hunks),
            "accepted": seen.accepted.get(change.old_path, 0),
            "added": sum(hunk.new.end - hunk.new.start for hunk in change.hunks),
            "removed": sum(hunk.old.end - hunk.old.start for hunk in change.hunks),
            "comments": threads[change.path],
            "findings": findings[change.path],
        }
        for change in sorted([*seen.changes, *done], key=lambda change: change.path)
    ]


def encoded_files(known: dict[str, tuple[FileChange, Raw]], changes: Sequence[FileChange]) -> list[Raw]:
    """Each change's JSON, kept in `known` for as long as the change stays the same."""
    new = [change for change in changes if change.path not in known or known[change.path][0] is not change]
    fresh = {change.path: (change, Raw(json.encode(view))) for change, view in zip(new, file_views(new), strict=True)}
    found = known | fresh  # a copy, in case another request is under way
    known.update(fresh)
    return [found[change.path][1] for change in changes]


def file_shape(worktree: "Worktree", picture: Picture) -> Json:
    review, change = picture.review, picture.change

    def drawn(thing: Hunk | Thread | Finding, first: str, last: str) -> Json:
        top, bottom = picture.page.rows(picture.span_of(thing))
        return {first: top + 1, last: bottom + 1}

    return {
        "uri": picture.uri,
        "version": picture.version,
        "root": worktree.root,
        "path": picture.path,
        "old_path": _old_path(change),
        "status": change.status if change.old or change.new else None,
        "scope": str(review.scope),
        "mode": picture.facts.mode,
        "can_reject": review.scope.can_reject,
        "shown": picture.shown,
        "accepted": picture.accepted,
        "hunks": [
            asdict(view) | drawn(hunk, "line", "end_line") | {"label": describe_hunk(change, hunk)}
            for hunk, view in zip(picture.hunks, file_view(change).hunks, strict=False)
        ],
        "comments": [
            comment_shape(worktree, review, thread)
            | (drawn(thread, "shown_line", "shown_end_line") if thread.span else {})
            for thread in picture.threads
        ],
        "findings": [
            finding_shape(worktree, finding) | drawn(finding, "shown_line", "shown_end_line")
            for finding in picture.findings
        ],
    }


def comment_shape(worktree: "Worktree", review: Review, thread: Thread) -> Json:
    first, last = line_numbers(thread.shown_at) if thread.shown_at else (None, None)
    return asdict(comment_view(review, thread)) | {
        "uri": thread.path and worktree.uri(thread.path),
        "exists": exists(review, thread.path or ""),
        "shown_line": first,
        "shown_end_line": last,
        "label": thread_label(thread),
    }


def finding_shape(worktree: "Worktree", finding: Finding) -> Json:
    first, last = line_numbers(finding.shown_at)
    return asdict(finding_view(finding)) | {
        "uri": worktree.uri(finding.path),
        "shown_line": first,
        "shown_end_line": last,
    }


def exists(review: Review, path: str) -> bool:
    return os.path.lexists(review.repository.absolute(path))


def _old_path(change: FileChange) -> str | None:
    return change.old_path if change.old_path != change.path else None
