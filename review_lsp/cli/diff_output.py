"""The diff: its groups, then its hunks, with comments and findings under their lines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from click import style

from review_lsp.cli.code_output import MARGIN, changed_row, kept_row, marks_by_line
from review_lsp.cli.group_output import group_lines
from review_lsp.cli.notebook_output import NotebookRows, whole_source_rows
from review_lsp.cli.options import current_actor
from review_lsp.cli.rendering import comment_lines, finding_lines
from review_lsp.cli.terminal import one_line
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.paths import is_notebook
from review_lsp.core.text import split_lines
from review_lsp.review.listing.masking import context_lines
from review_lsp.review.listing.wording import describe_hunk, describe_move
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.review.views.groups import GroupView
from review_lsp.review.views.hunks import HunkView, cached_file_views, with_accepted_by
from review_lsp.review.views.remarks import comment_view, finding_view

CONTEXT = 3
Remark = Thread | Finding


class DiffOutput:
    def __init__(self, review: Review, groups: Sequence[GroupView], unfold: Sequence[str], reveal: bool) -> None:
        """What the `groups` explain is shown only there. Generated lines and outputs need their file in `unfold`."""
        self._review, self._groups, self._unfold, self._reveal = review, groups, unfold, reveal
        self._explained = {key for group in groups for key in group.hunks}
        self._moved = _moved_lines(groups)
        self._under: dict[tuple[str, int], list[Remark]] = {}  # the file's remarks that are not shown yet
        self._news: Sequence[Hunk] = ()  # what changed in the file since the last look
        self._notebook: NotebookRows | None = None  # if the file is one

    def lines(
        self, changes: Sequence[FileChange], remarks: Sequence[Remark] = (), since_look: Mapping[str, FileChange] = {}
    ) -> Iterator[str]:
        """`since_look` holds what changed in each file after the person saw it."""
        for group in self._groups:
            yield from ("", *group_lines(group))
        by_path = defaultdict(list)
        for remark in remarks:
            by_path[remark.path].append(remark)
        views = cached_file_views(self._review, changes, reveal=self._reveal)
        views = views if current_actor().is_agent else with_accepted_by(self._review, changes, views)
        for change, view in zip(changes, views, strict=True):
            self._news = since_look[change.path].hunks if change.path in since_look else ()
            if rows := list(self._file(change, view.hunks, by_path.pop(change.path, []))):
                yield from (
                    "",
                    style(one_line(change.path), bold=True) + style(f"  {_(change.status)}", dim=True),
                    *rows,
                )
        if by_path:
            yield from ("", style(_("Outside the diff"), bold=True))
            yield from self._remarks([remark for left in by_path.values() for remark in left], with_place=True)

    def _file(self, change: FileChange, views: Sequence[HunkView], remarks: Sequence[Remark]) -> Iterator[str]:
        self._under = {}
        for remark in remarks:
            last_line = max(remark.span.end - 1, remark.span.start) if remark.span else -1
            self._under.setdefault((remark.side, last_line), []).append(remark)
        self._notebook = NotebookRows(change) if is_notebook(change.path) else None
        if self._notebook and change.path not in self._unfold:
            for side, numbers in self._notebook.outputs.items():
                self._moved[change.path, side] |= {line + 1: _("outputs") for line in numbers}
        lines: list[bytes] = []
        done = 0
        for number, (hunk, view) in enumerate(zip(change.hunks, views, strict=True)):
            if (hunk.id in self._explained or self._only_left(change.path, hunk, view)) and not self._has_remark(hunk):
                continue
            yield _heading(change, hunk, view) + self._news_in(hunk)
            if self._notebook and hunk.kind == "text" and (rows := whole_source_rows(view)):
                yield from rows
            elif hunk.kind == "text":
                lines = lines or split_lines(text_of(change.new))
                above = change.hunks[number - 1].new.end if number else 0
                below = change.hunks[number + 1].new.start if number + 1 < len(views) else len(lines)
                yield from self._context(change, lines, max(done, above, hunk.new.start - CONTEXT), hunk.new.start)
                yield from self._changed(change.path, hunk, view)
                done = max(hunk.new.end, min(hunk.new.end + CONTEXT, below))
                yield from self._context(change, lines, hunk.new.end, done)
            elif hunk.kind not in ("generated", "outputs") or change.path in self._unfold:
                yield from (changed_row("old", None, line) for line in view.removed)
                yield from (changed_row("new", None, line) for line in view.added)
        yield from self._remarks([remark for left in self._under.values() for remark in left], with_place=True)

    def _only_left(self, path: str, hunk: Hunk, view: HunkView) -> bool:
        """Nothing but code that moved away. What differs is shown with its group, and has a hunk at the other end."""
        moved = self._folded(path, "old", hunk.old.start, view.removed)
        return bool(moved) and len(moved) == len(view.removed) and not hunk.added.strip() and not self._notebook

    def _folded(self, path: str, side: str, start: int, lines: Sequence[str]) -> dict[int, str]:
        """Those of the lines that moved, and the blank lines beside them."""
        moved, numbered = self._moved[path, side], list(enumerate(lines, start + 1))
        folded = {number: moved[number] for number, _line in numbered if number in moved}
        for step in (1, -1) if folded and not self._notebook else ():
            for number, line in numbered[::step]:
                if number - step in folded and not line.strip():
                    folded.setdefault(number, folded[number - step])
        return folded

    def _news_in(self, hunk: Hunk) -> str:
        sizes = [each.size for each in self._news if each.kind == hunk.kind and each.new.touches(hunk.new)]
        if not sizes or hunk.accepted:
            return ""
        size = f"+{sum(added for added, _removed in sizes)} -{sum(removed for _added, removed in sizes)}"
        has_lines = any(added or removed for added, removed in sizes)  # a mode or a binary file has none
        news = _("» {size} since you looked").format(size=size) if has_lines else _("» changed since you looked")
        return "  " + style(news, fg="yellow", bold=True)

    def _has_remark(self, hunk: Hunk) -> bool:
        return any(line in range(*(hunk.old if side == "old" else hunk.new)) for side, line in self._under)

    def _context(self, change: FileChange, lines: Sequence[bytes], start: int, end: int) -> Iterator[str]:
        shown = context_lines(change, b"".join(lines[start:end]), reveal=self._reveal)
        for number, line in enumerate(shown, start):
            if self._notebook:
                if not self._notebook.is_source("new", number):
                    continue
                line, _marks = self._notebook.row("new", number, line, ())
            yield kept_row(number + 1, line)
            yield from self._remarks(self._under.pop(("new", number), ()))

    def _changed(self, path: str, hunk: Hunk, view: HunkView) -> Iterator[str]:
        marks = marks_by_line(view)
        new = {("new", line + 1) for each in self._news if each.new.touches(hunk.new) for line in range(*each.new)}
        for side, start, lines in (("old", hunk.old.start, view.removed), ("new", hunk.new.start, view.added)):
            moved, folded = self._folded(path, side, start, lines), None
            for number, line in enumerate(lines, start + 1):
                remarks = self._under.pop((side, number - 1), ())
                if number not in moved or remarks:
                    folded = None
                    if self._notebook:
                        line, marks[side, number] = self._notebook.row(side, number - 1, line, marks[side, number])
                    yield changed_row(side, number, line, marks[side, number], is_new=(side, number) in new)
                    yield from self._remarks(remarks)
                elif moved[number] != folded:
                    folded = moved[number]
                    yield MARGIN + style(one_line(f"⋯ {folded}"), dim=True)

    def _remarks(self, remarks: Sequence[Remark], *, with_place: bool = False) -> Iterator[str]:
        for remark in remarks:
            if isinstance(remark, Thread):
                view = comment_view(self._review, remark, masked=current_actor().is_agent, reveal=self._reveal)
                lines = comment_lines(view, with_place=with_place)
            else:
                lines = finding_lines(finding_view(remark, reveal=self._reveal), with_place=with_place)
            yield from (MARGIN + line for line in lines)


def _moved_lines(groups: Sequence[GroupView]) -> defaultdict[tuple[str, str], dict[int, str]]:
    """By path and side, the lines of code that moved, each with the words that stand for it."""
    moved: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for place in (
        place for group in groups for place in group.shown if place.moved and place.moved != place.source.path
    ):
        for side, here, there in (("old", place.source, place), ("new", place, place.source)):
            lines = range(here.line, here.end_line + 1)
            moved[here.path, side] |= dict.fromkeys(
                lines, describe_move(place.moved or "", side, there.path, there.line)
            )
    return moved


def _heading(change: FileChange, hunk: Hunk, view: HunkView) -> str:
    marks = [one_line(describe_hunk(change, hunk, view.accepted_by))]
    if hunk.accepted:
        marks.append(_("partly accepted") if hunk.partly else _("accepted"))
    heading = style(f"@@ {hunk.id}", fg="cyan", dim=hunk.accepted) + style("  " + ", ".join(marks), dim=True)
    return f"{heading}  {one_line(view.header)}" if view.header else heading
