"""Who accepted a hunk in another clone, as `sync` last heard."""

from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange
from review_lsp.review.state.review import Review
from review_lsp.store import baselines


def accepting_names(review: Review, changes: Sequence[FileChange]) -> dict[str, list[str]]:
    """By the ids of unreviewed hunks. The names are other people's words, so they are not for agents."""
    if not baselines.has_received_verdicts(review.store, review.id):
        return {}
    from review_lsp.review.listing.received_verdicts import match_verdicts  # most listings need not load it

    return {
        hunk: list(dict.fromkeys(" ".join((author.name or author.email or "?").split()) for author in authors))
        for hunk, authors in match_verdicts(review, changes).items()
    }
