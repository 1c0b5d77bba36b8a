"""Finding the lines and the words that two short texts have in common.

rapidfuzz is imported on use: that takes 15 ms, and most small edits do not need it.
"""

from collections.abc import Hashable, Iterator, Sequence

MAX_COMPARISONS = 25_000_000  # the items of one side times those of the other; past it, only the ends are matched

_LOOK_AHEAD = 20  # how many new lines are searched for the counterpart of an old line
_SIMILAR = 0.5


def common_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many items are equal at the start, and how many of the rest at the end."""
    shorter = min(len(old), len(new))
    head = tail = 0
    while head < shorter and old[head] == new[head]:
        head += 1
    while head + tail < shorter and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return head, tail


def common_items(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """A longest common subsequence, in order: for each index of `old` that is in it, the index of `new`."""
    head, tail = common_ends(old, new)
    common = {index: index for index in range(head)}
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old_middle) * len(new_middle) <= MAX_COMPARISONS and not set(old_middle).isdisjoint(new_middle):
        from rapidfuzz.distance import Indel

        for old_start, new_start, size in Indel.editops(old_middle, new_middle).as_matching_blocks():
            for offset in range(head, head + size):
                common[old_start + offset] = new_start + offset
    for offset in range(tail, 0, -1):
        common[len(old) - offset] = len(new) - offset
    return common


def common_words(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Like `common_items`, in no order. White space matches only beside a match, so it never displaces a word."""
    old_indexes = [index for index, word in enumerate(old) if not word.isspace()]
    new_indexes = [index for index, word in enumerate(new) if not word.isspace()]
    visible = common_items([old[index] for index in old_indexes], [new[index] for index in new_indexes])
    common = {old_indexes[i]: new_indexes[j] for i, j in visible.items()}
    taken = set(common.values())
    for step in (1, -1):
        for i, j in [(-1, -1), (len(old), len(new)), *common.items()]:
            i, j = i + step, j + step
            while 0 <= i < len(old) and 0 <= j < len(new) and i not in common and j not in taken:
                if old[i] != new[j] or not old[i].isspace():
                    break
                common[i] = j
                taken.add(j)
                i, j = i + step, j + step
    return common


def similar_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pair each old line with the most similar of the next few new lines, if one is similar enough."""
    from rapidfuzz.distance import Indel

    start = 0
    for index, line in enumerate(old):
        scores = [Indel.normalized_similarity(line[:500], other[:500]) for other in new[start : start + _LOOK_AHEAD]]
        if scores and max(scores) >= _SIMILAR:
            start += scores.index(max(scores)) + 1
            yield index, start - 1
