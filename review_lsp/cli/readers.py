"""How the terminal points at code."""

import os
import re
from collections.abc import Sequence
from typing import Annotated

from review_lsp.cli.options import worktree_path
from review_lsp.commands.binding import Readers
from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span
from review_lsp.review.remarks.comments import Target
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.parts import Lines
from review_lsp.review.verdicts.selection import Selection

Old = Annotated[bool, Option("--old", "The lines are removed ones, counted in the baseline.")]


def read_selection(
    context: Context,
    *,
    targets: Annotated[Sequence[str], Argument("ID|PATH[:LINE[-END]]...")],
    old: Old = False,
    unseen: Annotated[bool, Option("--unseen", "In files and folders, take what you have not seen too.")] = False,
) -> Selection:
    """An ID names a hunk or a group. A PATH stands for what you have seen of that file or folder, and PATH:LINE-END
    for the changes on exactly those lines."""
    if "" in targets:  # an unset shell variable must not mean the whole folder
        raise BadInput(_("An id or a path is empty."), hint=_("Write . for this folder."))
    ids, paths, lines = [], [], []
    for target in targets:
        if re.fullmatch("[0-9a-f]{12}", target) and not os.path.lexists(target):
            ids.append(target)
            continue
        path, span, side, _seen = read_target(context, place=target, old=old)
        if span:
            lines.append(Lines(path or "", span, side))
        else:
            paths.append(path or "")
    return Selection(ids, paths, unseen=unseen, lines=lines)


def read_target(
    context: Context,
    *,
    place: Annotated[str, Argument("PATH[:LINE[-END]]")],
    old: Old = False,
) -> Target:
    """The worktree's root as PATH stands for the whole review."""
    found = None if os.path.lexists(place) else re.fullmatch(r"(.+):(\d{1,18})(?:-(\d{1,18}))?", place, re.DOTALL)
    path, line, end = found.groups() if found else (place, None, None)
    return target_at(
        context.review, path, int(line) if line else None, int(end) if end else None, "old" if old else "new"
    )


def target_at(review: Review, path: str, line: int | None, end: int | None, side: Side) -> Target:
    if line is not None and end is not None and end < line:
        raise BadInput(
            _("The range {line}-{end} ends before it starts.").format(line=line, end=end),
            hint=_("Put the smaller number first."),
        )
    name = worktree_path(review, path)
    if not name and line is None:
        return Target()
    return Target(name, None if line is None else Span(line - 1, end or line), side)


READERS: Readers = {Selection: read_selection, Target: read_target}
