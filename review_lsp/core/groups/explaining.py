"""Which hunks hold nothing but groups."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.groups.candidates import text_hunks
from review_lsp.core.groups.differences import Found
from review_lsp.core.groups.model import Group
from review_lsp.core.groups.texts import File
from review_lsp.core.text import Span, split_lines

_REST = ""  # stands among the ids of groups for a difference that is in none

Marks = dict[int, set[str]]  # the ids on each line of one side of one file


def explain(files: Mapping[str, File], groups: Sequence[Group], rest: Sequence[Found]) -> dict[str, tuple[str, ...]]:
    old: dict[str, Marks] = defaultdict(lambda: defaultdict(set))
    new: dict[str, Marks] = defaultdict(lambda: defaultdict(set))
    places = [(group.id, place) for group in groups for place in group.places]
    grouped = {path for _id, place in places if not place.renamed_from for path in (place.source, place.path)}
    with_rest = {path for found in rest for path in (found.source, found.path)}
    explained: dict[str, tuple[str, ...]] = {}
    for id, place in [*places, *((_REST, found.place) for found in rest)]:
        if place.renamed_from:
            explained |= {hunk.id: (id,) for hunk in files[place.path].change.hunks if hunk.kind == "rename"}
        for frame in place.move.new_frame if place.move else ():
            for line in range(*files[place.path].new.lines(*frame)):
                new[place.path][line].add(id)
        # In code that moved, the end that lacks a line differs too.
        widen = id == _REST and place.source != place.path
        for marks, span in ((old[place.source], place.old), (new[place.path], place.new)):
            for line in range(span.start, max(span.end, span.start + widen)):
                marks[line].add(id)
    for path in grouped:
        hunks = text_hunks(files[path].change)
        in_file = set().union(*old[path].values(), *new[path].values())
        # With nothing else in the file, it does not matter how git paired its lines.
        otherwise = () if path in with_rest else tuple(sorted(in_file))
        doubtful = _beside_rest([h.old for h in hunks], old[path]) | _beside_rest([h.new for h in hunks], new[path])
        for at, hunk in enumerate(hunks):
            if at not in doubtful and (ids := _groups_of(hunk, old[path], new[path]) or otherwise):
                explained[hunk.id] = ids
    return explained


def _beside_rest(spans: list[Span], marks: Marks) -> set[int]:
    """The hunks that hold an unexplained line. If none holds it, git paired the lines differently: doubt both sides."""
    doubtful = set()
    ends = [span.end for span in spans]
    for line in (line for line, ids in marks.items() if _REST in ids):
        at = bisect_left(ends, line + 1)
        doubtful |= {at} if at < len(spans) and spans[at].start <= line else {at - 1, at}
    return doubtful


def _groups_of(hunk: Hunk, old: Marks, new: Marks) -> tuple[str, ...]:
    ids: set[str] = set()
    unmarked = []
    for marks, span, data in ((old, hunk.old, hunk.removed), (new, hunk.new, hunk.added)):
        ids.update(*(marks.get(line, ()) for line in range(*span)))
        lines = enumerate(split_lines(data), span.start)
        unmarked.append(Counter(text for line, text in lines if line not in marks and text.strip()))
    return tuple(sorted(ids)) if unmarked[0] == unmarked[1] else ()
