"""Lines of code in the terminal, with their changed words marked."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from click import style

from review_lsp.cli.terminal import plain
from review_lsp.review.views.hunks import ChangedView, HunkView

MARGIN = " " * 6
LONGEST_LINE = 400  # characters; a longer one is clipped around what changed
_AROUND = 60  # characters that are kept on each side of a change
# Styled once: click.style would take most of the time of a large diff.
_NUMBER = style("{:5} ", dim=True)
_NEW_NUMBER = style("{:5}»", fg="yellow", bold=True)
_PLAIN = {"old": style("{}", fg="red"), "new": style("{}", fg="green")}
_MARKED = {"old": style("{}", fg="red", reverse=True), "new": style("{}", fg="green", reverse=True)}
_SIGN = {"old": "-", "new": "+"}


def marks_by_line(hunk: HunkView) -> defaultdict[tuple[str, int], list[ChangedView]]:
    """None where all of a hunk is new or gone, since the sign says that already."""
    marks = defaultdict(list)
    for mark in hunk.changed if hunk.removed and hunk.added else ():
        marks[mark.side, mark.line].append(mark)
    return marks


def kept_row(number: int, line: str) -> str:
    return f"{_NUMBER.format(number)} {plain(_clipped(line, LONGEST_LINE, 0))}"


def changed_row(
    side: str, number: int | None, line: str, marks: Sequence[ChangedView] = (), *, is_new: bool = False
) -> str:
    """Only unchanged text is ever clipped. `is_new` marks a line that changed since the last look."""
    parts = [(_NEW_NUMBER if is_new else _NUMBER).format(number) if number and side == "new" else MARGIN]
    if not marks or (marks[0].end - marks[0].start >= len(line.strip()) > 0):
        return parts[0] + _PLAIN[side].format(_SIGN[side] + plain(line))
    parts.append(_PLAIN[side].format(_SIGN[side]))
    around, done = _AROUND if len(line) > LONGEST_LINE else len(line), 0
    for mark in marks:
        parts.append(_PLAIN[side].format(plain(_clipped(line[done : mark.start], around, around))))
        if mark.start == mark.end and sys.stdout.isatty():  # in a pipe, it would pass for a character of the code
            parts.append(_PLAIN[side].format("▏"))
        parts.append(_MARKED[side].format(plain(line[mark.start : mark.end])))
        done = mark.end
    return "".join(parts) + _PLAIN[side].format(plain(_clipped(line[done:], around, 0)))


def _clipped(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]} … {text[len(text) - tail :]}"
