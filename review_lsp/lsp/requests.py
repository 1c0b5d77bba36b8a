"""The `review-lsp/…` requests, from which plugins draw their views. None changes the review."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar

from msgspec.structs import asdict

from review_lsp.commands.binding import Binding
from review_lsp.commands.declaration import command
from review_lsp.commands.reviewing import offered_scopes
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.handover.attribution import Attribution
from review_lsp.core.language import _, catalogue, language
from review_lsp.core.text import BOM
from review_lsp.lsp import messages, shapes
from review_lsp.lsp.context import RequestContext, read_argument
from review_lsp.lsp.errors import explained, parse
from review_lsp.lsp.executors import READS
from review_lsp.lsp.wording import as_diff
from review_lsp.lsp.workspace import Workspace
from review_lsp.review.batches.timeline import describe_outcomes, timeline
from review_lsp.review.journal import history
from review_lsp.review.listing import purpose as purposes
from review_lsp.review.listing.changes import file_change, list_changes
from review_lsp.review.listing.order import in_reading_order
from review_lsp.review.listing.seen import mark_listed, mark_seen
from review_lsp.review.remarks.comments import find_comment, list_comments
from review_lsp.review.remarks.findings import list_dismissed
from review_lsp.review.session.file_snapshots import TOP
from review_lsp.review.session.session import ChangeEvent
from review_lsp.review.since.sections import compare_since, mark_scrolled, mark_shown
from review_lsp.review.since.views import ChangesView, changes_view
from review_lsp.review.status import list_rejections
from review_lsp.review.verdicts.accepting import plan_approval
from review_lsp.review.views.groups import GroupView, whole_group_view
from review_lsp.review.views.listing import DiffView, diff_view
from review_lsp.review.views.remarks import finding_view

Kind = Literal["hunk", "comment", "finding"]
Handler = TypeVar("Handler", bound=Callable[..., Any])

REQUESTS: dict[str, Binding] = {}
_NULL_OUTSIDE = ("status", "file")


def request(*, needs_path: bool = False) -> Callable[[Handler], Handler]:
    """As for a command, the keyword parameters are its fields, and the docstring is its entry in docs/protocol.md."""

    def declare(function: Handler) -> Handler:
        declared = command(needs_path=needs_path)(function)
        REQUESTS[declared.verb] = Binding(declared, {})
        return function

    return declare


async def answer(workspace: Workspace, name: str, argument: object) -> object:
    binding = REQUESTS[name]
    uri, fields = read_argument(argument, needs_path=binding.command.needs_path)
    values = asdict(parse(fields, binding.shape))
    if name in _NULL_OUTSIDE and not workspace.find(uri):
        return None
    return await READS.run(binding.run, RequestContext(*workspace.require(uri)), values)


def translations() -> messages.Translations:
    """The answer to `review-lsp/messages`, which needs no repository."""
    translated = getattr(catalogue(language()), "_catalog", {})
    return messages.Translations({key: text for key, text in translated.items() if key and isinstance(key, str)})


@request()
def status(context: RequestContext) -> messages.Status | None:
    """Null outside a repository."""
    try:
        return shapes.status(context.worktree, context.snapshot)
    except Exception as error:
        return shapes.failed_status(context.worktree, str(explained(error)))


@request()
def files(context: RequestContext) -> messages.FileList:
    """Fully accepted files are included."""
    snapshot, worktree = context.snapshot, context.worktree
    mark_listed(snapshot.review, context.actor, snapshot.changes)
    entries = [messages.Entry(**asdict(each), uri=worktree.uri(each.path)) for each in snapshot.files if each.status]
    return messages.FileList(worktree.root, str(snapshot.review.scope), entries)


@request()
def purpose(context: RequestContext) -> purposes.Purpose:
    """Why the change was made: the pull request's text, the last batch's note, commit messages. It is plain text."""
    return purposes.purpose(context.review)


@request(needs_path=True)
def file(context: RequestContext) -> messages.FileState | None:
    """Also of a deleted or unopened file. Null outside a repository."""
    worktree = context.worktree
    return worktree.on_loop(worktree.show(context.document.file.path, partial(shapes.file_state, worktree)))


@request()
def diff(context: RequestContext, *, all: bool = False, since_batch: bool = False, reveal: bool = False) -> DiffView:
    """As `review-lsp diff --json`, for the file or folder. `reveal` shows secrets instead of masks."""
    if reveal:
        context.actor.require_person()
    if all:
        changes = in_reading_order(
            context.review, list_changes(context.review, context.paths, everything=True), context.paths
        )
    else:
        changes = changes_at(context, since_batch=since_batch, seeing=not context.client.plugin.sees)
    return diff_view(context.review, changes, context.paths, reveal=reveal, for_person=not context.actor.is_agent)


@request()
def changes(
    context: RequestContext, *, since: str = "baseline", seen: bool = False, reveal: bool = False
) -> ChangesView:
    """The multi-file view, of the file, folder or review. `since` is `baseline` (default), `look`, `turn`,
    `turn:ROUND`, `round:A`, `round:A..B`, `comment:ID` or `tour`. With `seen`, the person has it before them."""
    if reveal:
        context.actor.require_person()
    comparison = compare_since(context.review, since, context.paths)
    view = changes_view(context.review, context.actor, comparison, reveal=reveal)
    if seen:
        mark_shown(context.review, context.actor, comparison)
    return view


@request()
def saw_sections(context: RequestContext, *, ids: list[str], since: str = "baseline") -> None:
    """These sections of the multi-file view were before the person."""
    mark_scrolled(context.review, context.actor, compare_since(context.review, since, context.paths), set(ids))


def changes_at(context: RequestContext, *, since_batch: bool, seeing: bool) -> list[FileChange]:
    if since_batch:
        return [file.with_review_ids() for file in compare_since(context.review, "turn", context.paths).files]
    changes = context.listing.changes
    if context.path:
        changes = in_reading_order(context.review, list_changes(context.review, context.paths), context.paths)
    if seeing:
        # An open file that is behind the disk counts as the editor shows it.
        behind = {path for path, state in context.worktree.documents.states.items() if state.is_behind}
        mark_seen(context.review, context.actor, [change for change in changes if change.path not in behind])
    return changes


@request(needs_path=True)
def text(context: RequestContext, *, side: Literal["baseline", "base", "current"] = "baseline") -> messages.SideText:
    """The `baseline` (default), `base` or `current` side. Unless `on_disk`, `current` is the index's or a commit's."""
    path = context.path if side == "current" else file_change(context.review, context.path).old_path
    version = getattr(context.review.baselines.pairs([path])[path], side)
    return messages.SideText(_decoded(version), exists=version is not None)


def _decoded(version: Version | None) -> str:
    return text_of(version).removeprefix(BOM).decode(errors="replace")


@request()
def next_(
    context: RequestContext,
    *,
    line: int = 0,
    kind: Kind = "hunk",
    backward: bool = False,
    inclusive: bool = False,
    drawn: bool = True,
) -> messages.Stop | None:
    """The next `hunk` (default), `comment` or `finding`, in reading order and wrapping round; null if there is none. A
    group has one stop, and a long hunk one for each definition. If
    `exists` is false, show the baseline. With `inclusive`, one that starts on `line` counts. With `drawn: false`, lines
    count in the scope's new side, not in the open document."""
    snapshot, here = context.snapshot, context.path
    stops = {
        "hunk": [(change.path, hunk.new.start + 1, hunk.id) for change in snapshot.changes for hunk in change.hunks],
        "comment": [(t.path, (t.shown_at or TOP).start + 1, t.comment.id) for t in snapshot.threads if t.path],
        "finding": [(finding.path, finding.shown_at.start + 1, finding.id) for finding in snapshot.findings],
    }[kind]
    if drawn and here in context.worktree.documents.states:  # where they are drawn, so that the cursor can pass them
        view = context.document
        rows = {
            "hunk": [(hunk.id, view.rows_of(hunk)) for hunk in view.file.change.hunks],
            "comment": [(thread.comment.id, view.rows_of(thread)) for thread in view.file.threads],
            "finding": [(finding.id, view.rows_of(finding)) for finding in view.file.findings],
        }[kind]
        stops = [stop for stop in stops if stop[0] != here] + [(here, top + 1, key) for key, (top, _bottom) in rows]
    if kind == "hunk":
        stops += _part_stops(context, drawn=drawn)
    if not stops:
        return None

    def position(stop: tuple[str, int, str]) -> tuple[int, str, int]:
        return *snapshot.place_of(stop[0]), stop[1]

    stops = _once_for_each_group(sorted(stops, key=position), context.worktree.session.groups)
    search = bisect_left if backward != inclusive else bisect_right
    after = search(stops, position((here, line, "")), key=position)
    index = (after - 1 if backward else after) % len(stops)
    path, line, key = stops[index]
    location = shapes.location(context.worktree, context.review, path, line)
    return messages.Stop(**asdict(location), id=key, index=index + 1, count=len(stops))


def _part_stops(context: RequestContext, *, drawn: bool) -> list[tuple[str, int, str]]:
    """A long hunk stops at each definition too, unless it belongs to a group. Its first part is its own stop."""
    parts = [(path, part.line, part) for path, found in context.snapshot.parts.items() for part in found]
    if drawn and context.path in context.worktree.documents.states:
        view = context.document
        parts = [each for each in parts if each[0] != context.path]
        parts += [(context.path, view.rows_of(part)[0] + 1, part) for part in view.file.parts]
    grouped = {key for group in context.worktree.session.groups for key in group.hunks}
    return [(path, line, part.id) for path, line, part in parts if not (part.hunk in grouped or part.is_first)]


def _once_for_each_group(stops: list[tuple[str, int, str]], groups: list[GroupView]) -> list[tuple[str, int, str]]:
    group_of = {key: group.id for group in reversed(groups) for key in group.hunks}
    first: dict[str, tuple[str, int, str]] = {}
    for path, line, key in stops:
        first.setdefault(group_of.get(key, f"{path} {key}"), (path, line, key))
    return list(first.values())


@request()
def groups(context: RequestContext) -> messages.GroupList:
    """Those of the whole review, each with one example. A verdict on one then covers the places that it has now."""
    snapshot, worktree = context.snapshot, context.worktree
    before, found = worktree.session.groups, worktree.session.find_groups(snapshot)
    if found != before:
        worktree.announce(ChangeEvent(everything=True))
    mark_listed(snapshot.review, context.actor, snapshot.changes)
    return messages.GroupList(found)


@request()
def group(context: RequestContext, *, id: str, reveal: bool = False) -> GroupView:
    """One group, with every place."""
    if reveal:
        context.actor.require_person()
    return group_at(context, id, reveal=reveal)


def group_at(context: RequestContext, key: str, *, reveal: bool = False) -> GroupView:
    review, changes = context.listing.review, context.listing.changes
    found = whole_group_view(review, changes, key, reveal=reveal)
    paths = set(found.paths)
    mark_listed(review, context.actor, [change for change in changes if change.path in paths])
    return found


@request()
def comments(context: RequestContext, *, resolved: bool = False) -> messages.CommentList:
    """Those of the whole worktree."""
    threads = list_comments(context.review, resolved=True) if resolved else context.snapshot.threads
    return messages.CommentList([shapes.comment(context.worktree, context.review, thread) for thread in threads])


@request()
def findings(context: RequestContext, *, dismissed: bool = False) -> messages.FindingList:
    """Those of the whole worktree, worst first: the open ones, or the `dismissed`."""
    worktree, found = context.worktree, list_dismissed(context.review) if dismissed else context.snapshot.findings
    if not dismissed and (keys := {finding.id for finding in found}) - worktree.listed_findings:
        worktree.listed_findings = keys
        worktree.announce(ChangeEvent())  # the status counts the new ones
    return messages.FindingList([shapes.finding(worktree, finding) for finding in found])


@request()
def queue(
    context: RequestContext, *, agent: str = "", model: str = "", effort: str = "", fresh: bool = False
) -> messages.Queue:
    """What a submit with these options would send, and to whom. `unsaved` are URIs."""
    from review_lsp.review.batches.prompting import rehearse
    from review_lsp.review.batches.queue import recipient, unsaved

    review, uri = context.review, context.worktree.uri
    return messages.Queue(
        [comment for comment in comments(context).comments if comment.status == "queued"],
        [messages.Rejection(uri(each.path), each.path, each.line + 1, each.reason) for each in list_rejections(review)],
        [uri(path) for path in unsaved(review)],
        rehearse(review),
        recipient(review, agent or None, needs_new=bool(model or effort or fresh)),
    )


@request()
def approval(context: RequestContext) -> messages.Approval:
    """What to ask before `approve`. Give that command `seen` as its `hunks` or, for `all_button`, `unseen` too."""
    return shapes.approval(plan_approval(context.listing.review, context.listing.changes))


@request()
def evidence(context: RequestContext, *, id: str, batch: str | None = None) -> messages.Evidence | None:
    """The file's text before and after the comment's last turn, or that of `batch`; null if it did not change the
    comment's code."""
    from review_lsp.review.batches.evidence import turn_changes, turn_of

    comment = find_comment(context.review, id)
    turn = turn_of(context.review, comment.id, batch)
    if not (turn and (changes := Attribution(turn_changes(context.review, turn), turn.items).of(comment.id))):
        return None
    first = changes[0]
    return messages.Evidence(
        batch=turn.id,
        uri=context.worktree.uri(first.path),
        path=first.path,
        code_changed=comment.code_changed,
        before=_decoded(first.old),
        after=_decoded(first.new),
        line=first.hunks[0].new.start + 1,
        diff=as_diff(changes),
    )


@request()
def batches(context: RequestContext) -> messages.BatchList:
    """As `review-lsp batch list --json`, each with a `label`."""
    views = timeline(context.review)
    return messages.BatchList(
        [messages.Batch(**asdict(view), label=f"{_(view.state)}: {describe_outcomes(view)}") for view in views]
    )


@request()
def log(context: RequestContext) -> messages.Log:
    """Newest first."""
    entries = [entry for entry, _paths in history.log(context.review)]
    return messages.Log(
        [messages.LogEntry(each.id, each.time, each.verb, each.summary, each.state) for each in entries]
    )


@request()
def agents(context: RequestContext) -> messages.AgentList:
    """The default comes first."""
    from review_lsp.review.batches.queue import preview

    names = preview(context.review).agents
    return messages.AgentList([messages.Agent(name, default=name == names[0]) for name in names])


@request()
def scopes(context: RequestContext) -> messages.ScopeList:
    """Those to offer; any other may be typed."""
    now, offered = str(context.review.scope), offered_scopes(context.review)
    return messages.ScopeList([messages.ScopeChoice(name, text, name == now) for name, text in offered.items()])


@request()
def branches(context: RequestContext) -> messages.BranchList:
    """The newest ones, to offer for `openBranch`; any other may be typed."""
    from review_lsp.review.state import other_branches

    return messages.BranchList(other_branches.offered(context.review.repository, context.review.head))


@request()
def worktrees(context: RequestContext) -> messages.WorktreeList:
    """The inbox: every worktree of the repository, with its state and counts."""
    from review_lsp.review.inbox import inbox

    return messages.WorktreeList([shapes.worktree_entry(summary) for summary in inbox(context.review)])


@request()
def suggestions(context: RequestContext) -> messages.SuggestionList:
    """The commands that `verify` can run."""
    from review_lsp.review.remarks import verification

    return messages.SuggestionList(
        [
            messages.Suggestion(
                each.name, each.command, finding_view(each.finding).title if each.finding else each.name
            )
            for each in verification.suggestions(context.review)
        ]
    )
