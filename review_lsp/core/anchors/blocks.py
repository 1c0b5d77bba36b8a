"""Changed lines that need no scoring, because their whole block is still there."""

from collections import Counter

from review_lsp.core.anchors.lines import Lines
from review_lsp.core.anchors.unchanged import Run, is_reliable
from review_lsp.core.text import Span

_MAX_INSERTED = 3  # lines in a row


def unique_pairs(old: list[bytes], new: list[bytes], olds: list[int], news: list[int]) -> list[tuple[int, int]]:
    """Pairs of lines whose text occurs exactly once in `olds` and once in `news`."""
    old_counts, new_counts = Counter([old[i] for i in olds]), Counter([new[j] for j in news])
    places = {key: j for j in news if (key := new[j]).strip() and old_counts[key] == new_counts[key] == 1}
    return [(i, places[old[i]]) for i in olds if old[i] in places]


def moved_runs(
    old: Lines, new: Lines, unique: list[tuple[int, int]], to_new: list[int], to_old: list[int]
) -> list[Run]:
    """Runs of unpaired lines that start and end with a unique pair."""
    runs: list[Run] = []
    for i, j in unique:
        if runs and j - i == runs[-1].new - runs[-1].old:
            first, start, size = runs[-1]
            between = range(first + size, i)
            if all(to_new[k] == to_old[k + j - i] == -1 and old.keys[k] == new.keys[k + j - i] for k in between):
                runs[-1] = Run(first, start, i + 1 - first)
                continue
        runs.append(Run(i, j, 1))
    return [run for run in runs if run.size > 2 and is_reliable(old.keys[run.old : run.old + run.size])]


def intact_body(old: Lines, new: Lines, opener: int, place: int) -> list[tuple[int, int]]:
    """Pair the lines of the block that starts at `opener`, if the new block at `place` holds them all and few others.

    This keeps a body with its own heading when a copy of the body appears under another heading.
    """
    pairs = []
    i, j = old.step(opener, 1), new.step(place, 1)
    while old.is_within(i, opener):
        for _ in range(_MAX_INSERTED):
            if new.key(j) != old.keys[i]:
                j = new.step(j, 1)
        if new.key(j) != old.keys[i]:
            return []
        pairs.append((i, j))
        i, j = old.step(i, 1), new.step(j, 1)
    body = [old.keys[i] for i, _ in pairs]
    if not is_reliable(body) or (
        new.is_within(j, place) and (new.keys[j] in body or new.is_within(new.step(j, 1), place))
    ):
        return []
    # An inserted line may be a copy of one that was there.
    inserted = Counter(new.keys[n] for n in new.filled(Span(place + 1, j))) - Counter(body)
    return [(i, j) for i, j in pairs if old.keys[i] not in inserted]
