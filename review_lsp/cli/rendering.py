"""The diff, with comments and findings under their lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from click import style

from review_lsp.cli.options import current_actor
from review_lsp.cli.terminal import one_line, plain
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _, listed
from review_lsp.core.remarks.comments import PERSON
from review_lsp.core.secrets import is_secret_file, masked_part, plain_lines, suspects
from review_lsp.core.text import split_lines
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.review.listing.wording import describe_hunk
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.review.views import CommentView, FindingView, comment_view, finding_view, place_of

CONTEXT = 3
MARGIN = " " * 6
_COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "blue", "info": "blue"}
# A row of code, given its number and its text.
_KEPT = style("{0:5} ", dim=True) + " {1}"
_ADDED = style("{0:5} ", dim=True) + style("+{1}", fg="green")
_REMOVED = MARGIN + style("-{1}", fg="red")


def comment_lines(view: CommentView, *, with_place: bool = True) -> list[str]:
    marks = [_(view.status), *([_(view.anchor)] if view.anchor != "exact" else [])]
    if view.status == "addressed" and view.code_changed is False:
        marks.append(_("but its code did not change"))
    marks += [_("from {author}").format(author=one_line(_(view.author)))] * (view.author != PERSON)
    head = [
        style(view.id, fg="magenta", bold=True),
        *[one_line(place_of(view))] * with_place,
        style(listed(marks), dim=True),
    ]
    lines = ["  ".join(head)]
    if view.anchor in ("ambiguous", "outdated"):
        lines += [style(f"> {plain(line)}", dim=True) for line in view.excerpt[:8]]
    lines += plain(view.text).split("\n")
    for reply in view.replies:
        first, *rest = plain(reply.text).split("\n")
        lines += [f"↳ {style(one_line(_(reply.author)), bold=True)}: {first}", *(f"  {line}" for line in rest)]
    for place in view.candidates:
        lines.append(style(f"? review-lsp comment move {view.id} {one_line(place.path)}:{place.line}", dim=True))
    return [style("┃ ", fg="magenta") + line for line in lines]


def finding_lines(view: FindingView, *, with_place: bool = True) -> list[str]:
    colour = _COLOURS[view.severity]
    head = [
        style(_(view.severity), fg=colour, bold=True),
        *[one_line(place_of(view))] * with_place,
        one_line(view.title),
    ]
    lines = ["  ".join([*head, style(f"{_(view.source)} {one_line(view.rule)} {view.id}", dim=True)])]
    lines += plain(view.detail).split("\n") if view.detail else []
    return [style("┃ ", fg=colour) + line for line in lines]


def diff_lines(
    review: Review,
    changes: Sequence[FileChange],
    threads: Sequence[Thread],
    findings: Sequence[Finding],
    unfold: Sequence[str],
    reveal: bool = False,
) -> Iterator[str]:
    """Generated files show their lines only if they are among `unfold`."""
    remarks: dict[str | None, list[Thread | Finding]] = defaultdict(list)
    every: list[Thread | Finding] = [*threads, *findings]
    for remark in every:
        remarks[remark.path].append(remark)
    for change in changes:
        yield ""
        yield style(one_line(change.path), bold=True) + style(f"  {_(change.status)}", dim=True)
        yield from _file_lines(review, change, remarks.pop(change.path, []), change.path in unfold, reveal)
    if elsewhere := [remark for left in remarks.values() for remark in left]:
        yield ""
        yield style(_("Outside the diff"), bold=True)
        for remark in elsewhere:
            yield from _remark_lines(review, remark, reveal, with_place=True)


def _remark_lines(review: Review, remark: Thread | Finding, reveal: bool, *, with_place: bool) -> list[str]:
    if isinstance(remark, Thread):
        return [
            MARGIN + line
            for line in comment_lines(
                comment_view(review, remark, masked=current_actor().is_agent, reveal=reveal), with_place=with_place
            )
        ]
    return [MARGIN + line for line in finding_lines(finding_view(remark, reveal=reveal), with_place=with_place)]


def _file_lines(
    review: Review, change: FileChange, remarks: list[Thread | Finding], unfold: bool, reveal: bool
) -> Iterator[str]:
    under: dict[tuple[str, int], list[Thread | Finding]] = defaultdict(list)
    for remark in remarks:
        under[remark.side, max(remark.span.end - 1, remark.span.start) if remark.span else -1].append(remark)
    lines = split_lines(text_of(change.new))
    contexts, done = [], 0  # each hunk's unchanged lines, above and below
    starts = [*(hunk.new.start for hunk in change.hunks[1:]), len(lines)]
    for hunk, following in zip(change.hunks, starts, strict=True):
        (start, end), top = hunk.new, max(done, hunk.new.start - CONTEXT)
        done = max(end, min(end + CONTEXT, following)) if hunk.kind == "text" else done
        contexts.append((top, b"".join(lines[top:start]), b"".join(lines[end:done])))
    sides = [side for hunk in change.hunks for side in (hunk.removed, hunk.added)]
    around = [data for _top, *both in contexts for data in both]
    plainly = reveal or not (is_secret_file(*change.names) or suspects(sides + around))

    def block(data: bytes, side: str, first: int, row: str) -> Iterator[str]:
        whole = text_of(change.old if side == "old" else change.new)
        for number, line in enumerate(plain_lines(data) if plainly else masked_part(data, change.names, whole), first):
            yield row.format(number + 1, plain(line))
            for remark in under.pop((side, number), ()):
                yield from _remark_lines(review, remark, reveal, with_place=False)

    for hunk, (top, above, below) in zip(change.hunks, contexts, strict=True):
        yield _heading(change, hunk)
        if hunk.kind == "text":
            yield from block(above, "new", top, _KEPT)
            yield from block(hunk.removed, "old", hunk.old.start, _REMOVED)
            yield from block(hunk.added, "new", hunk.new.start, _ADDED)
            yield from block(below, "new", hunk.new.end, _KEPT)
        elif hunk.kind != "generated" or unfold:
            removed, added = hunk_lines(change, hunk, reveal=plainly)
            for sign, colour, shown in (("-", "red", removed), ("+", "green", added)):
                yield from (MARGIN + style(sign + plain(line), fg=colour) for line in shown)
    for left in under.values():
        for remark in left:
            yield from _remark_lines(review, remark, reveal, with_place=True)


def _heading(change: FileChange, hunk: Hunk) -> str:
    marks = [one_line(describe_hunk(change, hunk))]
    if hunk.accepted:
        marks.append(_("partly accepted") if hunk.partly else _("accepted"))
    return style(f"@@ {hunk.id}", fg="cyan", dim=hunk.accepted) + style("  " + ", ".join(marks), dim=True)
