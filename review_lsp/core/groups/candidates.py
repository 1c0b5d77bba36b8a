"""The cheap comparison of hunks that decides which files are worth parsing."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.paths import is_notebook

LEAST = 3  # places that make a repeat

_LAYOUT = b" \t\r\f\"'(),;\\"
_ALL_LAYOUT = _LAYOUT + b"\n"
_NAMES = re.compile(rb"\w+")
_IN_NAMES = (string.ascii_letters + string.digits + "_").encode()
_IMPORT = re.compile(rb"\n(?:[ \t]*(?:import|from|use|using|#include) .*|\t\".*\"(?=\n))")
_DEFINED = re.compile(rb"\b(?:def|fn|func|function|class|struct|enum|type|interface) +(?:\([^)\n]*\) *)?(\w+)")


def text_hunks(change: FileChange) -> list[Hunk]:
    if change.conflicted or is_notebook(change.path):  # a group's edit could cut across a notebook's hunks
        return []
    return [hunk for hunk in change.hunks if hunk.kind == "text"]


def may_hold_edits(changes: Sequence[FileChange], *, has_moves: bool) -> set[str]:
    """The paths that may hold formatting, a repeated edit, or an import that follows a move."""
    found = set()
    signs: dict[object, list[str]] = defaultdict(list)  # something that changed, and a path for each time it did
    for change in changes:
        every = text_hunks(change) if change.old and change.new else []
        hunks = [hunk for hunk in every if hunk.removed.strip() or hunk.added.strip()]
        # A stray blank line among other edits is nothing to read, and not worth a parse.
        if every and 2 * len(hunks) <= len(every):
            found.add(change.path)
        for hunk in hunks:
            removed, added = hunk.removed.translate(None, _ALL_LAYOUT), hunk.added.translate(None, _ALL_LAYOUT)
            if removed == added and hunk.removed.strip() and hunk.added.strip():
                found.add(change.path)
            elif _is_edited(hunk):
                if hunk.removed.translate(None, _IN_NAMES) != hunk.added.translate(None, _IN_NAMES):
                    found.add(change.path)  # more than names changed, so perhaps the layout did
                gone, came = Counter(_NAMES.findall(hunk.removed)), Counter(_NAMES.findall(hunk.added))
                for name in ((gone - came) + (came - gone)).elements():
                    signs[name].append(change.path)
            imports = _IMPORT.findall(b"\n%b\n%b" % (hunk.removed, hunk.added))
            if imports and has_moves:
                found.add(change.path)
            # Lines that open a block cannot come or go alone.
            is_whole = (removed and added) or not (removed + added).endswith((b":", b"{"))
            for sign in [(removed, added), *imports] if is_whole and (removed or added) else imports:
                signs[sign].append(change.path)
    return found.union(*(paths for paths in signs.values() if len(paths) >= LEAST))


def _is_edited(hunk: Hunk) -> bool:
    """Rather than replaced: a third of the names are still there, or all else is."""
    if not (hunk.removed and hunk.added):
        return False
    gone, came = set(_NAMES.findall(hunk.removed)), set(_NAMES.findall(hunk.added))
    if 3 * len(gone & came) >= min(len(gone), len(came)) > 0:
        return True
    return hunk.removed.translate(None, _IN_NAMES) == hunk.added.translate(None, _IN_NAMES)


def may_hold_moves(changes: Sequence[FileChange]) -> set[str]:
    """The paths of two hunks, one of which removes a line or a defined name that the other adds."""
    losers: dict[bytes, set[tuple[str, str]]] = defaultdict(set)
    for change in changes:
        for hunk in text_hunks(change):
            # A definition and the blank line beside it are three lines, unless git paired them with a look-alike.
            if (
                hunk.old.end - hunk.old.start >= 3
                or not change.new
                or (_DEFINED.search(hunk.removed) and _is_edited(hunk))
            ):
                for trace in _traces(hunk.removed):
                    losers[trace].add((change.path, hunk.id))
    found = set()
    shared = set()
    for change in changes if losers else ():
        for hunk in text_hunks(change):
            traces = _traces(hunk.added) & losers.keys()
            may_swap = bool(traces) and len(_DEFINED.findall(hunk.added)) > 1  # within the hunk
            for trace in traces:
                if may_swap or losers[trace] != {(change.path, hunk.id)}:
                    found.add(change.path)
                    shared.add(trace)
    return found | {path for trace in shared for path, _id in losers[trace]}


def _traces(data: bytes) -> set[bytes]:
    lines = {line for line in data.translate(None, _LAYOUT).split(b"\n") if len(line) >= 6}
    return lines.union(_DEFINED.findall(data))
