"""The text that an unsaved comment is on, for a draft that may outlast the process that showed that text."""

from review_lsp.review.state.review import Review
from review_lsp.store import texts


def keep_text(review: Review, data: bytes) -> str:
    """Gives the text's name. Nothing refers to it yet, so a purge may remove it."""
    with review.store.transaction():
        return texts.put(review.store, data)


def kept_text(review: Review, name: str) -> bytes | None:
    return texts.get(review.store, name) if texts.has(review.store, name) else None
