"""The multi-file view as rows, each of which knows its place in today's files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.changes.versions import text_of
from review_lsp.core.text import Span, split_lines
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.listing.masking import context_lines
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.since.comparisons import Choice, choices, title_of
from review_lsp.review.since.sections import Comparison, Section, ShownFile
from review_lsp.review.state.review import Review
from review_lsp.review.views.hunks import HunkView, cached_file_views

CONTEXT = 3


class Row(Struct, gc=False):
    kind: Literal["kept", "removed", "added"]
    text: str
    line: int  # where a jump goes, in today's file
    side: Literal["new", "old"] | None  # where a comment goes; None if neither today's file nor its baseline has it
    old_line: int | None  # in the baseline, if `side` is old
    changed: list[tuple[int, int]]  # characters, from zero


class SectionView(Struct):
    id: str
    label: str
    header: str
    line: int  # in today's file
    hunks: list[str]  # the unreviewed ones that it lies in
    decidable: bool  # false if it was decided, or has changed again
    rows: list[Row]


class ShownFileView(Struct):
    path: str
    old_path: str | None
    status: str
    sections: list[SectionView]


class ChapterView(Struct):
    title: str  # both are plain text, and empty except in a tour
    note: str
    files: list[ShownFileView]


class ChangesView(Struct):
    since: str
    title: str
    choices: list[Choice]
    can_reject: bool
    chapters: list[ChapterView]


def changes_view(review: Review, actor: Actor, comparison: Comparison, *, reveal: bool = False) -> ChangesView:
    files = comparison.files
    views = cached_file_views(review, [file.shown for file in files], reveal=reveal)
    names = {} if actor.is_agent else accepting_names(review, comparison.today)
    made = {
        file: ShownFileView(view.path, view.old_path, view.status, list(_sections(file, view.hunks, names, reveal)))
        for file, view in zip(files, views, strict=True)
    }
    chapters = [ChapterView(title, note, [made[file] for file in its]) for title, note, its in comparison.chapters]
    since = comparison.since
    return ChangesView(since, title_of(since), choices(review), review.scope.can_reject, chapters)


def _sections(
    file: ShownFile, views: list[HunkView], names: Mapping[str, list[str]], reveal: bool
) -> Iterator[SectionView]:
    lines = split_lines(text_of(file.shown.new))
    limits = [*(hunk.new.start for hunk in file.shown.hunks[1:]), len(lines)]

    def kept(start: int, end: int) -> list[Row]:
        shown = context_lines(file.shown, b"".join(lines[start:end]), reveal=reveal)
        return [_new_row(file, "kept", text, line, []) for line, text in enumerate(shown, start)]

    done = 0
    for section, view, limit in zip(file.sections, views, limits, strict=True):
        start, end = section.hunk.new
        rows = [] if section.hunk.kind == "generated" else list(_changed_rows(file, section, view))
        if section.hunk.kind == "text":
            above = kept(max(done, start - CONTEXT), start)
            done = min(end + CONTEXT, limit)
            rows = [*above, *rows, *kept(end, done)]
        holders = [hunk.id for hunk in section.holders]
        label = describe_hunk(file.shown, section.hunk, section.accepted_by(names))
        decidable = section.is_current and bool(holders)
        yield SectionView(section.id, label, view.header, section.span.start + 1, holders, decidable, rows)


def _changed_rows(file: ShownFile, section: Section, view: HunkView) -> Iterator[Row]:
    marks = defaultdict(list)
    for mark in view.changed if view.removed and view.added else ():
        marks[mark.side, mark.line - 1].append((mark.start, mark.end))
    for offset, text in enumerate(view.removed):
        old_line = section.holders[0].old.start + offset + 1 if section.is_exact else None
        changed = marks["old", section.hunk.old.start + offset]
        yield Row("removed", text, section.span.start + 1, "old" if old_line else None, old_line, changed)
    for line, text in enumerate(view.added, section.hunk.new.start):
        yield _new_row(file, "added", text, line, marks["new", line])


def _new_row(
    file: ShownFile, kind: Literal["kept", "added"], text: str, line: int, changed: list[tuple[int, int]]
) -> Row:
    span, is_current = file.locate(Span(line, line + 1))
    return Row(kind, text, span.start + 1, "new" if is_current else None, None, changed)
