"""Reviewing a pull request in a worktree of its own, so that the person's checkout is never switched."""

import os

from review_lsp.core.changes.scopes import Scope
from review_lsp.core.language import _
from review_lsp.git import github, history, worktrees
from review_lsp.git.files import Files
from review_lsp.git.repository import Repository
from review_lsp.review.state.moving import move_base
from review_lsp.review.state.other_branches import root_for, update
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
        root = known.root if known else root_for(repository, pull.name)
        if not os.path.isdir(root):
            worktrees.add(repository, root, f"pull/{pull.name}", head)
        worktree = Repository.find(root)
        behind = _("Pull request {number} has new commits, but its worktree has work that they would replace.")
        update(worktree, known.head if known else fetched_before, head, behind.format(number=pull.number))
        branch = "" if pull.is_cross_repository else pull.head_ref_name
        checkout = Checkout(pull.url, pull.number, worktree.root, base, head, f"{pull.title}\n{pull.body}", branch)
        record = move_base(Files(worktree), store, history.read_head(worktree))
        with store.transaction():
            pull_requests.put(store, checkout, worktree.name, scope.argument)
            reviews.set_scope(store, record.id, f"pr:{pull.number}", record.paths)
    return worktree
