"""Places anchors. Their code is looked for in its own file first, and then in other files."""

from collections.abc import Callable, Sequence
from functools import cached_property

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.anchors.lines import plain
from review_lsp.core.anchors.model import Location, Neighbour, Placement
from review_lsp.core.anchors.moves import MoveFinder
from review_lsp.core.anchors.spans import Found, find, former_place
from review_lsp.core.anchors.unchanged import common_ends
from review_lsp.core.text import Span

# Shares of a span's text.
_ENOUGH_IN_FILE = 0.5  # if this much is still in its own file, other files are not searched
_MIN_LEFT = 0.15  # if less than this is left anywhere, the anchor is outdated


def place(
    path: str, origin: bytes, spans: Sequence[Span], now: bytes | None, neighbours: Callable[[], Sequence[Neighbour]]
) -> list[Placement]:
    """Where each of `spans` of `origin` is, now that `path` holds `now` (None if the file is gone).

    `neighbours` is called only if some code is not in its own file. No span's placement depends on the other spans.
    """
    gone = now is None
    origin, now = plain(origin), plain(now or b"")
    if origin == now and not gone:
        return [Placement("exact", Location(path, span)) for span in spans]
    ends = common_ends(origin, now)
    search = _Search(path, origin, now, neighbours)
    return [
        Placement("exact", Location(path, moved)) if now and (moved := ends.follow(span)) else search.place(span)
        for span in spans
    ]


class _Search:
    def __init__(self, path: str, origin: bytes, now: bytes, neighbours: Callable[[], Sequence[Neighbour]]) -> None:
        self._path, self._origin, self._now, self._neighbours = path, origin, now, neighbours

    @cached_property
    def _home(self) -> Alignment:
        return Alignment(self._origin, self._now)

    @cached_property
    def _move_finder(self) -> MoveFinder:
        return MoveFinder(self._path, self._home, self._neighbours())

    def place(self, span: Span) -> Placement:
        size = len(self._home.old)
        if not size:
            return Placement("outdated", Location(self._path, Span(0, min(len(self._home.new), 1))))
        start = min(span.start, size - 1)
        lines = Span(start, max(min(span.end, size), start + 1))
        placement = self._place_lines(lines)
        if lines != span and placement.state == "exact":  # an empty span goes with the line next to it
            path, (first, end) = placement.location
            point = first if span.start < size else end
            return (
                Placement("exact", Location(path, Span(point, point)))
                if span.start == span.end
                else Placement("edited", placement.location)
            )
        return placement

    def _place_lines(self, span: Span) -> Placement:
        found = find(self._home, span)
        places: list[tuple[str, Found]] = [(self._path, found)] if found else []
        if not found or found.share < _ENOUGH_IN_FILE:
            moves = self._move_finder.find(span)
            places = [(m.path, m.found) for m in moves if not found or m.found.share > found.share] or places
        places = [(path, found) for path, found in places if found.share >= _MIN_LEFT]
        candidates = sorted(Location(path, span) for path, found in places for span in (found.span, *found.twins))
        if len(candidates) == 1:
            return Placement("exact" if places[0][1].exact else "edited", candidates[0])
        former = Location(self._path, former_place(self._home, span) if self._now else Span(0, 0))
        if not candidates:
            return Placement("outdated", former)
        at_home = [c for c in candidates if c.path == self._path and c.span.touches(former.span)]
        return Placement("ambiguous", at_home[0] if at_home else former, tuple(candidates))
