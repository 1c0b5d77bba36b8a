"""What the person has seen."""

from collections.abc import Sequence

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.shown import Shown
from review_lsp.review.state.review import Review
from review_lsp.store import reviews


def last_shown(review: Review, actor: Actor) -> Shown:
    """For a front end that does not stay running. If it has listed only other scopes, the latest of those counts."""
    listings = reviews.shown_scopes(review.store, review.id, actor.front_end)
    scope = listings[-1] if listings and str(review.scope) not in listings else str(review.scope)
    return reviews.load_shown(review.store, review.id, actor.front_end, scope)


def remember_shown(
    review: Review, actor: Actor, changes: Sequence[FileChange], paths: Sequence[str], *, names_only: bool = False
) -> None:
    if actor.is_agent:
        return
    key = review.store, review.id, actor.front_end, str(review.scope)
    shown = reviews.load_shown(*key) if paths or names_only or review.paths else Shown()
    if names_only and shown.covered and not shown.names_only:
        return  # seeing a file's name is not seeing what has changed in it since
    shown.see_listing(changes, review.narrowed(paths))
    shown.names_only = names_only
    reviews.save_shown(*key, shown)
