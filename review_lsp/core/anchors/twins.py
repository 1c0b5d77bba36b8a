"""Whether a copy of the code that was found has just as good a claim to be it."""

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.text import Span

_MOST_TWINS = 8
_LONGEST_COMPARISON = 600  # lines


def twin_shifts(alignment: Alignment, pairs: list[tuple[int, int]]) -> list[int]:
    """How far away each such copy is. `pairs` are new lines, each with the old line that it came from."""
    j, i = max(pairs, key=lambda pair: len(alignment.old.keys[pair[1]]))
    if alignment.is_settled(i):
        return []
    twins = sorted((n for n in alignment.copies(j) if alignment.source(n, i) < 0), key=lambda n: abs(n - j))
    keys = alignment.new.key
    return [
        twin - j
        for twin in twins[:_MOST_TWINS]
        if all(keys(n) == keys(n + twin - j) for n, k in pairs) and _is_as_good(alignment, i, j, twin)
    ]


def _is_as_good(alignment: Alignment, i: int, j: int, twin: int) -> bool:
    """Walk outwards to where the two copies differ, and see whether the old text sides with line `j` there."""
    old, new = alignment.old, alignment.new
    # Blocks come first: a line goes with its heading, a brace with its opener, and a heading with its body.
    block, was = new.parent(j), old.parent(i)
    if (
        was >= 0
        and block != new.parent(twin)
        and alignment.image(was) == block
        and new.key(block) != new.key(new.parent(twin))
    ):
        return False
    if old.is_closer(i) and was >= 0 and alignment.image(was) == block:
        return bool(twin_shifts(alignment, [(block, was)]))
    child = old.step(i, 1)
    if old.is_within(child, i) and old.keys[child] == new.key(new.step(j, 1)) != new.key(new.step(twin, 1)):
        return False
    edges, sides = [], 0
    for direction in (-1, 1):
        was, here, there = i, j, twin
        for _ in range(_LONGEST_COMPARISON):
            if not new.key(here) or new.key(here) != new.key(there):
                break
            was, here, there = old.step(was, direction), new.step(here, direction), new.step(there, direction)
        edges.append(here)
        if not new.key(here):
            sides += not old.key(was)
        else:
            near = (n for n in range(here, here + 3 * direction, direction) if new.key(n))
            sides += any((k := alignment.source(n, i)) >= 0 and abs(k - was) <= 4 for n in near)
    back_to_back = len(new.filled(Span(edges[0] + 1, edges[1]))) >= len(new.filled(Span(min(j, twin), max(j, twin))))
    place = alignment.gap(i).new
    return back_to_back or not (sides or place.start <= j < place.end)
