"""Landing a reviewed branch on its base. Nothing is pushed."""

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, in_each_language, ngettext, spoken
from review_lsp.core.result import Result
from review_lsp.git import history, worktrees
from review_lsp.git.repository import Repository
from review_lsp.review.batches.states import is_at_work
from review_lsp.review.journal.entries import commit, exclusively
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.shipping import unaccepted
from review_lsp.review.listing.wording import describe_left
from review_lsp.review.state.review import Review
from review_lsp.store import baselines, comments, journal


def require_mergeable(review: Review, actor: Actor, into: str | None = None) -> str:
    """Returns the name of the base."""
    actor.require_person()
    into = into or (review.scope.argument if review.scope.kind == "branch" else review.head.trunk)
    if into not in review.head.branches or into == review.head.branch or not review.head.commit:
        raise ReviewError(
            _("There is no other local branch to merge this one into."),
            hint=_("Run it in the branch's worktree, and name the base with --into."),
        )
    # Whatever the person is looking at, all that would land must have been reviewed.
    whole = review.reopened("auto" if into == review.head.trunk and review.scope.kind != "branch" else f"branch:{into}")
    if remaining := _remaining(whole, review.head.commit, into, worktrees.holding(review.repository, into)):
        raise ReviewError(
            _("It cannot be merged yet: {reasons}.").format(reasons=_("; ").join(remaining)),
            hint=_("`review-lsp status` shows where the review stands."),
        )
    return into


def merge(review: Review, actor: Actor, into: str | None = None) -> Result:
    repository, branch, head = review.repository, review.head.branch, review.head.commit
    with exclusively(review):
        into = require_mergeable(review, actor, into)
        base, checkout = history.require_commit(repository, f"refs/heads/{into}"), worktrees.holding(repository, into)
        landing = history.commits_between(repository, [base], head)
        if not landing:
            return Result(_("{base} already has all of this branch.").format(base=into))
        merged = worktrees.merged_commit(repository, base, head, f"Merge branch '{branch or head[:12]}'")
        worktrees.advance(repository, into, base, merged, checkout)
        summary = in_each_language(
            lambda: _("Merged {branch} into {base}.").format(branch=branch or head[:12], base=into)
        )
        with review.store.transaction():
            entry = commit(review, actor, "merge", summary)
            baselines.approve_commits(review.store, entry, landing)  # so that the base's review does not ask again
            journal.set_state(review.store, entry, "skipped")  # only git can take it back
    return Result(spoken(summary), (_("Nothing was pushed."),))


def _remaining(review: Review, head: str, into: str, checkout: Repository | None) -> list[str]:
    reasons = []
    if changes := list_changes(review):
        reasons.append(describe_left(sum(len(change.hunks) for change in changes), len(changes)))
    elif not worktrees.uncommitted(review.repository) and (hidden := unaccepted(review, head)):
        # `git status` misses it where git was told not to look.
        reasons.append(_("committed text that nobody accepted ({path})").format(path=hidden[0]))
    if count := len(comments.load(review.store, review.id)):
        reasons.append(ngettext("{count} open comment", "{count} open comments", count).format(count=count))
    for worktree, name in ((review.repository, review.head.branch or "HEAD"), (checkout, into)):
        if worktree is None:
            continue
        if paths := worktrees.uncommitted(worktree):
            reasons.append(_("uncommitted work on {branch} ({path})").format(branch=name, path=paths[0]))
        if history.read_head(worktree).busy:
            reasons.append(_("a merge or rebase under way on {branch}").format(branch=name))
        if is_at_work(review.store, worktree.name):
            reasons.append(_("an agent at work on {branch}").format(branch=name))
    return reasons
