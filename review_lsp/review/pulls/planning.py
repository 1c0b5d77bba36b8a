"""Deciding what to publish, and where on the pull request each comment goes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.anchors import place
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.pulls.marks import mark_of, split_marks
from review_lsp.core.pulls.patches import takes_comment
from review_lsp.core.pulls.plans import BODY_LIMIT, Answer, NewThread, Plan, Resolution, Verdict
from review_lsp.core.remarks.comments import PERSON, Anchor, Comment, Reply
from review_lsp.core.secrets import mask
from review_lsp.core.text import Span
from review_lsp.git import github, history
from review_lsp.git.github import ChangedFile
from review_lsp.git.github_reviews import Thread
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.masking import local_values
from review_lsp.review.listing.wording import describe_left
from review_lsp.review.pulls.amending import amendments, too_long
from review_lsp.review.pulls.fetching import Fetched, fetch
from review_lsp.review.pulls.wording import comment_message, reply_message
from review_lsp.review.remarks.comments import find_comment, place_comments, require_text
from review_lsp.review.state.review import Review
from review_lsp.store import batches, comments, published, texts


class Choice(NamedTuple):
    verdict: Verdict = "comment"
    summary: str = ""
    keys: Sequence[str] = ()  # none: all that the person wrote for the pull request


class Planned(NamedTuple):
    plan: Plan
    fetched: Fetched
    notes: list[str]  # what is left out, and what else the person should know


def plan_publishing(review: Review, choice: Choice) -> Planned:
    """It fetches first, so nothing that GitHub already has is planned again."""
    named = {key if published.is_deleted(review.store, key) else find_comment(review, key).id for key in choice.keys}
    planner = _Planner(review, fetch(review), choice)
    for comment in comments.load(review.store, review.id, resolved=True):
        if comment.id in named or not named:
            planner.add(comment, is_named=bool(named))
    planner.plan.amendments += amendments(review, planner.fetched, named, planner.leave_out)
    return Planned(planner.plan, planner.fetched, planner.notes())


class _Planner:
    def __init__(self, review: Review, fetched: Fetched, choice: Choice) -> None:
        self._review, self.fetched, self._pull = review, fetched, fetched.pull
        self._published = published.uids_on(review.store, self._pull.url)
        self._warnings: list[str] = []
        self._left_out: dict[str, dict[str, None]] = {}  # the comments, by reason
        self._check_verdict(choice.verdict)
        self.plan = self._empty_plan(choice)

    def notes(self) -> list[str]:
        left_out = _("Left out, {reason}: {ids}.")
        return self._warnings + [left_out.format(reason=why, ids=", ".join(ids)) for why, ids in self._left_out.items()]

    def add(self, comment: Comment, *, is_named: bool) -> None:
        uid = published.uid_of(self._review.store, comment.id)
        if thread := self.fetched.threads.get(comment.id):
            self._answer(comment, thread)
        elif uid in self._published or uid.startswith("github:"):
            if self._unsent_replies(comment):
                self.leave_out(comment.id, _("because the pull request has no thread to reply in"))
        elif is_named or self._is_for_pull_request(comment):
            self._add_new(comment)

    def _check_verdict(self, verdict: Verdict) -> None:
        review, pull = self._review, self._pull
        if verdict != "comment" and pull.viewer_did_author:
            raise ReviewError(
                _("GitHub takes no verdict on your own pull request."), hint=_("Publish with the verdict `comment`.")
            )
        here = review.head.commit
        if not here or history.merge_base(review.repository, here, [pull.head_ref_oid]) != pull.head_ref_oid:
            moved = _("The pull request has commits that are not in this worktree.")
            if verdict == "approve":
                raise ReviewError(moved, hint=_("Get them with `review-lsp scope pr:NUMBER`, and review them first."))
            self._warnings.append(moved)
        elif verdict == "approve" and (changes := list_changes(review)):
            self._warnings.append(describe_left(sum(len(change.hunks) for change in changes), len(changes)))
        if pull.state != "OPEN":
            self._warnings.append(_("The pull request is closed."))

    def _empty_plan(self, choice: Choice) -> Plan:
        pull = self._pull
        summary = mask(require_text(choice.summary), local_values(self._review)) if choice.summary.strip() else ""
        mark = mark_of([pull.head_ref_oid, choice.verdict, summary])
        plan = Plan(pull.url, pull.head_ref_oid, choice.verdict, summary, mark)
        if len(plan.body) > BODY_LIMIT:
            raise BadInput(
                _("The text is longer than {limit} characters.").format(limit=BODY_LIMIT),
                hint=_("Shorten or split it."),
            )
        submitted = [each for each in self.fetched.own_reviews if each.state != "PENDING"]
        if submitted and submitted[-1].state != "DISMISSED" and mark in split_marks(submitted[-1].body)[1]:
            if plan.has_review:
                self._warnings.append(_("GitHub already has this verdict and summary."))
            return structs.replace(plan, verdict="comment", summary="")
        return plan

    def _is_for_pull_request(self, comment: Comment) -> bool:
        if comment.foreign or comment.status == "resolved":
            return False
        if comment.author != PERSON:
            self.leave_out(comment.id, _("unless named, because you did not write them"))
        elif self._pull.viewer_did_author or comment.status in ("sent", "addressed"):
            self.leave_out(comment.id, _("unless named, because they are for your agent"))
        else:
            return True
        return False

    def _answer(self, comment: Comment, thread: Thread) -> None:
        """A thread is not resolved while a reply to it has to stay here."""
        for uid, reply in self._unsent_replies(comment).items():
            if not thread.viewer_can_reply:
                self.leave_out(comment.id, _("because GitHub does not let you reply"))
                return
            if not self._fits(comment, (message := reply_message(self._review, comment, uid, reply)).body):
                return
            self.plan.answers.append(Answer(message, thread.id, thread.path))
        if (resolved := comment.status == "resolved") != thread.is_resolved:
            if thread.viewer_can_resolve if resolved else thread.viewer_can_unresolve:
                self.plan.resolutions.append(Resolution(comment.id, thread.id, thread.path, resolved))
            else:
                self.leave_out(comment.id, _("because GitHub does not let you resolve or reopen them"))

    def _unsent_replies(self, comment: Comment) -> dict[str, Reply]:
        """The person's, by uid. One that went to an agent in a batch was meant for the agent."""
        if not any(reply.author == PERSON for reply in comment.replies):
            return {}
        store = self._review.store
        written = published.persons_replies(store, comment.id)
        unsent = {uid: reply for uid, reply in written.items() if uid not in self._published}
        handed_over = max((each.created for each in batches.with_comment(store, comment.id) if each.commit), default=0)
        replies = {uid: reply for uid, reply in unsent.items() if reply.created > handed_over}
        if len(replies) < len(unsent):
            self.leave_out(comment.id, _("your replies that went to an agent"))
        return replies

    def _add_new(self, comment: Comment) -> None:
        """On its lines if GitHub's diff shows them; otherwise on its file, or else in the review's own text."""
        anchor = comment.anchor
        file = self._file_of(comment, anchor) if anchor else None
        span = self._lines_in(file, anchor) if file and anchor else None
        quoted = bool(anchor and not span and (anchor.span or not file))
        message = comment_message(self._review, comment, self._unsent_replies(comment), quoted=quoted)
        if file and anchor:
            if self._fits(comment, message.body):
                self.plan.threads.append(NewThread(message, file.filename, anchor.side, span))
        elif self._fits(comment, structs.replace(self.plan, in_summary=[*self.plan.in_summary, message]).body):
            self.plan.in_summary.append(message)

    @cached_property
    def _files(self) -> dict[str, ChangedFile]:
        files = github.changed_files(self._review.repository, self._pull)
        return {file.previous_filename: file for file in files} | {file.filename: file for file in files}

    @cached_property
    def _base(self) -> str:
        return github.base_of(self._review.repository, self._pull, self._pull.head_ref_oid)

    def _file_of(self, comment: Comment, anchor: Anchor) -> ChangedFile | None:
        (today,) = place_comments(self._review, [comment])
        return next((self._files[path] for path in (today.path, *anchor.names) if path and path in self._files), None)

    def _lines_in(self, file: ChangedFile, anchor: Anchor) -> Span | None:
        """Only if the pull request has exactly the lines that the person saw."""
        if anchor.span is None:
            return None
        commit, path = self._pull.head_ref_oid, file.filename
        if anchor.side == "old":
            commit, path = self._base, file.previous_filename or path
        theirs = text_of(self._review.sides.versions(commit, [path])[path])
        (found,) = place(path, texts.recent(self._review.store, anchor.origin), [anchor.span], theirs, list)
        span = found.location.span
        return span if found.state == "exact" and takes_comment(file.patch, anchor.side, span) else None

    def _fits(self, comment: Comment, body: str) -> bool:
        if len(body) > BODY_LIMIT:
            self.leave_out(comment.id, too_long())
        return len(body) <= BODY_LIMIT

    def leave_out(self, key: str, reason: str) -> None:
        self._left_out.setdefault(reason, {})[key] = None
