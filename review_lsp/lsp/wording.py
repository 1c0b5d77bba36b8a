"""Comments, findings, changes and the status as plain text."""

from collections.abc import Iterator, Mapping, Sequence

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.language import _, listed, ngettext
from review_lsp.core.remarks.comments import PERSON
from review_lsp.lsp.messages import Status
from review_lsp.review.listing.wording import describe_answer, describe_hunk
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.review.views.groups import GroupView
from review_lsp.review.views.hunks import HunkView, file_view
from review_lsp.review.views.remarks import comment_view

_EXCERPT = 8  # lines
_KEPT = 20  # places


def finding_label(finding: Finding) -> str:
    claim = finding.claim
    marks = [_(claim.severity), f"{_(claim.source)} {claim.rule}"]
    if finding.state in ("ambiguous", "outdated"):
        marks.append(_(finding.state))
    return listed(marks)


def thread_label(thread: Thread) -> str:
    comment = thread.comment
    marks = [_(comment.status), *describe_answer(thread.change, comment.awaits_answer)]
    if comment.can_queue and comment.status != "open":
        marks.append(_("has words that you have not queued"))
    if thread.state in ("ambiguous", "outdated"):
        marks.append(_(thread.state))
    if thread.side == "old" and thread.span is not None:
        marks.append(_("on removed lines"))
    return listed(marks)


def thread_body(review: Review, thread: Thread) -> str:
    comment = thread.comment
    first = comment.text if comment.author == PERSON else f"{_(comment.author)}: {comment.text}"
    lines = [first, *(f"↳ {_(reply.author)}: {reply.text}" for reply in comment.replies)]
    if thread.state in ("ambiguous", "outdated") or thread.side == "old":
        lines += [f"> {line}" for line in comment_view(review, thread).excerpt[:_EXCERPT]]
    return "\n".join(lines)


def as_diff(
    changes: Sequence[FileChange],
    groups: Sequence[GroupView] = (),
    only: str | None = None,
    *,
    reveal: bool = False,
    accepted_by: Mapping[str, list[str]] | None = None,
) -> str:
    """For reading, not for `git apply`. What `groups` explain is shown only there. `only` is a hunk's id."""
    lines = [line for group in groups for line in _group_lines(group)]
    explained = {key for group in groups for key in group.hunks}
    for change in changes:
        hunks = zip(change.hunks, file_view(change, reveal=reveal).hunks, strict=True)
        shown = [(hunk, view) for hunk, view in hunks if only in (None, hunk.id) and hunk.id not in explained]
        if shown:
            lines += [f"--- {change.old_path}", f"+++ {change.path}"]
            for hunk, view in shown:
                lines += _hunk_lines(view, describe_hunk(change, hunk, (accepted_by or {}).get(hunk.id, ())))
    return "\n".join([*lines, ""])


def _group_lines(group: GroupView) -> Iterator[str]:
    yield f"# {group.title}"
    for place in group.shown:
        yield from (f"--- {place.source.path}:{place.source.line}", f"+++ {place.path}:{place.line}")
        for view in place.hunks:
            yield from _hunk_lines(view, view.header)
    if group.kept:
        kept = listed(f"{place.path}:{place.line}" for place in group.kept[:_KEPT])
        yield "# " + _("Still the old form: {places}").format(places=kept + ("…" if len(group.kept) > _KEPT else ""))
    yield ""


def _hunk_lines(view: HunkView, label: str) -> list[str]:
    heading = f"@@ -{view.old_start},{view.old_lines} +{view.new_start},{view.new_lines} @@ {label}"
    return [heading, *(f"-{line}" for line in view.removed), *(f"+{line}" for line in view.added)]


def describe_hidden(count: int) -> str:
    return ngettext(
        "{count} file changed under unsaved edits", "{count} files changed under unsaved edits", count
    ).format(count=count)


def status_line(status: Status) -> str:
    """It holds no text of the repository's, so an editor can show it without escaping."""
    if status.error:
        return _("The review cannot be read")
    parts = []
    if status.mode and status.hunks:
        parts.append(_("{count} unreviewed").format(count=status.hunks))
    elif status.hunks:
        parts.append(_("review off, {count} waiting").format(count=status.hunks))
    if status.mode and status.hidden:
        parts.append(describe_hidden(len(status.hidden)))
    if status.mode and not parts:
        parts.append(_("all reviewed here") if status.elsewhere else _("all reviewed"))
    counts = (
        (ngettext("{count} other worktree waits", "{count} other worktrees wait", status.elsewhere), status.elsewhere),
        (_("{count} queued"), status.queued + status.rejections),
        (_("{count} addressed"), status.addressed),
        (ngettext("{count} open comment", "{count} open comments", status.open), status.open),
        (_("{count} outdated"), status.outdated),
        (_("new findings: {count}"), status.new_findings if status.mode else 0),
        (_("warnings: {count}"), len(status.warnings)),
    )
    parts += [words.format(count=count) for words, count in counts if count]
    if verified := status.verification:
        outcome = _("verified") if verified.passed else _("verification failed")
        parts.append(_("verification stale") if verified.stale else outcome)
    if "verify" in status.running:
        parts.append(_("verifying…"))
    if any(job != "verify" for job in status.running):
        parts.append(_("agent working…"))
    return " · ".join(parts)
