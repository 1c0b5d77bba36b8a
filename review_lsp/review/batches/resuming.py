"""Catching up with what killed processes left, when a review is opened or refreshed. Listings never do that."""

from contextlib import suppress

from review_lsp.core.errors import ReviewError
from review_lsp.review.state.review import Review
from review_lsp.store import batches


def resume(review: Review) -> Review:
    if batches.still_open(review.store, review.repository.name):
        from review_lsp.review.batches.states import recover  # slow to import

        with suppress(ReviewError):  # a store that cannot be written can still be read
            recover(review)
    return review
