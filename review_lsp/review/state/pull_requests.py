"""Reviewing a pull request in a worktree of its own, so that the person's checkout is never switched."""

import os

from review_lsp.core.changes.scopes import Scope
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.git import github, history, worktrees
from review_lsp.git.files import Files
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.review.state.moving import move_base
from review_lsp.store import pull_requests, reviews
from review_lsp.store.database import Store
from review_lsp.store.pull_requests import Checkout


def worktree_of(repository: Repository, store: Store, scope: Scope, *, refresh: bool) -> Repository:
    """The pull request's worktree. It is made if need be and, with `refresh`, brought up to date."""
    known = pull_requests.in_worktree(store, repository.name)
    if not (known and known.is_named(scope.argument)):
        known = pull_requests.named(store, scope.argument)
    if known and not refresh and os.path.isdir(known.root):
        return Repository.find(known.root)
    pull = github.view(repository, known.url if known else scope.argument)
    with store.lock("pull-requests"):
        fetched_before = history.find_commit(repository, github.head_ref(pull))
        base, head = github.fetch(repository, pull)
        known = pull_requests.named(store, pull.url)
        root = known.root if known else os.path.join(_home(repository), pull.name)
        if not os.path.isdir(root):
            worktrees.add(repository, root, f"pull/{pull.name}", head)
        worktree = Repository.find(root)
        _update(worktree, pull.number, known.head if known else fetched_before, head)
        checkout = Checkout(pull.url, pull.number, worktree.root, base, head, f"{pull.title}\n{pull.body}")
        record = move_base(Files(worktree), store, history.read_head(worktree))
        with store.transaction():
            pull_requests.put(store, checkout, worktree.name, scope.argument)
            reviews.set_scope(store, record.id, f"pr:{pull.number}", record.paths)
    return worktree


def _update(worktree: Repository, number: int, was: str, head: str) -> None:
    here = history.require_commit(worktree, "HEAD")
    shared = history.merge_base(worktree, here, [head])
    if here == head or (shared == head and here != was):  # it may be ahead, by commits not pushed yet
        return
    diverged = ReviewError(
        _("Pull request {number} has new commits, but its worktree has work that they would replace.").format(
            number=number
        ),
        hint=_("In {root}, commit that work and run `git rebase {commit}`.").format(
            root=worktree.root, commit=head[:12]
        ),
    )
    if here not in (was, shared):
        raise diverged
    try:
        worktrees.move_to(worktree, head)
    except GitFailed:
        raise diverged from None


def _home(repository: Repository) -> str:
    """Not under .git, where agents may not write."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "review-lsp", "worktrees", digest(os.fsencode(repository.common_dir))[:12])
