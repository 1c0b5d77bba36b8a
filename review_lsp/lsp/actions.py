"""Code actions: everything, for editors that have no lenses and no plugin."""

from collections.abc import Iterator

from lsprotocol.types import CodeAction, CodeActionParams, CodeActionTriggerKind, Command, Position, Range

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.language import _
from review_lsp.core.text import Span
from review_lsp.lsp.client import Client
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.lenses import Offer, file_verdicts, group_verdicts, moves, offer, submit_title
from review_lsp.lsp.messages import Approval
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.views.remarks import finding_view

# Editors show a light bulb for the first kind, so what applies to every line is of the second.
HERE, ANYWHERE = "quickfix", "source.review"
LAST = "review"  # editors list a kind that they do not know after the language's own


def actions(params: CodeActionParams, view: DocumentView) -> list[CodeAction | Command]:
    lines = view.index.span(params.range)
    if view.client.has_plugin:
        return _beside_plugin(params, view, lines)
    on_hunks, anywhere = list(_on_hunks(view, lines)), list(_on_review(view, lines))
    comment = offer(_("Comment on these lines"), "comment", uri=view.uri, range=params.range)
    here = [each for thread in view.among(view.file.threads, lines) for each in _on_thread(view, thread)]
    here += [each for finding in view.among(view.file.findings, lines) for each in _on_finding(view, finding)]
    if on_hunks:  # the verdicts come first
        here = [*on_hunks[:2], comment, *_on_selection(view, params.range), *here, *on_hunks[2:]]
    else:
        anywhere.insert(0, comment)
    return [*_of_kind(HERE, here, params, view.client), *_of_kind(ANYWHERE, anywhere, params, view.client)]


def _beside_plugin(params: CodeActionParams, view: DocumentView, lines: Span) -> list[CodeAction | Command]:
    """A plugin has commands of its own, so the menu keeps only the verdicts, and what is done with a finding."""
    verdicts = list(_on_selection(view, params.range))
    if not verdicts:
        verdicts = [each for hunk in view.hunks_at(lines)[:1] for each in _verdicts(view, hunk)]
    if verdicts:
        verdicts.append(offer(_("Comment on these lines"), "comment", uri=view.uri, range=params.range))
    threads = () if view.client.plugin.threads else view.among(view.file.threads, lines)
    remarks = [each for thread in threads for each in _on_thread(view, thread)]
    remarks += [each for finding in view.among(view.file.findings, lines) for each in _on_finding(view, finding)]
    return [*_of_kind(HERE, remarks, params, view.client), *_of_kind(LAST, verdicts, params, view.client)]


def offers_approving_all(params: CodeActionParams, client: Client) -> bool:
    """It needs the whole review, which is too slow for the requests that editors send as the cursor moves."""
    is_automatic = params.context.trigger_kind == CodeActionTriggerKind.Automatic
    return not (client.has_plugin or is_automatic) and _is_wanted(ANYWHERE, params)


def approve_all(params: CodeActionParams, client: Client, approval: Approval) -> list[CodeAction | Command]:
    """It names the hunks, so that it covers nothing that is written after the menu was shown."""
    if approval.all_button is None:
        return []
    command = offer(approval.all_button, "approve", uri=params.text_document.uri, hunks=approval.seen + approval.unseen)
    return _of_kind(ANYWHERE, [command], params, client)


def _of_kind(kind: str, offers: list[Offer], params: CodeActionParams, client: Client) -> list[CodeAction | Command]:
    if not _is_wanted(kind, params):
        return []
    commands = [Command(each.title, each.command, arguments=each.arguments) for each in offers]
    return [CodeAction(each.title, kind, command=each) if client.has_action_literals else each for each in commands]


def _is_wanted(kind: str, params: CodeActionParams) -> bool:
    only = params.context.only
    return not only or any(f"{kind}.".startswith(wanted + ".") for wanted in only)


def _verdicts(view: DocumentView, hunk: Hunk) -> Iterator[Offer]:
    size = describe_hunk(view.file.change, hunk)
    yield offer(_("Accept hunk ({size})").format(size=size), "accept", uri=view.uri, id=hunk.id)
    if view.file.can_reject:
        yield offer(_("Reject hunk ({size})").format(size=size), "reject", uri=view.uri, id=hunk.id)
        if view.client.plugin.asks:
            yield offer(_("Reject with a reason…"), "reject", uri=view.uri, id=hunk.id, ask=True)


def _on_hunks(view: DocumentView, lines: Span) -> Iterator[Offer]:
    uri = view.uri
    for hunk in view.hunks_at(lines):
        yield from _verdicts(view, hunk)
        if hunk.old.end > hunk.old.start:
            removed = Range(Position(hunk.old.start, 0), Position(hunk.old.end, 0))
            yield offer(_("Comment on the removed lines"), "comment", uri=uri, range=removed, side="old")
        if group := view.file.group_of(hunk):
            yield offer(_("Show the group: {title}").format(title=group.title), "diff", uri=uri, group=group.id)
            yield from group_verdicts(view, group)
            yield offer(_("Comment on the group"), "commentGroup", uri=uri, id=group.id)
        first, last = view.rows_of(hunk)
        yield from (command for line, command in moves(view) if first <= line <= last)
        yield offer(_("Explain hunk"), "explain", uri=uri, hunk=hunk.id)
        yield offer(_("AI review of hunk"), "check", uri=uri, hunk=hunk.id)


def _on_selection(view: DocumentView, selected: Range) -> Iterator[Offer]:
    """Offered where a selection is not just one whole hunk."""
    lines = view.index.span(selected)
    hunks = [hunk for hunk in view.among(view.file.hunks, lines) if hunk.kind == "text"]
    if selected.start == selected.end or not hunks:
        return
    if len(hunks) == 1 and lines.start <= hunks[0].new.start and hunks[0].new.end <= lines.end:
        return
    argument = {"uri": view.uri, "range": selected, "lines": True, "shown": view.file.shown}
    yield offer(_("Accept the selected lines"), "accept", **argument)
    if view.file.can_reject:
        yield offer(_("Reject the selected lines"), "reject", **argument)


def _on_thread(view: DocumentView, thread: Thread) -> Iterator[Offer]:
    comment = thread.comment
    verbs = [(_("Resolve “{text}”"), "resolve"), (_("Reply to “{text}”"), "reply")]
    if thread.has_fix:
        verbs.insert(0, (_("Resolve “{text}” and accept the fix"), "resolveFix"))
    if comment.status == "addressed":
        verbs += [(_("Reopen “{text}”"), "reopen"), (_("See what changed for “{text}”"), "evidence")]
    if comment.can_queue:
        verbs.append((_("Queue “{text}” for the agent"), "queueComment"))
    if not comment.foreign:
        verbs.append((_("Edit “{text}”"), "edit"))
    for title, verb in (*verbs, (_("Delete “{text}”"), "delete")):
        yield offer(title.format(text=_short(comment.text)), verb, uri=view.uri, id=comment.id)
    for path, (start, end) in thread.candidates:
        title = _("Move “{text}” to {path}:{line}").format(text=_short(comment.text), path=path, line=start + 1)
        uri = view.uri_of(path)
        yield offer(
            title, "move", uri=uri, id=comment.id, range=Range(Position(start, 0), Position(end, 0)), side=thread.side
        )


def _on_finding(view: DocumentView, finding: Finding) -> Iterator[Offer]:
    title, claim = _short(finding_view(finding).title), finding.claim
    verbs = [(_("Turn into a comment: {title}"), "promote"), (_("Dismiss: {title}"), "dismiss")]
    if claim.fix is not None and finding.state == "exact" and finding.side == "new":
        verbs.insert(0, (_("Apply the fix: {title}"), "fix"))
    for words, verb in verbs:
        yield offer(words.format(title=title), verb, uri=view.uri, id=finding.id)
    if claim.command:
        yield offer(_("Verify: {title}").format(title=title), "verify", uri=view.uri, name=finding.id)


def _on_review(view: DocumentView, lines: Span) -> Iterator[Offer]:
    uri, mode = view.uri, view.file.mode
    yield from file_verdicts(view)
    if view.file.queued or view.file.hunks:
        yield offer(submit_title(view.file.queued), "submit", uri=uri)
    if mode:
        yield offer(_("Go to the next hunk"), "next", uri=uri, line=view.index.line(lines.start) + 1)
        yield offer(_("Undo the last review action"), "undo", uri=uri)
        yield offer(_("Redo the last review action"), "redo", uri=uri)
        yield offer(_("Comment on the file"), "comment", uri=uri)
        yield offer(_("Show the review's status"), "status", uri=uri)
        yield offer(_("Approve what I have seen"), "approve", uri=uri)
    if view.file.hunks:
        yield offer(_("AI review of file"), "check", uri=uri)
    if view.has_jobs:
        yield offer(_("Cancel the running agent"), "cancel", uri=uri)
    yield offer(_("Turn review mode off") if mode else _("Turn review mode on"), "mode", uri=uri, on=not mode)


def _short(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"
