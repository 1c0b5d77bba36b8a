"""Code actions: everything, for editors that have no lenses and no plugin."""

from collections.abc import Iterator

from review_lsp.core.language import _
from review_lsp.core.text import Span
from review_lsp.lsp.client import Client
from review_lsp.lsp.lenses import Offer, can_reject, file_verdicts, offer, submit_title
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.uris import join_uri
from review_lsp.lsp.wire import ForActions, Position, Range
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.views import finding_view

# Editors show a light bulb for the first kind, so what applies to every line is of the second.
HERE, ANYWHERE = "quickfix", "source.review"


def actions(picture: Picture, client: Client, asked: ForActions) -> list[object]:
    lines = picture.page.span(asked.range)
    here = list(_on_hunks(picture, lines, client.plugin.asks))
    comment = offer(_("Comment on these lines"), "comment", uri=picture.uri, range=asked.range)
    anywhere = list(_on_review(picture, lines, client.has_plugin))
    (here if here else anywhere).insert(min(len(here), 2), comment)
    remarks = [each for thread in picture.among(picture.threads, lines) for each in _on_thread(picture, thread)]
    remarks += [each for finding in picture.among(picture.findings, lines) for each in _on_finding(picture, finding)]
    return [
        {"title": command.title, "kind": kind, "command": command} if client.has_action_literals else command
        for kind, commands in ((HERE, here[:3] + remarks + here[3:]), (ANYWHERE, anywhere))
        if not asked.context.only or any(f"{kind}.".startswith(f"{only}.") for only in asked.context.only)
        for command in commands
    ]


def _on_hunks(picture: Picture, lines: Span, asks: bool) -> Iterator[Offer]:
    uri = picture.uri
    for hunk in picture.hunks_at(lines):
        size = describe_hunk(picture.change, hunk)
        yield offer(_("Accept hunk ({size})").format(size=size), "accept", uri=uri, id=hunk.id)
        if can_reject(picture):
            yield offer(_("Reject hunk ({size})").format(size=size), "reject", uri=uri, id=hunk.id)
            if asks:
                yield offer(_("Reject with a reason…"), "reject", uri=uri, id=hunk.id, ask=True)
        if hunk.old.end > hunk.old.start:
            removed = Range(Position(hunk.old.start), Position(hunk.old.end))
            yield offer(_("Comment on the removed lines"), "comment", uri=uri, range=removed, side="old")
        yield offer(_("Explain hunk"), "explain", uri=uri, hunk=hunk.id)
        yield offer(_("AI review of hunk"), "check", uri=uri, hunk=hunk.id)


def _on_thread(picture: Picture, thread: Thread) -> Iterator[Offer]:
    comment = thread.comment
    verbs = [(_("Resolve “{text}”"), "resolve"), (_("Reply to “{text}”"), "reply")]
    if comment.status == "addressed":
        verbs += [(_("Reopen “{text}”"), "reopen"), (_("See what changed for “{text}”"), "evidence")]
    for title, verb in (*verbs, (_("Edit “{text}”"), "edit"), (_("Delete “{text}”"), "delete")):
        yield offer(title.format(text=_short(comment.text)), verb, uri=picture.uri, id=comment.id)
    root = picture.uri.rsplit("/", picture.path.count("/") + 1)[0]
    for path, (start, end) in thread.candidates:
        title = _("Move “{text}” to {path}:{line}").format(text=_short(comment.text), path=path, line=start + 1)
        uri = picture.uri if path == picture.path else join_uri(root, path)
        yield offer(
            title, "move", uri=uri, id=comment.id, range=Range(Position(start), Position(end)), side=thread.side
        )


def _on_finding(picture: Picture, finding: Finding) -> Iterator[Offer]:
    title, claim = _short(finding_view(finding).title), finding.claim
    verbs = [(_("Turn into a comment: {title}"), "promote"), (_("Dismiss: {title}"), "dismiss")]
    if claim.fix is not None and finding.state == "exact" and finding.side == "new":
        verbs.insert(0, (_("Apply the fix: {title}"), "fix"))
    for words, verb in verbs:
        yield offer(words.format(title=title), verb, uri=picture.uri, id=finding.id)
    if claim.command:
        yield offer(_("Verify: {title}").format(title=title), "verify", uri=picture.uri, name=finding.id)


def _on_review(picture: Picture, lines: Span, has_plugin: bool) -> Iterator[Offer]:
    """A plugin has commands of its own for most of these."""
    uri, mode = picture.uri, picture.facts.mode
    yield from file_verdicts(picture)
    if picture.facts.queued or picture.hunks:
        yield offer(submit_title(picture.facts.queued), "submit", uri=uri)
    if has_plugin:
        return
    if mode:
        yield offer(_("Go to the next hunk"), "next", uri=uri, line=picture.page.line(lines.start) + 1)
        yield offer(_("Undo the last review action"), "undo", uri=uri)
        yield offer(_("Redo the last review action"), "redo", uri=uri)
        yield offer(_("Comment on the file"), "comment", uri=uri)
        yield offer(_("Show the review's status"), "status", uri=uri)
        yield offer(_("Approve the whole review"), "approve", uri=uri)
    if picture.hunks:
        yield offer(_("AI review of file"), "check", uri=uri)
    if picture.facts.running:
        yield offer(_("Cancel the running agent"), "cancel", uri=uri)
    yield offer(_("Turn review mode off") if mode else _("Turn review mode on"), "mode", uri=uri, on=not mode)


def _short(text: str) -> str:
    line = " ".join(text[:200].split())
    return line if len(line) <= 40 else line[:39] + "…"
