"""From snapshots to the shapes that a plugin is sent."""

import os

from msgspec.structs import asdict, replace

from review_lsp.core.language import _, ngettext, sentences
from review_lsp.core.remarks.untested import describe_total
from review_lsp.git.trees import WORKTREE
from review_lsp.lsp import messages
from review_lsp.lsp.diagnostics import finding_message, severity_of
from review_lsp.lsp.document_views import DocumentView, Marked
from review_lsp.lsp.moves import move_ends
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.wording import describe_hidden, status_line, thread_label
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.batches.states import is_at_work
from review_lsp.review.inbox import WorktreeSummary, describe_overlap
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.snapshots import ReviewSnapshot
from review_lsp.review.state.review import Review
from review_lsp.review.status import Status
from review_lsp.review.stepping import describe_step
from review_lsp.review.verdicts.accepting import ApprovalPlan
from review_lsp.review.views.hunks import cached_file_views, hunk_views_while_typing, line_numbers
from review_lsp.review.views.remarks import comment_view, finding_view

_OVERLAPS = 3  # among a status's warnings
Lines = tuple[int, int]  # the first and the last, from 1


def status(worktree: Worktree, snapshot: ReviewSnapshot) -> messages.Status:
    review, running = snapshot.review, worktree.jobs.running()
    hidden = tuple(worktree.documents.hidden) if review.sides.new == WORKTREE else ()
    overlaps = [describe_overlap(one) for each in worktree.inbox if each.current for one in each.overlaps[:_OVERLAPS]]
    if "submit" not in running and is_at_work(review.store, review.repository.name):
        running.append("submit")
    return _with_short_text(
        messages.Status(
            **asdict(replace(snapshot.status, warnings=(*snapshot.status.warnings, *overlaps))),
            elsewhere=sum(each.needs_person and not each.current for each in worktree.inbox),
            uri=worktree.uri(""),
            running=running,
            verification=worktree.jobs.verification(),
            mode=snapshot.mode,
            on_disk=review.sides.new == WORKTREE,
            new_findings=sum(finding.id not in worktree.listed_findings for finding in snapshot.findings),
            hidden=hidden,
            summary=describe_hidden(len(hidden)) if hidden and not snapshot.status.hunks else snapshot.summary,
            overview=_overview(snapshot.status),
        )
    )


def worktree_entry(summary: WorktreeSummary) -> messages.WorktreeEntry:
    return messages.WorktreeEntry(**asdict(summary), uri=uri_of(summary.root))


def _overview(status: Status) -> list[str]:
    lines = [describe_step(status.step)] if status.step else []
    if status.hunks:
        lines.append(_("Lines left to review: +{added} -{removed}").format(added=status.added, removed=status.removed))
    return lines + (describe_total(status.coverage) if status.coverage else [])


def failed_status(worktree: Worktree, error: str) -> messages.Status:
    counts = asdict(Status(worktree.root))
    running, verification = worktree.jobs.running(), worktree.jobs.verification()
    return _with_short_text(
        messages.Status(
            **counts, uri=worktree.uri(""), running=running, verification=verification, summary=error, error=error
        )
    )


def _with_short_text(status: messages.Status) -> messages.Status:
    return replace(status, short=status_line(status))


def file_state(worktree: Worktree, view: DocumentView, earlier: messages.FileState | None = None) -> messages.FileState:
    """`earlier` is the document's last state."""
    file, review, change = view.file, view.file.review, view.file.change

    def drawn(thing: Marked) -> Lines:
        top, bottom = view.rows_of(thing)
        return top + 1, bottom + 1

    if earlier and file.provisional:
        views = hunk_views_while_typing(change, earlier.hunks)
    else:
        views = cached_file_views(review, [change])[0].hunks
    hunks, ids = [], {hunk.id for hunk in file.hunks}
    for hunk, masked in zip(file.hunks, views, strict=False):
        first, last = drawn(hunk)
        label, group = file.describe(hunk), file.group_of(hunk)
        masked = replace(masked, accepted_by=file.accepted_by.get(hunk.id, ()))
        hunks.append(
            messages.Hunk(**asdict(masked), line=first, end_line=last, label=label, group=group.id if group else None)
        )
    return messages.FileState(
        uri=view.uri,
        version=view.version,
        root=worktree.root,
        path=file.path,
        old_path=change.old_path if change.old_path != change.path else None,
        status=change.status if change.old or change.new else None,
        scope=str(review.scope),
        mode=file.mode,
        can_reject=review.scope.can_reject,
        on_disk=review.sides.new == WORKTREE,
        shown=file.shown,
        accepted=file.accepted,
        hunks=hunks,
        parts=[
            replace(part, line=first + 1, end_line=last + 1)
            for part in file.parts
            for first, last in [view.rows_of(part)]
        ],
        since_look=file.since_look,
        comments=[comment(worktree, review, thread, drawn(thread) if thread.span else None) for thread in file.threads],
        findings=[finding(worktree, each, drawn(each)) for each in file.findings],
        groups=[replace(group, hunks=[key for key in group.hunks if key in ids]) for group in file.groups if ids],
        moves=list(move_ends(file.groups, file.path, view.uri_of)),
    )


def comment(worktree: Worktree, review: Review, thread: Thread, drawn: Lines | None = None) -> messages.Comment:
    first, last = drawn or (line_numbers(thread.shown_at) if thread.shown_at else (None, None))
    return messages.Comment(
        **asdict(comment_view(review, thread)),
        uri=thread.path and worktree.uri(thread.path),
        exists=exists(review, thread.path or ""),
        shown_line=first,
        shown_end_line=last,
        label=thread_label(thread),
    )


def finding(worktree: Worktree, found: Finding, drawn: Lines | None = None) -> messages.Finding:
    first, last = drawn or line_numbers(found.shown_at)
    return messages.Finding(
        **asdict(finding_view(found)),
        uri=worktree.uri(found.path),
        shown_line=first,
        shown_end_line=last,
        message=finding_message(found),
        level=severity_of(found).value,
    )


def location(worktree: Worktree, review: Review, path: str, line: int) -> messages.Location:
    return messages.Location(worktree.uri(path), path, line, exists(review, path))


def approval(plan: ApprovalPlan) -> messages.Approval:
    seen, unseen = len(plan.seen), len(plan.unseen)
    accepts = ngettext(
        "This accepts the {count} hunk that you have seen.", "This accepts the {count} hunks that you have seen.", seen
    )
    leaves = ngettext(
        "{count} hunk that you have not seen stays.", "{count} hunks that you have not seen stay.", unseen
    )
    everything = ngettext(
        "Approve all, including {count} hunk not seen", "Approve all, including {count} hunks not seen", unseen
    )
    question = accepts.format(count=seen)
    if not unseen:
        return messages.Approval(plan.seen, [], question, _("Approve"), None)
    question = sentences(question, leaves.format(count=unseen))
    return messages.Approval(
        plan.seen, plan.unseen, question, _("Approve what I have seen"), everything.format(count=unseen)
    )


def exists(review: Review, path: str) -> bool:
    return os.path.lexists(review.repository.absolute(path))
