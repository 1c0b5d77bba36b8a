"""Finds a span of the old text in the new text, from the alignment of its lines."""

from typing import NamedTuple

from review_lsp.core.anchors.alignment import Alignment
from review_lsp.core.anchors.twins import twin_shifts
from review_lsp.core.text import Span

_LONGEST_WRAP = 12  # lines


class Found(NamedTuple):
    span: Span
    share: float  # of the old span's text
    exact: bool
    twins: list[Span]  # other places that are just as good


def find(alignment: Alignment, span: Span) -> Found | None:
    """What is left of `span`, from its first surviving line to its last."""
    old, new = alignment.old, alignment.new
    lines = old.filled(span)
    if not lines:
        return _find_blank(alignment, span)
    pairs = _largest_piece(alignment, [(j, i) for i in lines if (j := alignment.to_new(i)) >= 0])
    if not pairs:
        return None
    (start, first), (last_place, last) = pairs[0], pairs[-1]
    whole = Span(start - (first - span.start), start + (span.end - first))
    exact = whole.start >= 0 and whole.end <= len(new) and old.text(span) == new.text(whole)
    exact = exact and (whole.start <= last_place < whole.end) and last_place - start == last - first
    if not exact:
        end = max(last_place + 1, _wrapped_end(alignment, last, _wrapped_start(alignment, last, last_place)))
        start = _wrapped_start(alignment, first, start)
        kept = [i for j, i in pairs]
        start -= _replacements(alignment, first, start, -1, lines.index(min(kept)))
        end += _replacements(alignment, last, end - 1, 1, len(lines) - 1 - lines.index(max(kept)))
        whole = Span(start, end)
    share = _size(alignment, pairs) / sum(len(old.keys[i]) for i in lines)
    twins = [Span(whole.start + shift, whole.end + shift) for shift in twin_shifts(alignment, pairs)]
    return Found(whole, share, exact, [twin for twin in twins if twin.start >= 0 and twin.end <= len(new)])


def former_place(alignment: Alignment, span: Span) -> Span:
    """The line that stands where `span` was: just below the nearest surviving line above it."""
    line = alignment.to_new(span.start)
    if line < 0:
        was, now = alignment.gap(span.start)
        above = (alignment.to_new(i) for i in range(span.start - 1, max(was.start, span.start - 50) - 1, -1))
        line = next((j + 1 for j in above if now.start <= j < now.end), now.start)
    if not alignment.new.key(line) and alignment.new.key(line + 1):
        line += 1
    line = min(line, len(alignment.new) - 1)
    return Span(line, line + 1)


def _size(alignment: Alignment, pairs: list[tuple[int, int]]) -> int:
    return sum(len(alignment.old.keys[i]) for j, i in pairs)


def _largest_piece(alignment: Alignment, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """If other old code now lies between the parts of a span, keep the largest part. New lines do not split it."""
    pieces: list[list[tuple[int, int]]] = []
    for j, i in sorted(pairs):
        between = range(pieces[-1][-1][0] + 1, j) if pieces else ()
        other_lines = sum(bool(alignment.new.keys[n]) and alignment.to_old(n, i) >= 0 for n in between)
        if not pieces or other_lines > 3:
            pieces.append([])
        pieces[-1].append((j, i))
    return max(pieces, key=lambda piece: _size(alignment, piece), default=[])


def _wrapped_start(alignment: Alignment, i: int, j: int) -> int:
    """Where line `i` starts, if it was wrapped and line `j` is only the part that is most like it."""
    text, new = alignment.old.keys[i], alignment.new
    if not text.startswith(new.keys[j][:3]):
        for n in range(j - 1, max(j - _LONGEST_WRAP, -1), -1):
            if not new.keys[n] or alignment.to_old(n, i) >= 0:
                break
            if len(new.keys[n]) > 2 and text.startswith(new.keys[n]):
                return n
    return j


def _wrapped_end(alignment: Alignment, i: int, j: int) -> int:
    """Where line `i` ends, now that it starts at line `j` and may have been wrapped."""
    old, new, vocabulary = alignment.old, alignment.new, alignment.comparison.vocabulary
    end = j + 1
    if old.keys[i] != new.keys[j]:
        statement = new.statement(j)
        missing = vocabulary.line(old, i).without(vocabulary.line(new, j))
        for n in range(j + 1, max(statement.end, min(j + 2, len(new)))):
            if alignment.to_old(n, i) not in (-1, i):
                break
            terms = vocabulary.line(new, n)
            if (n < statement.end and old.statement(i).end == i + 1) or terms.inside(missing) > 0.6:
                end = n + 1
    return end


def _replacements(alignment: Alignment, i: int, j: int, direction: int, lost: int) -> int:
    """How many new lines next to line `j` replace the `lost` lines at that edge of a span."""
    count = 0
    while count < lost and alignment.new.key(n := j + direction * (count + 1)):
        if alignment.to_old(n, alignment.old.step(i, direction)) >= 0:
            break
        count += 1
    return count


def _find_blank(alignment: Alignment, span: Span) -> Found | None:
    """Blank lines cannot be recognised, so they follow the code above or below them."""
    old, new = alignment.old, alignment.new
    for i in (span.start, old.step(span.start, -1), old.step(span.start, 1)):
        j = -1 if i < 0 else len(new) if i == len(old) else alignment.to_new(i)
        if j >= 0 or i < 0:
            moved = Span(span.start + j - i, span.end + j - i)
            if moved.start >= 0 and moved.end <= len(new) and not new.filled(moved):
                return Found(moved, 1, old.text(span) == new.text(moved), [])
    return None
