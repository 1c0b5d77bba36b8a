"""The `review-lsp/…` requests, from which plugins draw their views. None changes the review."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec.structs import asdict

from review_lsp.commands.reviewing import offered_scopes
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.language import _, catalogue, language
from review_lsp.core.text import BOM
from review_lsp.lsp import shapes
from review_lsp.lsp.calls import Call, Needs, RequestContext
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.pictures import TOP
from review_lsp.lsp.protocol import explained
from review_lsp.lsp.remarks import as_diff
from review_lsp.lsp.shapes import Json
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.workspace import Workspace
from review_lsp.review.journal import history
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.listing.seen import mark_listed, mark_seen
from review_lsp.review.remarks.comments import find_comment, list_comments
from review_lsp.review.remarks.findings import list_dismissed
from review_lsp.review.session.live import News
from review_lsp.review.status import list_rejections
from review_lsp.review.views import diff_view, finding_view

Kind = Literal["hunk", "comment", "finding"]
Handler = TypeVar("Handler", bound=Callable[..., object])

REQUESTS: dict[str, Call[object]] = {}
_NULL_OUTSIDE = ("status", "file")


def request(needs: Needs = "anywhere") -> Callable[[Handler], Handler]:
    def declare(function: Handler) -> Handler:
        REQUESTS[function.__name__.rstrip("_")] = Call(function, needs)
        return function

    return declare


def answer(name: str, workspace: Workspace, argument: object) -> object:
    uri, fields = REQUESTS[name].read(argument)
    if name in _NULL_OUTSIDE and not workspace.find(uri):
        return None
    at = RequestContext(*workspace.require(uri))
    return aside(lambda: REQUESTS[name].function(at, **fields))


def messages(workspace: Workspace, argument: object) -> Json:
    """It needs no repository."""
    translated = getattr(catalogue(language()), "_catalog", {})
    return {"messages": {key: text for key, text in translated.items() if key and isinstance(key, str)}}


@request()
def status(at: RequestContext) -> Json:
    """Status; null outside a repository."""
    try:
        return shapes.status_shape(at.worktree, at.overview())
    except Exception as error:
        return shapes.status_shape(at.worktree, str(explained(error)))


@request()
def files(at: RequestContext) -> Json:
    """`{root, scope, files: [Entry]}`, fully accepted files included."""
    seen = at.overview()
    mark_listed(seen.review, at.actor, seen.changes)
    return {"root": at.worktree.root, "scope": str(seen.review.scope), "files": shapes.entries(at.worktree, seen)}


@request("uri")
def file(at: RequestContext) -> Json:
    """FileState, also of a deleted or unopened file; null outside a repository."""
    at.picture()
    return at.worktree.painter.look(at.path, lambda picture: shapes.file_shape(at.worktree, picture)).result()


@request()
def diff(at: RequestContext, *, all: bool = False, since_batch: bool = False, reveal: bool = False) -> object:
    """As `review-lsp diff --json`, for the file or folder. `reveal` shows secrets instead of masks."""
    if reveal:
        at.actor.require_person()
    changes = list_changes(at.review, at.paths, everything=True) if all else changes_at(at, since_batch=since_batch)
    if reveal:
        return diff_view(at.review, changes, at.paths, reveal=True)
    view = asdict(diff_view(at.review, [], at.paths))
    return view | {"files": shapes.encoded_files(at.worktree.encoded, changes)}


def changes_at(at: RequestContext, *, since_batch: bool, seeing: bool = True) -> list[FileChange]:
    if since_batch:
        from review_lsp.review.batches.evidence import last_turn

        return last_turn(at.review, at.paths)
    changes = list_changes(at.review, at.paths) if at.path else at.overview().changes
    if seeing:
        mark_seen(at.review, at.actor, changes)
    return changes


@request("uri")
def text(at: RequestContext, *, side: Literal["baseline", "base", "current"] = "baseline") -> Json:
    """`{text, exists}` of the `baseline` (default), `base` or `current` side. Unless `on_disk`, `current` is the
    index's or a commit's."""
    path = at.path if side == "current" else file_change(at.review, at.path).old_path
    version = getattr(at.review.baselines.pairs([path])[path], side)
    return {"text": _decoded(version), "exists": version is not None}


def _decoded(version: Version | None) -> str:
    return text_of(version).removeprefix(BOM).decode(errors="replace")


@request()
def next_(
    at: RequestContext,
    *,
    line: int = 0,
    kind: Kind = "hunk",
    backward: bool = False,
    inclusive: bool = False,
    drawn: bool = True,
) -> Json | None:
    """`{uri, path, line, id, exists, index, count}` of the next `hunk` (default), `comment` or `finding`, across files
    and wrapping round; null if there is none. If `exists` is false, show the baseline. With `inclusive`, one that
    starts on `line` counts. With `drawn: false`, lines count in the scope's new side, not in the open document."""
    seen = at.overview()
    stops = {
        "hunk": [(change.path, hunk.new.start + 1, hunk.id) for change in seen.changes for hunk in change.hunks],
        "comment": [(t.path, (t.shown_at or TOP).start + 1, t.comment.id) for t in seen.threads if t.path],
        "finding": [(finding.path, finding.shown_at.start + 1, finding.id) for finding in seen.findings],
    }[kind]
    if drawn and at.path in at.worktree.documents:  # where they are drawn, so that the cursor can pass them
        picture = at.picture()
        spans = {
            "hunk": [(hunk.id, picture.span_of(hunk)) for hunk in picture.change.hunks],
            "comment": [(thread.comment.id, picture.span_of(thread)) for thread in picture.threads],
            "finding": [(finding.id, picture.span_of(finding)) for finding in picture.findings],
        }[kind]
        stops = [stop for stop in stops if stop[0] != at.path]
        stops += [(at.path, picture.page.line(span.start) + 1, key) for key, span in spans]
    if not stops:
        return None
    stops.sort()
    search = bisect_left if backward != inclusive else bisect_right
    index = (search(stops, (at.path, line), key=lambda stop: stop[:2]) - backward) % len(stops)
    path, line, key = stops[index]
    place = {"uri": at.worktree.uri(path), "path": path, "line": line, "exists": shapes.exists(at.review, path)}
    return place | {"id": key, "index": index + 1, "count": len(stops)}


@request()
def comments(at: RequestContext, *, resolved: bool = False) -> Json:
    """`{comments: [Comment]}` of the worktree."""
    threads = list_comments(at.review, resolved=True) if resolved else at.overview().threads
    return {"comments": [shapes.comment_shape(at.worktree, at.review, thread) for thread in threads]}


@request()
def findings(at: RequestContext, *, dismissed: bool = False) -> Json:
    """`{findings: [Finding]}` of the worktree, worst first: the open ones, or the `dismissed`."""
    found = list_dismissed(at.review) if dismissed else at.overview().findings
    if not dismissed and (keys := {finding.id for finding in found}) - at.worktree.findings_seen:
        at.worktree.findings_seen = keys
        at.worktree.surveyor.wake(News())
    return {"findings": [shapes.finding_shape(at.worktree, finding) for finding in found]}


@request()
def queue(at: RequestContext) -> Json:
    """`{comments: [Comment], rejections: [{uri, path, line, reason}], unsaved: [uri], prompt}`; claims nothing."""
    from review_lsp.review.batches.prompting import rehearse
    from review_lsp.review.batches.queue import unsaved

    uri = at.worktree.uri
    return {
        "comments": [each for each in comments(at)["comments"] if each["status"] == "queued"],
        "rejections": [
            {"uri": uri(each.path), "path": each.path, "line": each.line + 1, "reason": each.reason}
            for each in list_rejections(at.review)
        ],
        "unsaved": [uri(path) for path in unsaved(at.review)],
        "prompt": rehearse(at.review),
    }


@request()
def evidence(at: RequestContext, *, id: str) -> Json | None:
    """`{uri, path, code_changed, before, after, line, diff}`: the file's text around the turn; null if no turn changed
    the comment's code."""
    from review_lsp.review.batches.evidence import for_comment

    comment = find_comment(at.review, id)
    if not (changes := for_comment(at.review, comment.id)):
        return None
    first = changes[0]
    return {
        "uri": at.worktree.uri(first.path),
        "path": first.path,
        "code_changed": comment.code_changed,
        "before": _decoded(first.old),
        "after": _decoded(first.new),
        "line": first.hunks[0].new.start + 1,
        "diff": as_diff(changes),
    }


@request()
def batches(at: RequestContext) -> Json:
    """As `review-lsp batch list --json`, each with a `label`."""
    from review_lsp.review.batches.timeline import describe_outcomes, timeline

    views = timeline(at.review)
    return {"batches": [asdict(view) | {"label": f"{_(view.state)}: {describe_outcomes(view)}"} for view in views]}


@request()
def log(at: RequestContext) -> Json:
    """`{entries: [{id, time, verb, summary, state}]}`, newest first."""
    return {"entries": [entry for entry, _paths in history.log(at.review)]}


@request()
def agents(at: RequestContext) -> Json:
    """`{agents: [{name, default}]}`, the default first."""
    from review_lsp.review.batches.queue import preview

    return {"agents": [{"name": name, "default": not n} for n, name in enumerate(preview(at.review).agents)]}


@request()
def scopes(at: RequestContext) -> dict[str, list[dict[str, Any]]]:
    """`{scopes: [{scope, description, current}]}`; any other may be typed."""
    now, offered = str(at.review.scope), offered_scopes(at.review)
    return {"scopes": [{"scope": name, "description": text, "current": name == now} for name, text in offered.items()]}


@request()
def worktrees(at: RequestContext) -> Json:
    """`{worktrees: [{uri, root, branch, current, queued}]}`"""
    from review_lsp.review.batches.queue import worktree_reviews

    return {
        "worktrees": [
            {
                "uri": uri_of(review.repository.root),
                "root": review.repository.root,
                "branch": review.head.branch,
                "current": review is at.review,
                "queued": at.worktree.facts(review).queued,
            }
            for review in worktree_reviews(at.review)
        ]
    }


@request()
def suggestions(at: RequestContext) -> Json:
    """`{suggestions: [{name, command: [string], title}]}`, for `verify`."""
    from review_lsp.review.remarks import verification

    return {
        "suggestions": [
            {
                "name": each.name,
                "command": each.command,
                "title": finding_view(each.finding).title if each.finding else each.name,
            }
            for each in verification.suggestions(at.review)
        ]
    }
