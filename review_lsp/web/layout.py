"""A file's change as the rows that the page draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from markupsafe import Markup
from rapidfuzz import fuzz, process

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk, edits_in_notebook
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.notebooks.display import (
    is_string,
    source_in,
    source_line_numbers,
    unquoted,
    unquoted_with_marks,
    without_pictures,
)
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.core.remarks.findings import Side
from review_lsp.core.secrets import MASK, masked_lines, plain_lines
from review_lsp.core.text import BOM, Span, count_lines, split_lines
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.views.groups import GroupPlaceView
from review_lsp.review.views.hunks import PartView, hunk_views
from review_lsp.web.colours import Colours, Stretch, colour, paint
from review_lsp.web.folding import Folds

CONTEXT = 3
_LOOK_AHEAD = 20  # added lines in which a removed one's counterpart is sought
_ALIKE = 50  # per cent

Remark = Thread | Finding
Marks = Mapping[tuple[str, int], Sequence[Stretch]]  # the changed words, by side and line


class Line(NamedTuple):
    kind: Literal["same", "removed", "added"]
    old: int | None  # from 1; None where the line has no place in the file's text on that side
    new: int | None
    html: Markup
    traits: Set[str] = frozenset()  # what cannot be seen, and its counterpart lacks


class Row(NamedTuple):
    lines: tuple[Line | None, ...]  # one, or two side by side
    remarks: Sequence[Remark]


class MovedRow(NamedTuple):
    """Stands for the lines at one end of a move."""

    side: Side
    place: GroupPlaceView


class Block(NamedTuple):
    """A hunk, unchanged lines, or a gap where those are left out."""

    span: Span  # in the current text
    rows: Sequence[Row | MovedRow] = ()
    hunk: Hunk | None = None

    def in_parts(self, parts: Sequence[PartView]) -> list[tuple[PartView, list[Row | MovedRow]]]:
        """The rows of each definition, if the hunk is long enough to have such `parts`."""
        own: list[tuple[PartView, list[Row | MovedRow]]] = [
            (p, []) for p in parts if self.hunk and p.hunk == self.hunk.id
        ]
        at = 0
        for row in self.rows if own else ():
            while at + 1 < len(own) and own[at + 1][0].line <= _new_line(row):
                at += 1
            own[at][1].append(row)
        return [(part, rows) for part, rows in own if rows]


def _new_line(row: Row | MovedRow) -> int:
    """From 1; 0 if the row has only removed lines."""
    if isinstance(row, MovedRow):
        return row.place.line if row.side == "new" else 0
    return max(line.new or 0 for line in row.lines if line)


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


class NotebookSource(Source):
    """The lines numbered `quoted` are cells' source, and are shown without JSON's quoting."""

    def __init__(self, path: str, data: bytes, lines: list[str], quoted: Set[int], *, numbered: bool = True) -> None:
        shown = [unquoted(line)[0] if index in quoted else line for index, line in enumerate(lines)]
        super().__init__(path, data, shown, numbered=numbered)
        self._json, self._quoted = lines, quoted

    def html(self, index: int, marks: Sequence[Stretch] = ()) -> Markup:
        if index not in self._quoted:
            return paint(self.lines[index], (), marks)
        line, places = unquoted_with_marks(self._json[index], marks)
        return paint(line, (), places)

    def traits(self, index: int) -> set[str]:
        """A cell's last line gains a line end when another is added, and nothing else would show that."""
        is_last = index in self._quoted and not self._json[index].endswith(",")
        return super().traits(index) | ({_("no line end")} if is_last else set())


class CellSource(Source):
    """A cell's whole source, which the file has on the lines `span`: in a list, or as one string."""

    def __init__(self, source: str, span: Span) -> None:
        data = f"{source}\n".encode(errors="backslashreplace")
        super().__init__("", data, plain_lines(data))
        self._span = span

    def number(self, index: int) -> int:
        return min(self._span.start + index + 2, self._span.end)


def _source(path: str, data: bytes, lines: list[str]) -> Source:
    notebook = read_notebook(path, data)
    return NotebookSource(path, data, lines, source_line_numbers(notebook)) if notebook else Source(path, data, lines)


class Layout:
    def __init__(
        self,
        change: FileChange,
        remarks: Sequence[Remark] = (),
        *,
        split: bool = False,
        opened: Sequence[Span] = (),
        folded: bool = False,
        folds: Folds | None = None,
        reveal: bool = False,
    ) -> None:
        """`opened` are unchanged lines to show too. A `folded` file shows its hunks without their lines."""
        self._change = change
        self._texts = (b"", b"") if folded else (text_of(change.old), text_of(change.new))
        self._reveal = reveal
        self._folds = folds or Folds()
        self.views = {} if folded else dict(zip(change.hunks, hunk_views(change, reveal=reveal), strict=True))
        old, new = (plain_lines(text) if reveal else masked_lines(text, change.names) for text in self._texts)
        old, new = without_pictures(change.old_path, old), without_pictures(change.path, new)
        self._old, self._new = _source(change.old_path, self._texts[0], old), _source(change.path, self._texts[1], new)
        self.has_masks = not reveal and MASK.decode() in "\n".join(old + new)
        self.split = split and all(self._texts)
        self._under: dict[tuple[Side, int | None], list[Remark]] = defaultdict(list)
        self._wanted = {
            line for span in opened for line in range(max(span.start, 0), min(span.end, len(self._new.lines)))
        }
        for remark in remarks:
            if remark.span is None or remark.shown_at is None:
                self._under["new", None].append(remark)
                continue
            self._under[remark.side, max(remark.span.end, 1)].append(remark)
            self._want(Span(max(remark.shown_at.start, remark.shown_at.end - _LOOK_AHEAD), remark.shown_at.end))
        self.blocks = [Block(hunk.new, (), hunk) for hunk in change.hunks] if folded else list(self._blocks())
        self.loose = [remark for left in self._under.values() for remark in left]  # those that have no row

    def _want(self, span: Span) -> None:
        self._wanted.update(range(span.start - CONTEXT, span.end + CONTEXT))

    def _blocks(self) -> Iterator[Block]:
        in_notebook = edits_in_notebook(self._change.path, self._change.old, self._change.new)
        outputs = in_notebook.outputs if in_notebook else []
        edits = sorted(in_notebook.written + outputs) if in_notebook else diff(*self._texts, join=1)
        own: dict[Edit, Hunk] = {}
        inside: list[Hunk] = []  # unreviewed hunks that lie in accepted ones, or undo them
        known = set(edits)
        for hunk in self._change.hunks:
            edit = Edit(hunk.old, hunk.new)
            if hunk.kind in ("generated", "outputs"):
                yield Block(hunk.new, (), hunk)
            elif hunk.kind != "text":
                yield self._apart(hunk)
            elif edit in known and self._old.data(hunk.old) == hunk.removed:
                own[edit] = hunk
            else:
                inside.append(hunk)
        folded = {edit for edit, hunk in own.items() if hunk.id in self._folds.groups}
        folded.update(edit for edit in outputs if self._wanted.isdisjoint(range(*edit.new)))
        for edit in known - folded:
            self._want(edit.new)
        done = shift = 0
        for edit in edits:
            yield from self._unchanged(Span(done, edit.new.start), shift)
            rows = () if edit in folded else self._edited(edit, own.get(edit))
            yield Block(edit.new, list(rows), own.get(edit))
            done, shift = edit.new.end, edit.old.end - edit.new.end
            while inside and inside[0].new.start <= done:
                yield self._apart(inside.pop(0))
        yield from self._unchanged(Span(done, len(self._new.lines)), shift)
        yield from map(self._apart, inside)

    def _edited(self, edit: Edit, hunk: Hunk | None) -> Iterator[Row | MovedRow]:
        if hunk and isinstance(self._old, NotebookSource) and isinstance(self._new, NotebookSource):
            was, now = source_in(self.views[hunk].removed), source_in(self.views[hunk].added)
            if was is not None and now is not None and was != now:
                old, new = CellSource(was, edit.old), CellSource(now, edit.new)
                return self._changed(old, new, Edit(Span(0, len(old.lines)), Span(0, len(new.lines))), {})
        return self._changed(self._old, self._new, edit, self._marks(hunk))

    def _marks(self, hunk: Hunk | None, first_old: int = 0) -> Marks:
        """Old lines count from `first_old`. A hunk that only adds or only removes has nothing to pick out."""
        marks = defaultdict(list)
        for mark in self.views[hunk].changed if hunk and hunk.removed and hunk.added else ():
            marks[mark.side, mark.line - 1 - (first_old if mark.side == "old" else 0)].append((mark.start, mark.end))
        return marks

    def _apart(self, hunk: Hunk) -> Block:
        """A hunk by itself, out of the file's run of lines."""
        removed, added = hunk_lines(self._change, hunk, reveal=self._reveal)
        old = Source(self._change.path, hunk.removed, removed, numbered=False)
        if hunk.kind == "text":
            new, span = self._new, hunk.new
            if isinstance(new, NotebookSource):
                quoted = {index for index, line in enumerate(removed) if is_string(line)}
                old = NotebookSource(self._change.path, hunk.removed, removed, quoted, numbered=False)
        else:  # such as a link's target
            new, span = Source("", hunk.added, added, numbered=False), Span(0, count_lines(hunk.added))
            if self._texts[0] == hunk.removed and hunk.removed:
                old = Source("", b"", [])  # a file became something else: its lines follow
            if self._texts[1] == hunk.added:
                span = Span(0, 0)
        rows = self._changed(old, new, Edit(Span(0, len(old.lines)), span), self._marks(hunk, hunk.old.start))
        return Block(hunk.new, list(rows), hunk)

    def _unchanged(self, span: Span, shift: int) -> Iterator[Block]:
        for wanted, run in groupby(range(*span), self._wanted.__contains__):
            lines = list(run)
            shown = wanted or len(lines) <= CONTEXT  # a gap's own row would save nothing
            rows = [self._same(self._old, self._new, line + shift, line) for line in lines] if shown else []
            yield Block(Span(lines[0], lines[-1] + 1), rows)

    def _same(self, old: Source, new: Source, was: int, now: int) -> Row:
        line = Line("same", old.number(was), new.number(now), new.html(now))
        return self._row(*[line] * (1 + self.split))

    def _changed(self, old: Source, new: Source, edit: Edit, marks: Marks) -> Iterator[Row | MovedRow]:
        """A hunk may hold single unchanged lines."""
        rows: list[Row] = []
        was, now = edit.old.start, edit.new.start
        for gone, came in diff(old.data(edit.old), new.data(edit.new)):
            while now < edit.new.start + came.start:
                rows.append(self._same(old, new, was, now))
                was, now = was + 1, now + 1
            removed, added = range(was, edit.old.start + gone.end), range(now, edit.new.start + came.end)
            rows += self._replaced(old, new, removed, added, marks)
            was, now = removed.stop, added.stop
        rows += [self._same(old, new, was + offset, now + offset) for offset in range(edit.new.end - now)]
        return self._without_moved(rows)

    def _without_moved(self, rows: Sequence[Row]) -> Iterator[Row | MovedRow]:
        """Each end of a move becomes one row. A line with a remark stays."""
        named: list[MovedRow] = []
        for row in rows:
            moved = [self._move_at(line) for line in row.lines]
            for move in moved:
                if move and move not in named:
                    named.append(move)
                    yield move
            rest = tuple(None if move else line for line, move in zip(row.lines, moved, strict=True))
            if row.remarks:
                yield row
            elif any(rest):
                yield Row(rest, ())

    def _move_at(self, line: Line | None) -> MovedRow | None:
        if line is None or line.kind == "same":
            return None
        side: Side = "old" if line.kind == "removed" else "new"
        place = self._folds.moves.get((side, line.old or line.new or 0))
        return MovedRow(side, place) if place else None

    def _replaced(self, old: Source, new: Source, removed: range, added: range, marks: Marks) -> Iterator[Row]:
        pairs = list(_counterparts(old.lines, new.lines, removed, added))
        if not (removed and added):
            marks = {}  # nothing stands opposite these lines, so no word in them stands out
        left = {at: Line("removed", old.number(at), None, old.html(at, marks.get(("old", at), ()))) for at in removed}
        right = {at: Line("added", None, new.number(at), new.html(at, marks.get(("new", at), ()))) for at in added}
        for was, now in pairs:
            had, has = old.traits(was), new.traits(now)
            left[was], right[now] = left[was]._replace(traits=had - has), right[now]._replace(traits=has - had)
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
