"""Opening a review, and choosing its scope."""

import os
from collections.abc import Sequence
from typing import Literal

from review_lsp.core.actors import Actor
from review_lsp.core.changes.scopes import Scope, parse_scope
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git.files import Files
from review_lsp.git.repository import Repository
from review_lsp.review.listing.changes import require_known
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.review import Review
from review_lsp.review.state.scopes import resolve
from review_lsp.store import journal, reviews
from review_lsp.store.database import Store
from review_lsp.store.location import state_folder

Pull = Literal["stay", "enter", "fetch"]


def open_review(folder: str, *, scope: str | None = None, editor: Editor | None = None, pull: Pull = "enter") -> Review:
    """The review of the worktree that holds `folder`. A `scope` overrides the remembered one.

    A pull request's scope leads to its own worktree, as `pull` says. An editor always stays with its open files.
    """
    repository = Repository.find(folder)
    if scope and (chosen := parse_scope(scope)).kind == "folder":
        scope = str(_from_root(repository, chosen, folder))
    review = Review(Files(repository), Store(state_folder(repository.common_dir)), scope, editor)
    if editor is None and pull != "stay" and (review.elsewhere or (pull == "fetch" and review.scope.kind == "pr")):
        review = enter_pull_request(review, review.elsewhere or review.scope, refresh=pull == "fetch")
    if journal.pending(review.store, review.repository.name):
        from review_lsp.review.journal.entries import exclusively

        with exclusively(review):
            pass  # taking the lock settles what a killed process left
    return review


def enter_pull_request(review: Review, scope: Scope, *, refresh: bool) -> Review:
    from review_lsp.review.state.pull_requests import worktree_of

    worktree = worktree_of(review.repository, review.store, scope, refresh=refresh)
    entered = Review(Files(worktree), review.store, None, None)
    if entered.scope.kind != "pr":
        entered = entered.reopened(f"pr:{scope.argument}")
    entered.entered_from = review.entered_from
    if refresh:
        from review_lsp.review.pulls.fetching import fetch

        fetch(entered)
    return entered


def set_scope(review: Review, actor: Actor, scope: str, paths: Sequence[str] = (), folder: str = "") -> Review:
    """Remember a scope and a path filter. A `folder:` scope's path is relative to `folder`.

    For a pull request, the review returned is that of its own worktree, fetched afresh.
    """
    actor.require_person()
    chosen = parse_scope(scope)
    if chosen.kind == "pr":
        entered = enter_pull_request(review, chosen, refresh=True)
        reviews.set_scope(review.store, entered.id, str(entered.scope), _remembered(paths))
        if review.editor is None and entered.id != review.id:
            reviews.set_scope(review.store, review.id, str(chosen), ())
        return entered.reopened()
    if chosen.kind == "folder":
        chosen = _from_root(review.repository, chosen, folder)
    resolve(chosen, review.repository, review.store, review.record, review.head)  # refuse what does not resolve

    require_known(review.reopened(str(chosen)), paths)
    reviews.set_scope(review.store, review.id, str(chosen), _remembered(paths))
    return Review(review.files, review.store, None, review.editor)


def _remembered(paths: Sequence[str]) -> tuple[str, ...]:
    return () if set(paths) == {""} else tuple(paths)


def _from_root(repository: Repository, scope: Scope, folder: str) -> Scope:
    path = repository.relative(scope.argument, folder)
    if not os.path.lexists(repository.absolute(path)):
        raise ReviewError(_("There is no {path}.").format(path=scope.argument), hint=_("Check the path."))
    return Scope("folder", path or ".")
