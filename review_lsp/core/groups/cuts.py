"""The edits within one statement: runs of tokens that changed, with a bracket's two ends kept together."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from review_lsp.core.groups.alignment import differing
from review_lsp.core.groups.model import Piece
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

_MOST_CUTS = 2000  # past this, a statement counts as rewritten


class Cut(NamedTuple):
    """The tokens `gone` of the old statement became the tokens `came` of the new one."""

    gone: Span
    came: Span


def find_cuts(a: Statement, b: Statement) -> list[list[Cut]]:
    """The edits, in order of their first cut. One that wraps or unwraps other code has a cut at each end."""
    if a.tokens == b.tokens:
        return []
    old_ends, new_ends = a.brackets(), b.brackets()
    cuts = _slid([Cut(*edit) for edit in differing(a.tokens, b.tokens)], a, b, old_ends, new_ends)
    if len(cuts) > _MOST_CUTS:
        return [[Cut(Span(0, len(a.tokens)), Span(0, len(b.tokens)))]]
    if old_ends or new_ends:
        cuts = _with_whole_brackets(cuts, a, b, old_ends, new_ends)
    old_others, new_others = ({**ends, **{end: start for start, end in ends.items()}} for ends in (old_ends, new_ends))
    return _joined([part for cut in cuts for part in _split(cut, old_others, new_others)], a, old_ends, new_ends)


def _slid(cuts: list[Cut], a: Statement, b: Statement, old_ends: dict[int, int], new_ends: dict[int, int]) -> list[Cut]:
    """Inserted or deleted tokens can often be placed in several ways. Choose one, so that equal edits look equal."""
    slid: list[Cut] = []
    for gone, came in cuts:
        if gone.start == gone.end or came.start == came.end:
            tokens, span, ends = (a.tokens, gone, old_ends) if came.start == came.end else (b.tokens, came, new_ends)
            room = gone.start - (slid[-1].gone.end if slid else 0)
            most = 0
            while most < room and tokens[span.start - most - 1] == tokens[span.end - most - 1]:
                most += 1
            at_opener = (by for by in range(most + 1) if span.end - by - 1 in ends)
            at_comma = (by for by in range(most + 1) if tokens[span.start - by] == ",")
            by = most if slid and most == room else next(at_opener, next(at_comma, most))
            gone, came = Span(gone.start - by, gone.end - by), Span(came.start - by, came.end - by)
        if slid and _is_one_phrase(slid[-1], Cut(gone, came), a):
            last = slid.pop()
            gone, came = Span(last.gone.start, gone.end), Span(last.came.start, came.end)
        slid.append(Cut(gone, came))
    return slid


def _is_one_phrase(first: Cut, second: Cut, old: Statement) -> bool:
    """Nothing parts the two cuts, or only a space in prose."""
    between = old.tokens[first.gone.end : min(second.gone.start, first.gone.end + 2)]
    return between in ([], [" "])


def _with_whole_brackets(
    cuts: list[Cut], a: Statement, b: Statement, old_ends: dict[int, int], new_ends: dict[int, int]
) -> list[Cut]:
    """Two closing brackets are partners exactly if their opening brackets are."""
    old_closers, new_closers = set(old_ends.values()), set(new_ends.values())
    pairs = [(i, j) for i, j in partners(cuts, len(a.tokens)) if i not in old_closers and j not in new_closers]
    kept: list[tuple[int, int]] = []
    for at, (i, j) in enumerate(pairs):
        if i not in old_ends and j not in new_ends:
            kept.append((i, j))
        elif i in old_ends and j in new_ends:
            closers = (old_ends[i], new_ends[j])
            after = next((pair for pair in pairs[at : at + closers[0] - i + 1] if pair[0] > closers[0]), None)
            inside = [pair for pair in pairs[at : at + closers[0] - i + 1] if pair[0] < closers[0]]
            if inside[-1][1] < closers[1] and (after is None or after[1] > closers[1]):
                kept += [(i, j), closers]
    ordered = [(-1, -1), *sorted(kept), (len(a.tokens), len(b.tokens))]
    if any(first[1] >= second[1] for first, second in pairwise(ordered)):
        return [Cut(Span(0, len(a.tokens)), Span(0, len(b.tokens)))]
    between = [Cut(Span(i + 1, k), Span(j + 1, m)) for (i, j), (k, m) in pairwise(ordered)]
    return [cut for cut in between if cut.gone.start < cut.gone.end or cut.came.start < cut.came.end]


def partners(cuts: list[Cut], count: int) -> Iterator[tuple[int, int]]:
    """The positions of the tokens that the ordered `cuts` leave, of `count` old ones."""
    i = j = 0
    for gone, came in cuts:
        yield from zip(range(i, gone.start), range(j, came.start), strict=True)
        i, j = gone.end, came.end
    yield from ((at, at - i + j) for at in range(i, count))


def _split(cut: Cut, old_others: dict[int, int], new_others: dict[int, int]) -> list[Cut]:
    """Where only one side wraps code, each wrapper is apart from what it wraps: `Optional[`, and `List` → `list`."""
    old_points, new_points = _wrappers(cut.gone, old_others), _wrappers(cut.came, new_others)
    if old_points and new_points:
        return [cut]
    if new_points:
        return [Cut(part.came, part.gone) for part in _split(Cut(cut.came, cut.gone), new_others, old_others)]
    edges = sorted({cut.gone.start, *old_points, cut.gone.end})
    if len(edges) < 3:
        return [cut]
    nothing = Span(cut.came.start, cut.came.start)
    return [Cut(Span(start, end), cut.came if end == cut.gone.end else nothing) for start, end in pairwise(edges)]


def _wrappers(span: Span, other_ends: dict[int, int]) -> list[int]:
    """The positions after each bracket that stays open, and before each that was open already."""
    opening = [at + 1 for at in range(*span) if other_ends.get(at, at) >= span.end]
    return opening + [at for at in range(*span) if other_ends.get(at, at) < span.start]


def _joined(cuts: list[Cut], a: Statement, old_ends: dict[int, int], new_ends: dict[int, int]) -> list[list[Cut]]:
    edit_of = list(range(len(cuts)))
    for side, ends in enumerate((old_ends, new_ends)):
        holder = {at: number for number, cut in enumerate(cuts) for at in range(*cut[side])}
        for start, end in sorted(ends.items()):
            if start not in holder or end not in holder or holder[start] == holder[end]:
                continue
            # The commas of a list that is gone, as in `Union[a, b]` → `a | b`, go with its brackets.
            between = range(holder[start] + 1, holder[end])
            commas = [n for n in between if side == 0 and a.tokens[slice(*cuts[n].gone)] == [","]]
            for number in commas:
                edit_of[number] = edit_of[holder[start]]
            first, second = edit_of[holder[start]], edit_of[holder[end]]
            edit_of = [first if edit == second else edit for edit in edit_of]
    edits: dict[int, list[Cut]] = {}
    for edit, cut in zip(edit_of, cuts, strict=True):
        edits.setdefault(edit, []).append(cut)
    return list(edits.values())


def pieces_of(cuts: list[Cut], a: Statement, b: Statement, old: str, new: str) -> dict[Cut, Piece]:
    """The characters of each of the ordered `cuts`. What they leave of the two statements lies in pairs."""
    runs: list[list[Cut]] = []
    for cut in cuts:
        if runs and (runs[-1][-1].gone.end, runs[-1][-1].came.end) == (cut.gone.start, cut.came.start):
            runs[-1].append(cut)
        else:
            runs.append([cut])
    pieces = {}
    for run in runs:
        gone, came = Span(run[0].gone.start, run[-1].gone.end), Span(run[0].came.start, run[-1].came.end)
        whole = _piece(gone, came, a, b, old, new)
        old_start, new_start = whole.old_start, whole.new_start
        for cut, following in pairwise(run):
            old_end = a.starts[following.gone.start] if following.gone.start < gone.end else whole.old_end
            new_end = b.starts[following.came.start] if following.came.start < came.end else whole.new_end
            old_end = old_start if cut.gone.start == cut.gone.end else old_end
            new_end = new_start if cut.came.start == cut.came.end else new_end
            pieces[cut] = Piece(old_start, old_end, new_start, new_end)
            old_start, new_start = old_end, new_end
        pieces[run[-1]] = Piece(old_start, whole.old_end, new_start, whole.new_end)
    return pieces


def _piece(gone: Span, came: Span, a: Statement, b: Statement, old: str, new: str) -> Piece:
    """The tokens, and of the gaps beside them those that changed because of them."""
    if came.start == came.end:
        return _piece(came, gone, b, a, new, old).flipped()
    old_before, old_after = _around(gone, a)
    new_before, new_after = _around(came, b)
    new_start, new_end = b.starts[came.start], b.ends[came.end - 1]
    is_wrapper = any(a.is_bracket(at) for at in range(*gone)) or any(b.is_bracket(at) for at in range(*came))

    def is_owned(before: str, after: str) -> bool:
        return not (before + after).strip(" \t\r\n," if is_wrapper else " ")

    if gone.start == gone.end:
        gap = old[old_before:old_after]
        # They bring one of their two gaps, so that the other has a partner.
        follows = came.end == len(b.tokens) or b.tokens[came.start] in (",", ".") or b.tokens[came.end] in ",:)]}"
        remaining = new[new_end:new_after] if came.start and follows else new[new_before:new_start]
        if gap != remaining and is_owned(gap, remaining):
            return Piece(old_before, old_after, new_before, new_after)
        if came.start and follows:
            return Piece(old_before, old_before, new_before, new_end)
        return Piece(old_after, old_after, new_start, new_after)
    old_start, old_end = a.starts[gone.start], a.ends[gone.end - 1]
    if not re.fullmatch(r"\w+", old[old_start:old_end] + new[new_start:new_end]):
        before, after = old[old_before:old_start], new[new_before:new_start]
        if before != after and is_owned(before, after):
            old_start, new_start = old_before, new_before
        before, after = old[old_end:old_after], new[new_end:new_after]
        if before != after and is_owned(before, after):
            old_end, new_end = old_after, new_after
    return Piece(old_start, old_end, new_start, new_end)


def _around(span: Span, statement: Statement) -> tuple[int, int]:
    """The end of the token before, and the start of the one after."""
    before = statement.ends[span.start - 1] if span.start else statement.start
    return before, statement.starts[span.end] if span.end < len(statement.tokens) else statement.end
