"""Stopping a push that holds unreviewed text."""

from collections.abc import Sequence

from review_lsp.core.changes.merge import strays
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git import history, trees, worktrees
from review_lsp.review.listing.shipping import unaccepted
from review_lsp.review.listing.wording import describe_paths
from review_lsp.review.opening import open_review
from review_lsp.review.state.auto_base import Base
from review_lsp.review.state.baselines import Baselines
from review_lsp.review.state.review import Review
from review_lsp.review.state.scopes import Compared
from review_lsp.review.state.sides import Sides
from review_lsp.store import baselines, reviews


def require_reviewed(review: Review, pushed: Sequence[tuple[str, str]]) -> None:
    """`pushed` has each local ref that git is about to push, and what it points at."""
    found = []
    for ref, target in pushed:
        if (commit := history.find_commit(review.repository, target)) and not ref.startswith("refs/review-lsp/"):
            branch = review.head.branch if ref == "HEAD" else ref.removeprefix("refs/heads/")
            if paths := _unreviewed(review, branch, commit):
                found.append(f"{branch or ref}: {describe_paths(paths, most=20)}")
    if found:
        raise ReviewError(
            _("This push holds text that nobody accepted ({where}).").format(where=_("; ").join(found)),
            hint=_("Review it first: `review-lsp diff`."),
        )


def _unreviewed(review: Review, branch: str, commit: str) -> list[str]:
    repository, store = review.repository, review.store
    new = history.unpushed(repository, commit)
    waiting = new.keys() - baselines.approved_commits(store, new)
    touched = {path for changes in trees.commit_changes(repository, list(waiting)).values() for path in changes}
    if not touched:
        return []
    if checkout := worktrees.holding(repository, branch):
        return sorted(touched.intersection(unaccepted(open_review(checkout.root, scope="auto", pull="stay"), commit)))

    # A tag, or a branch that is not checked out: compare it with what lies before its new commits.
    before = [parent for name in waiting for parent in new[name] if parent not in waiting]
    base = history.merge_base(repository, commit, before) if before else history.empty_tree(repository)
    known = [record.id for record in reviews.every(store) if record.branch == branch]
    sides = Sides(repository, Compared(Base(base), commit), review.files, None)
    pairs = Baselines(store, max(known, default=review.id), "auto", sides).pairs(touched)
    return sorted(path for path, (old, baseline, now) in pairs.items() if strays(now, old, baseline))
