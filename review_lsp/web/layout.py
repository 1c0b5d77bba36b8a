"""A file's change as the rows that the page draws."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from markupsafe import Markup
from rapidfuzz import fuzz, process

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.secrets import MASK, masked_lines, plain_lines
from review_lsp.core.text import BOM, Span, count_lines, split_lines
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.web.colours import Colours, Stretch, changed_words, colour, paint

CONTEXT = 3
_LOOK_AHEAD = 20  # added lines in which a removed one's counterpart is sought
_ALIKE = 50  # per cent

Remark = Thread | Finding


class Line(NamedTuple):
    kind: Literal["same", "removed", "added"]
    old: int | None  # from 1; None where the line has no place in the file's text on that side
    new: int | None
    html: Markup
    traits: Set[str] = frozenset()  # what cannot be seen, and its counterpart lacks


class Row(NamedTuple):
    lines: tuple[Line | None, ...]  # one, or two side by side
    remarks: Sequence[Remark]


class Block(NamedTuple):
    """A hunk, unchanged lines, or a gap where those are left out."""

    span: Span  # in the current text
    rows: Sequence[Row] = ()
    hunk: Hunk | None = None


class Source:
    """One side's text, and its `lines` as they are shown."""

    def __init__(self, path: str, data: bytes, lines: list[str], *, numbered: bool = True) -> None:
        self._path = path
        self._numbered = numbered
        self.raw = split_lines(data)
        self.lines = lines

    @cached_property
    def _colours(self) -> list[Colours]:
        return colour(self._path, "\n".join(self.lines))

    def data(self, span: Span) -> bytes:
        return b"".join(self.raw[slice(*span)])

    def number(self, index: int) -> int | None:
        return index + 1 if self._numbered else None

    def html(self, index: int, marks: Sequence[Stretch] = ()) -> Markup:
        return paint(self.lines[index], self._colours[index] if index < len(self._colours) else (), marks)

    def traits(self, index: int) -> set[str]:
        line = self.raw[index]
        ending = "CRLF" if line.endswith(b"\r\n") else "LF" if line.endswith(b"\n") else _("no line end")
        return {ending, "BOM"} if line.startswith(BOM) else {ending}


class Layout:
    def __init__(
        self,
        change: FileChange,
        remarks: Sequence[Remark] = (),
        *,
        split: bool = False,
        opened: Sequence[Span] = (),
        folded: bool = False,
        reveal: bool = False,
    ) -> None:
        """`opened` are unchanged lines to show too. A `folded` file shows its hunks without their lines."""
        self._change = change
        self._texts = (b"", b"") if folded else (text_of(change.old), text_of(change.new))
        self._reveal = reveal
        old, new = (plain_lines(text) if reveal else masked_lines(text, change.names) for text in self._texts)
        self._old, self._new = Source(change.old_path, self._texts[0], old), Source(change.path, self._texts[1], new)
        self.has_masks = not reveal and MASK.decode() in "\n".join(old + new)
        self.split = split and all(self._texts)
        self._under: dict[tuple[Side, int | None], list[Remark]] = defaultdict(list)
        self._wanted = {
            line for span in opened for line in range(max(span.start, 0), min(span.end, len(self._new.lines)))
        }
        # Beside accepted hunks the old side is the base, while a remark's old lines are the baseline's.
        is_baseline = not any(hunk.accepted for hunk in change.hunks)
        for remark in remarks:
            if remark.span is None or remark.shown_at is None:
                self._under["new", None].append(remark)
                continue
            side, span = (remark.side, remark.span) if is_baseline else ("new", remark.shown_at)
            self._under[side, max(span.end, 1)].append(remark)
            self._want(Span(max(remark.shown_at.start, remark.shown_at.end - _LOOK_AHEAD), remark.shown_at.end))
        self.blocks = [Block(hunk.new, (), hunk) for hunk in change.hunks] if folded else list(self._blocks())
        self.loose = [remark for left in self._under.values() for remark in left]  # those that have no row

    def _want(self, span: Span) -> None:
        self._wanted.update(range(span.start - CONTEXT, span.end + CONTEXT))

    def _blocks(self) -> Iterator[Block]:
        edits = diff(*self._texts, join=1)
        own: dict[Edit, Hunk] = {}
        inside: list[Hunk] = []  # unreviewed hunks that lie in accepted ones, or undo them
        known = set(edits)
        for hunk in self._change.hunks:
            edit = Edit(hunk.old, hunk.new)
            if hunk.kind == "generated":
                yield Block(hunk.new, (), hunk)
            elif hunk.kind != "text":
                yield self._apart(hunk)
            elif edit in known and self._old.data(hunk.old) == hunk.removed:
                own[edit] = hunk
            else:
                inside.append(hunk)
        for edit in edits:
            self._want(edit.new)
        done = shift = 0
        for edit in edits:
            yield from self._unchanged(Span(done, edit.new.start), shift)
            yield Block(edit.new, list(self._changed(self._old, self._new, edit)), own.get(edit))
            done, shift = edit.new.end, edit.old.end - edit.new.end
            while inside and inside[0].new.start <= done:
                yield self._apart(inside.pop(0))
        yield from self._unchanged(Span(done, len(self._new.lines)), shift)
        yield from map(self._apart, inside)

    def _apart(self, hunk: Hunk) -> Block:
        """A hunk by itself, out of the file's run of lines."""
        removed, added = hunk_lines(self._change, hunk, reveal=self._reveal)
        old = Source(self._change.path, hunk.removed, removed, numbered=False)
        if hunk.kind == "text":
            new, span = self._new, hunk.new
        else:  # such as a link's target
            new, span = Source("", hunk.added, added, numbered=False), Span(0, count_lines(hunk.added))
            if self._texts[0] == hunk.removed and hunk.removed:
                old = Source("", b"", [])  # a file became something else: its lines follow
            if self._texts[1] == hunk.added:
                span = Span(0, 0)
        return Block(hunk.new, list(self._changed(old, new, Edit(Span(0, len(old.lines)), span))), hunk)

    def _unchanged(self, span: Span, shift: int) -> Iterator[Block]:
        for wanted, run in groupby(range(*span), self._wanted.__contains__):
            lines = list(run)
            shown = wanted or len(lines) <= CONTEXT  # a gap's own row would save nothing
            rows = [self._same(self._old, self._new, line + shift, line) for line in lines] if shown else []
            yield Block(Span(lines[0], lines[-1] + 1), rows)

    def _same(self, old: Source, new: Source, was: int, now: int) -> Row:
        line = Line("same", old.number(was), new.number(now), new.html(now))
        return self._row(*[line] * (1 + self.split))

    def _changed(self, old: Source, new: Source, edit: Edit) -> Iterator[Row]:
        """A hunk may hold single unchanged lines."""
        was, now = edit.old.start, edit.new.start
        for gone, came in diff(old.data(edit.old), new.data(edit.new)):
            while now < edit.new.start + came.start:
                yield self._same(old, new, was, now)
                was, now = was + 1, now + 1
            removed, added = range(was, edit.old.start + gone.end), range(now, edit.new.start + came.end)
            yield from self._replaced(old, new, removed, added)
            was, now = removed.stop, added.stop
        for offset in range(edit.new.end - now):
            yield self._same(old, new, was + offset, now + offset)

    def _replaced(self, old: Source, new: Source, removed: range, added: range) -> Iterator[Row]:
        pairs = list(_counterparts(old.lines, new.lines, removed, added))
        left: dict[int, Line] = {}
        right: dict[int, Line] = {}
        for was, now in pairs:
            gone, came = changed_words(old.lines[was], new.lines[now])
            had, has = old.traits(was), new.traits(now)
            left[was] = Line("removed", old.number(was), None, old.html(was, gone), had - has)
            right[now] = Line("added", None, new.number(now), new.html(now, came), has - had)
        left |= {at: Line("removed", old.number(at), None, old.html(at)) for at in removed if at not in left}
        right |= {at: Line("added", None, new.number(at), new.html(at)) for at in added if at not in right}
        if not self.split:
            yield from (self._row(left[at]) for at in removed)
            yield from (self._row(right[at]) for at in added)
            return
        first, second = removed.start, added.start
        for was, now in [*pairs, (removed.stop, added.stop)]:
            for one, other in zip_longest(range(first, was), range(second, now), fillvalue=-1):
                yield self._row(left.get(one), right.get(other))
            if was < removed.stop:
                yield self._row(left[was], right[now])
            first, second = was + 1, now + 1

    def _row(self, *lines: Line | None) -> Row:
        remarks: list[Remark] = []
        for line in filter(None, lines):
            remarks += self._under.pop(("old", line.old), ()) if line.old else ()
            remarks += self._under.pop(("new", line.new), ()) if line.new else ()
        return Row(lines, remarks)


def _counterparts(old: Sequence[str], new: Sequence[str], removed: range, added: range) -> Iterator[tuple[int, int]]:
    """Each removed line that became an added one, in order."""
    start = added.start
    for was in removed:
        candidates = [line[:500].strip() for line in new[start : min(start + _LOOK_AHEAD, added.stop)]]
        if not old[was].strip():
            candidates = candidates[:1]  # any blank line further on would match, and pass over real counterparts
        if found := process.extractOne(old[was][:500].strip(), candidates, scorer=fuzz.ratio, score_cutoff=_ALIKE):
            yield was, start + found[2]
            start += found[2] + 1
