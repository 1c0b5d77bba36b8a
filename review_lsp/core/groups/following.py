"""Following lines of a baseline into the definition that they moved with."""

import re
from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.groups.alignment import differing
from review_lsp.core.groups.model import Grouping
from review_lsp.core.text import Span, split_lines


def follow_move(grouping: Grouping, changes: Sequence[FileChange], path: str, span: Span) -> tuple[str, Span] | None:
    """Where the baseline's lines `span` of `path` are now, if they moved and nothing but groups changed them."""
    by_path = {change.path: change for change in changes}
    for place in grouping.moves:
        is_inside = path in by_path[place.source].names and place.old.start <= span.start < span.end <= place.old.end
        if not is_inside or not place.move or any(edit.old.touches(span) for edit in place.move.differs):
            continue
        # By words, since the lines may be broken elsewhere now. A renamed word keeps its position.
        old = _words(text_of(by_path[place.source].old), place.old)
        new = _words(text_of(by_path[place.path].new), place.new)
        if own := [at for at, (_word, line) in enumerate(old) if span.start <= line < span.end]:
            edits = differing([word for word, _line in old], [word for word, _line in new])
            edits = [edit for edit in edits if edit.old.end - edit.old.start != edit.new.end - edit.new.start]
            if lines := [line for _word, line in new[slice(*follow(edits, Span(own[0], own[-1] + 1)))]]:
                return place.path, Span(lines[0], lines[-1] + 1)
    return None


def _words(data: bytes, span: Span) -> list[tuple[bytes, int]]:
    lines = enumerate(split_lines(data)[slice(*span)], span.start)
    return [(word, number) for number, line in lines for word in re.findall(rb"\w+|[^\w\s\"'(),;]", line)]
