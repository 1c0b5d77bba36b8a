"""From a scope to the two sides that it compares."""

from typing import NamedTuple

from review_lsp.core.changes.scopes import Scope
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git import history
from review_lsp.git.history import Head
from review_lsp.git.repository import Repository
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.state.auto_base import Base, auto_base
from review_lsp.store import pull_requests
from review_lsp.store.database import Store
from review_lsp.store.reviews import ReviewRecord


class Compared(NamedTuple):
    base: Base
    new: str = WORKTREE  # or INDEX, or a commit


def resolve(scope: Scope, repository: Repository, store: Store, record: ReviewRecord, head: Head) -> Compared:
    def commit(revision: str) -> str:
        return history.require_commit(repository, revision or "HEAD")

    def shared(one: str, other: str) -> str:
        if base := history.merge_base(repository, commit(one), [commit(other), *(head.merging if not other else ())]):
            return base
        raise ReviewError(
            _("{one} and {other} have no commit in common.").format(one=one, other=other or "HEAD"),
            hint=_("Compare them directly, with the scope A..B."),
        )

    match scope.kind:
        case "auto":
            return Compared(auto_base(repository, record.pin))
        case "working" | "staged":
            base = Base(head.commit or history.empty_tree(repository))
            return Compared(base, INDEX if scope.kind == "staged" else WORKTREE)
        case "branch":
            return Compared(Base(shared(scope.argument, "")))
        case "commit":
            new = commit(scope.argument)
            return Compared(Base(history.parent_of(repository, new)), new)
        case "range" if "..." in scope.argument:
            old, _dots, new = scope.argument.partition("...")
            return Compared(Base(shared(old, new or "HEAD")), commit(new))
        case "range":
            old, _dots, new = scope.argument.partition("..")
            return Compared(Base(commit(old)), commit(new))
        case "folder":
            return Compared(Base(history.empty_tree(repository)))
        case "pr":
            checkout = pull_requests.in_worktree(store, repository.name)
            assert checkout  # a review has this scope only in the pull request's own worktree
            return Compared(Base(checkout.base))
