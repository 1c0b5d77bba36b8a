"""A file as a reviewer gets to see it: masked, numbered and of bounded size."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct, structs

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.notebooks.display import without_pictures
from review_lsp.core.secrets import masked_lines
from review_lsp.core.text import Span

MOST_CHARACTERS = 200_000  # of code in one prompt
_CONTEXT = 10
_LONGEST_LINE = 2000


class Subject(Struct, frozen=True, dict=True):
    path: str
    old: bytes
    new: bytes
    edits: tuple[Edit, ...]  # those to review
    status: str = "modified"
    old_path: str | None = None
    groups: tuple[str, ...] = ()  # the titles of the mechanical changes in the file

    @cached_property
    def old_lines(self) -> list[str]:
        return masked_lines(self.old, (self.path, self.old_path or self.path))

    @cached_property
    def new_lines(self) -> list[str]:
        return masked_lines(self.new, (self.path, self.old_path or self.path))

    def narrowed(self, edits: Sequence[Edit]) -> "Subject":
        return structs.replace(self, edits=tuple(edits))


def subject_of(change: FileChange, hunks: Sequence[Hunk]) -> Subject:
    """With those of `hunks` that are lines of text."""
    old, new = text_of(change.old), text_of(change.new)
    edits = [Edit(hunk.old, hunk.new) for hunk in hunks if hunk.kind == "text"]
    if any(hunk.kind == "generated" for hunk in hunks):
        edits = diff(old, new, join=1)  # its single hunk also covers the unchanged lines in between
    old_path = change.old_path if change.old_path != change.path else None
    return Subject(change.path, old, new, tuple(edits), change.status, old_path)


def listing(subject: Subject, *, whole: bool = False) -> str:
    """The edits with their context, or with the whole file if it fits. Lines are numbered as on their own side."""
    old, new = subject.old_lines, subject.new_lines
    context = len(new) if whole and len(subject.new) <= MOST_CHARACTERS else _CONTEXT
    rows: list[str] = []
    shown = 0
    limits = [edit.new.start for edit in subject.edits[1:]] + [len(new)]
    for edit, limit in zip(subject.edits, limits, strict=False):
        start = max(shown, edit.new.start - context)
        if start > shown:
            rows.append("...")
        shown = min(limit, edit.new.end + context)
        rows += _rows(" ", new, Span(start, edit.new.start))
        rows += _rows("-", old, edit.old)
        rows += _rows("+", new, edit.new)
        rows += _rows(" ", new, Span(edit.new.end, shown))
    if shown < len(new):
        rows.append("...")
    return "\n".join(without_pictures(subject.path, rows))


def portions(subjects: Sequence[Subject]) -> list[list[Subject]]:
    """Split `subjects` into groups that each fit in one prompt. Usually there is only one group."""
    groups: list[list[Subject]] = [[]]
    size = 0
    for piece in (piece for subject in subjects for piece in _pieces(subject)):
        cost = len(listing(piece))
        if size + cost > MOST_CHARACTERS and groups[-1]:
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += cost
    return groups


def _pieces(subject: Subject) -> list[Subject]:
    if len(listing(subject)) <= MOST_CHARACTERS:
        return [subject]
    parts: list[list[Edit]] = [[]]
    size = 0
    for edit in (part for whole in subject.edits for part in _cut(subject, whole)):
        around = Span(max(0, edit.new.start - _CONTEXT), min(len(subject.new_lines), edit.new.end + _CONTEXT))
        cost = _size(subject.old_lines, edit.old) + _size(subject.new_lines, around)
        if size + cost > MOST_CHARACTERS and parts[-1]:
            parts.append([])
            size = 0
        parts[-1].append(edit)
        size += cost
    return [subject.narrowed(part) for part in parts]


def _cut(subject: Subject, edit: Edit) -> Iterator[Edit]:
    old, new = edit
    while old.start < old.end or new.start < new.end:
        old_end, new_end = _end_of_piece(subject.old_lines, old), _end_of_piece(subject.new_lines, new)
        yield Edit(Span(old.start, old_end), Span(new.start, new_end))
        old, new = Span(old_end, old.end), Span(new_end, new.end)


def _end_of_piece(lines: Sequence[str], span: Span) -> int:
    size = 0
    for number in range(*span):
        size += _size(lines, Span(number, number + 1))
        if size > MOST_CHARACTERS // 4:
            return number
    return span.end


def _size(lines: Sequence[str], span: Span) -> int:
    return sum(len(row) + 1 for row in _rows(" ", lines, span))


def _rows(sign: str, lines: Sequence[str], span: Span) -> Iterator[str]:
    for number in range(*span):
        line = lines[number]
        rest = " [the line goes on: read the file]" if len(line) > _LONGEST_LINE else ""
        yield f"{number + 1:>5} {sign}{line[:_LONGEST_LINE]}{rest}"
