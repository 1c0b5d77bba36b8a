"""Keeping the store small."""

import time

from review_lsp.core.actors import Actor
from review_lsp.review.journal.entries import exclusively
from review_lsp.review.state.review import Review
from review_lsp.store import purging

KEEP_DAYS = 90


def purgeable(review: Review, days: int = KEEP_DAYS) -> purging.Purgeable:
    return purging.purgeable(review.store, time.time() - days * 86400)


def purge(review: Review, actor: Actor, days: int = KEEP_DAYS) -> None:
    """Remove resolved comments, and the bytes saved more than `days` ago, from all of the repository's reviews."""
    actor.require_person()
    with exclusively(review):
        purging.purge(review.store, time.time() - days * 86400)
        review.cache.clear()
