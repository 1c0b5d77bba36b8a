"""The two ends of definitions that moved."""

from collections.abc import Callable, Iterator, Sequence

from review_lsp.core.text import spelled_out
from review_lsp.lsp.messages import Move
from review_lsp.review.listing.wording import describe_move
from review_lsp.review.views.groups import GroupView


def move_ends(groups: Sequence[GroupView], path: str, uri_of: Callable[[str], str]) -> Iterator[Move]:
    """Those in the file `path`."""
    for group in groups:
        for place in group.shown:
            if not place.moved or place.moved == place.source.path:  # a whole file that moved has no lines
                continue
            if place.path == path:
                title = spelled_out(describe_move(place.moved, "new", place.source.path, place.source.line))
                other = uri_of(place.source.path), place.source.line
                yield Move(group.id, "new", place.line, place.end_line, title, *other, place.hunks)
            if place.source.path == path:
                title = spelled_out(describe_move(place.moved, "old", place.path, place.line))
                other = uri_of(place.path), place.line
                yield Move(group.id, "old", place.source.line, place.source.end_line, title, *other, place.hunks)
