"""Where a review stands."""

import os
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.language import _, ngettext
from review_lsp.core.paths import as_typed
from review_lsp.core.remarks.untested import CoverageTotal
from review_lsp.core.settings.config import FROM_REPOSITORY, REPOSITORY_FILE
from review_lsp.git import jj
from review_lsp.review.listing.explaining import explain_empty
from review_lsp.review.listing.shipping import would_ship
from review_lsp.review.listing.wording import describe_left, describe_paths, describe_scope
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.coverage import coverage_total
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.review.stepping import Step, current_step
from review_lsp.store import batches, comments, rejections, reviews


class Status(Struct, frozen=True):
    root: str
    branch: str = ""
    scope: str = ""
    paths: tuple[str, ...] = ()
    base: str = ""
    files: int = 0
    hunks: int = 0
    queued: int = 0
    sent: int = 0
    addressed: int = 0
    outdated: int = 0  # or ambiguous
    rejections: int = 0  # not sent yet
    findings: int = 0
    warnings: tuple[str, ...] = ()
    explanation: tuple[str, ...] = ()  # if nothing is left: what was compared, and other commits to review
    coverage: CoverageTotal | None = None  # if a report was imported
    added: int = 0  # unreviewed lines
    removed: int = 0
    step: Step | None = None  # while stepping through commits
    open: int = 0  # threads between people, which are not in the queue


class ReviewSummary(Struct, frozen=True):
    id: int
    root: str
    branch: str
    scope: str
    open_comments: int
    current: bool
    gone: bool  # its branch or worktree no longer exists


def status(
    review: Review, changes: Sequence[FileChange], threads: Sequence[Thread], findings: Sequence[Finding]
) -> Status:
    counts = Counter(thread.comment.status for thread in threads)
    sizes = [change.size for change in changes]
    return Status(
        root=review.repository.root,
        branch=review.head.review_name,
        scope=str(review.scope),
        paths=as_typed(review.paths),
        base=review.sides.base.commit,
        files=len(changes),
        hunks=sum(len(change.hunks) for change in changes),
        open=counts["open"],
        queued=counts["queued"],
        sent=counts["sent"],
        addressed=counts["addressed"],
        outdated=sum(thread.state in ("ambiguous", "outdated") for thread in threads),
        rejections=rejections.count_queued(review.store, review.id),
        findings=len(findings),
        coverage=coverage_total(review, changes),
        added=sum(added for added, _removed in sizes),
        removed=sum(removed for _added, removed in sizes),
        step=current_step(review),
        warnings=tuple(warnings(review, changes)),
        explanation=() if changes else tuple(explain_empty(review)),
    )


def summarize(status: Status) -> str:
    """The status in one line."""
    counts = (
        (_("{count} queued"), status.queued + status.rejections),
        (_("{count} sent"), status.sent),
        (_("{count} addressed"), status.addressed),
        (_("{count} open"), status.open),
        (_("{count} outdated"), status.outdated),
        (ngettext("{count} finding", "{count} findings", status.findings), status.findings),
    )
    parts = [describe_left(status.hunks, status.files), *(words.format(count=n) for words, n in counts if n)]
    return " · ".join([*parts, describe_scope(status.scope, status.paths)])


def warnings(review: Review, changes: Sequence[FileChange]) -> list[str]:
    shipping = would_ship(review)
    found = [
        message.format(paths=describe_paths(shipping[place]))
        for place, message in (
            (
                "HEAD",
                _("HEAD holds unaccepted text that the working tree no longer has, so it would still ship: {paths}."),
            ),
            (
                "index",
                _(
                    "The index holds unaccepted text that the working tree no longer has, "
                    "so it would still ship: {paths}."
                ),
            ),
        )
        if place in shipping
    ]
    if not review.repository.lists_untracked:
        found.append(_("git is told not to list untracked files here, so a new file is reviewed only after `git add`."))
    if hidden := sorted(review.ignore_rules.hidden(review.paths)):
        message = _(
            "Ignore rules that you have not accepted would hide {paths}. "
            "Accept the .gitignore, or see `review-lsp ignores`."
        )
        found.append(message.format(paths=describe_paths(hidden)))
    if any(change.path == REPOSITORY_FILE for change in changes):
        found.append(_("Changes to {file} take effect once you accept them.").format(file=REPOSITORY_FILE))
    if refused := sorted(review.repository_settings().keys() - FROM_REPOSITORY):
        message = _("{file} may not set {names}, so that is ignored: use your own configuration.")
        found.append(message.format(file=REPOSITORY_FILE, names=", ".join(refused)))
    if batches.still_open(review.store, review.repository.name):
        from review_lsp.review.batches import states, timeline

        found += [timeline.unknown_note(batch) for batch in states.live(review) if batch.state == "unknown"]
    return found


def list_reviews(review: Review) -> list[ReviewSummary]:
    """All of the repository's reviews, also those whose branch is gone."""
    return [
        ReviewSummary(
            record.id,
            record.root,
            record.branch,
            record.scope,
            sum(count for state, count in comments.count(review.store, record.id).items() if state != "resolved"),
            current=record.id == review.id,
            gone=record.id != review.id
            and not (
                (record.branch in {"", *review.head.branches} or record.branch.startswith(jj.REVIEW_PREFIX))
                and os.path.isdir(os.path.join(review.repository.common_dir, record.worktree))
            ),
        )
        for record in reviews.every(review.store)
    ]


def count_queued(review: Review) -> int:
    """The comments and rejections that a submit would send."""
    return comments.count(review.store, review.id).get("queued", 0) + rejections.count_queued(review.store, review.id)


def list_rejections(review: Review) -> list[rejections.Rejection]:
    """Those that are not sent yet."""
    return rejections.queued(review.store, review.id)


def review_mode(review: Review) -> bool:
    """Whether editors show hunks. Comments show either way."""
    chosen = reviews.setting(review.store, "review mode")
    return review.user_config.review_mode if chosen is None else chosen == "on"


def set_review_mode(review: Review, actor: Actor, on: bool) -> None:
    actor.require_person()
    reviews.set_setting(review.store, "review mode", "on" if on else "off")
