"""The cheap comparison of hunks that decides which files are worth parsing."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange, Hunk

LEAST = 3  # places that make a repeat

_LAYOUT = b" \t\r\n\f\"'(),;\\"
_WORDS = re.compile(rb"\w+|[^\w\s]")
_NAMES = re.compile(rb"\w+")
_IMPORT = re.compile(rb"^[ \t]*(?:import|from|use|using|#include|\")\b.*", re.M)


def text_hunks(change: FileChange) -> list[Hunk]:
    return [] if change.conflicted else [hunk for hunk in change.hunks if hunk.kind == "text"]


def may_hold_edits(changes: Sequence[FileChange], *, has_moves: bool) -> set[str]:
    """The paths that may hold formatting, a repeated edit, or an import that follows a move."""
    found = set()
    signs: dict[object, list[str]] = defaultdict(list)  # something that changed, and a path for each time it did
    for change in changes:
        for hunk in text_hunks(change) if change.old and change.new else ():
            removed, added = hunk.removed.translate(None, _LAYOUT), hunk.added.translate(None, _LAYOUT)
            if removed == added:
                found.add(change.path)
                break
            signs[removed, added].append(change.path)
            if removed and added and _share_names(hunk):
                gone, came = Counter(_WORDS.findall(hunk.removed)), Counter(_WORDS.findall(hunk.added))
                if _may_be_laid_out_anew(hunk, added) or (has_moves and _IMPORT.search(hunk.added)):
                    found.add(change.path)
                for word in [*(gone - came).elements(), *(came - gone).elements()]:
                    signs[word].append(change.path)
            else:
                for line in _IMPORT.findall(hunk.removed + hunk.added):
                    signs[line].append(change.path)
    # A file that is parsed anyway can hold the other places.
    for change in changes:
        if change.path in found:
            for hunk in text_hunks(change):
                gone, came = Counter(_WORDS.findall(hunk.removed)), Counter(_WORDS.findall(hunk.added))
                for word in [*(gone - came).elements(), *(came - gone).elements()]:
                    if word in signs:
                        signs[word].append(change.path)
    return found.union(*(paths for paths in signs.values() if len(paths) >= LEAST))


def _share_names(hunk: Hunk) -> bool:
    gone, came = set(_NAMES.findall(hunk.removed)), set(_NAMES.findall(hunk.added))
    if 3 * len(gone & came) >= min(len(gone), len(came)) > 0:
        return True
    return _NAMES.sub(b"", hunk.removed) == _NAMES.sub(b"", hunk.added)


def _may_be_laid_out_anew(hunk: Hunk, added: bytes) -> bool:
    """Whether anything but words changed."""
    return _NAMES.sub(b"", hunk.removed) != _NAMES.sub(b"", hunk.added)


def may_hold_moves(changes: Sequence[FileChange]) -> set[str]:
    """The paths that lost a run of lines, some of which turn up in another hunk, and the paths of those hunks."""
    losers: dict[bytes, set[tuple[str, str]]] = defaultdict(set)
    for change in changes:
        for hunk in text_hunks(change):
            if hunk.old.end - hunk.old.start >= 3 or not change.new:
                for line in _telling_lines(hunk.removed):
                    losers[line].add((change.path, hunk.id))
    found = set()
    for change in changes if losers else ():
        for hunk in text_hunks(change):
            for line in _telling_lines(hunk.added) & losers.keys():
                if others := losers[line] - {(change.path, hunk.id)}:
                    found.add(change.path)
                    found.update(path for path, _id in others)
    return found


def _telling_lines(data: bytes) -> set[bytes]:
    return {line for line in data.translate(None, _LAYOUT.replace(b"\n", b"")).split(b"\n") if len(line) >= 6}
