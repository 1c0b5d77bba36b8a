"""Turn the fate of lines into the placement of spans."""

from collections.abc import Callable, Sequence

from review_lsp.core.anchors.model import Location, Neighbour, Placement
from review_lsp.core.diff import diff
from review_lsp.core.text import Span, count_lines


def place(
    path: str, origin: bytes, spans: Sequence[Span], now: bytes | None, neighbours: Callable[[], Sequence[Neighbour]]
) -> list[Placement]:
    if not now:
        return [Placement("outdated", Location(path, Span(0, 0))) for span in spans]
    edits = diff(origin, now)

    def follow(span: Span) -> Placement:
        shift = 0
        for old, new in edits:
            if old.end <= span.start:
                shift = new.end - old.end
            elif old.start < span.end:
                line = min(new.start, count_lines(now) - 1)
                return Placement("outdated", Location(path, Span(line, line + 1)))
        return Placement("exact", Location(path, Span(span.start + shift, span.end + shift)))

    return [follow(span) for span in spans]
