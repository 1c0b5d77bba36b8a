"""Finds twins: copies of the matched code that fit the anchor equally well."""

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.text import Span

_MAX_TWINS = 8
_LONGEST_COMPARISON = 600  # lines


def twin_shifts(alignment: Alignment, pairs: list[tuple[int, int]]) -> list[int]:
    """The distance in lines to each twin. Each of `pairs` is a new line and the old line that it came from."""
    j, i = max(pairs, key=lambda pair: len(alignment.old.keys[pair[1]]))
    if alignment.is_settled(i):
        return []
    twins = sorted((n for n in alignment.copies(j) if alignment.to_old(n, i) < 0), key=lambda n: abs(n - j))
    keys = alignment.new.key
    return [
        twin - j
        for twin in twins[:_MAX_TWINS]
        if all(keys(n) == keys(n + twin - j) for n, k in pairs) and _is_as_good(alignment, i, j, twin)
    ]


def _is_as_good(alignment: Alignment, i: int, j: int, twin: int) -> bool:
    """Whether `twin` fits as well as line `j`. It does not if the old text matches `j` where the two copies differ."""
    old, new = alignment.old, alignment.new
    # Blocks come first: a line goes with its heading, a brace with its opener, and a heading with its body.
    block, was = new.parent(j), old.parent(i)
    if (
        was >= 0
        and block != new.parent(twin)
        and alignment.to_new(was) == block
        and new.key(block) != new.key(new.parent(twin))
    ):
        return False
    if old.is_closer(i) and was >= 0 and alignment.to_new(was) == block:
        return bool(twin_shifts(alignment, [(block, was)]))
    child = old.step(i, 1)
    if old.is_within(child, i) and old.keys[child] == new.key(new.step(j, 1)) != new.key(new.step(twin, 1)):
        return False
    edges, favours_j = [], False
    for direction in (-1, 1):
        was, here, there = i, j, twin
        for _ in range(_LONGEST_COMPARISON):
            if not new.key(here) or new.key(here) != new.key(there):
                break
            was, here, there = old.step(was, direction), new.step(here, direction), new.step(there, direction)
        edges.append(here)
        if not new.key(here):
            if not old.key(was):
                favours_j = True
        else:
            near = (n for n in range(here, here + 3 * direction, direction) if new.key(n))
            if any((k := alignment.to_old(n, i)) >= 0 and abs(k - was) <= 4 for n in near):
                favours_j = True
    back_to_back = len(new.filled(Span(edges[0] + 1, edges[1]))) >= len(new.filled(Span(min(j, twin), max(j, twin))))
    place = alignment.gap(i).new
    return back_to_back or not (favours_j or place.start <= j < place.end)
