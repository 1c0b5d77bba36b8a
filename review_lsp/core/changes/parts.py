"""A part of a file's change, as a change of its own. Verdicts on lines and on groups are verdicts on all of one."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import structs

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, checked, compare
from review_lsp.core.changes.matching import similar_lines
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import Version, shared_encoding, text_of
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span, readable, split_lines

Verdict = Literal["accept", "reject"]


class Pair(NamedTuple):
    """A removed line, an added one, or both if one replaced the other."""

    old: int | None
    new: int | None


def part_between(
    change: FileChange, verdict: Verdict, result: Version | None, *, with_rename: bool = False
) -> FileChange:
    """The part that a verdict covers if it leaves `result` as the baseline (accept) or the current version (reject)."""
    checked(change, change.old if verdict == "accept" else change.new, result)
    old, new = (change.old, result) if verdict == "accept" else (result, change.new)
    part = compare(change.path, change.old_path, old, new, Numbering.fresh(change.old_path, ""))
    ids = {(hunk.kind, hunk.new, hunk.removed, hunk.added): hunk.id for hunk in change.hunks}
    hunks = tuple(
        structs.replace(hunk, id=ids.get((hunk.kind, hunk.new, hunk.removed, hunk.added), hunk.id))
        for hunk in part.hunks
        if hunk.kind != "rename" or with_rename
    )
    return structs.replace(change, old=old, new=new, hunks=hunks)


def part_on_lines(change: FileChange, verdict: Verdict, side: Side, spans: Sequence[Span]) -> FileChange:
    """The changes on these lines of one side, and no others. It has no hunks if the lines did not change."""
    old, new = split_lines(text_of(change.old)), split_lines(text_of(change.new))
    wanted = {line for span in spans for line in range(*span)}
    replacements, chosen_count, count = [], 0, 0
    for edit in _edits(change):
        pairs = list(_pairs(edit, old, new))
        chosen = _chosen(pairs, wanted, side, edit)
        chosen_count, count = chosen_count + len(chosen), count + len(pairs)
        lines = []
        for pair in pairs:
            takes_new = (pair in chosen) == (verdict == "accept")
            text, number = (new, pair.new) if takes_new else (old, pair.old)
            if number is not None:
                lines.append(text[number])
        replacements.append((edit.old, lines))
    target, source = (change.old, change.new) if verdict == "accept" else (change.new, change.old)
    model = target or source
    if not (chosen_count and model):
        return structs.replace(change, hunks=())
    if chosen_count == count and not (target and source):  # all of a file that came or went
        return part_between(change, verdict, source)
    if verdict == "reject":  # a notebook's outputs stay as they are now
        replacements += [(edit.old, new[slice(*edit.new)]) for edit in change.output_edits]
    result = list(old)
    for span, lines in sorted(replacements, reverse=True):
        result[slice(*span)] = lines
    return part_between(change, verdict, model.with_text(_joined(result), shared_encoding(model, source or model)))


def _edits(change: FileChange) -> Iterator[Edit]:
    """The runs of changed lines. A hunk may hold several, with an unchanged line between them."""
    for hunk in change.hunks:
        for old, new in diff(hunk.removed, hunk.added) if hunk.kind == "text" else ():
            yield Edit(
                Span(hunk.old.start + old.start, hunk.old.start + old.end),
                Span(hunk.new.start + new.start, hunk.new.start + new.end),
            )


def _pairs(edit: Edit, old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Pair]:
    removed, added = range(*edit.old), range(*edit.new)
    if len(removed) == len(added):
        yield from map(Pair, removed, added)
        return
    done_old = done_new = 0
    for at_old, at_new in similar_lines([readable(old[n]) for n in removed], [readable(new[n]) for n in added]):
        yield from (Pair(line, None) for line in removed[done_old:at_old])
        yield from (Pair(None, line) for line in added[done_new:at_new])
        yield Pair(removed[at_old], added[at_new])
        done_old, done_new = at_old + 1, at_new + 1
    yield from (Pair(line, None) for line in removed[done_old:])
    yield from (Pair(None, line) for line in added[done_new:])


def _chosen(pairs: Sequence[Pair], wanted: set[int], side: Side, edit: Edit) -> set[Pair]:
    """A line that only the other side has comes along if the lines above and below it are wanted, or all those that
    took its place."""
    own = range(*(edit.new if side == "new" else edit.old))
    if own and wanted.issuperset(own):
        return set(pairs)
    chosen, below = set(), own.start
    for pair in pairs:
        line = pair.new if side == "new" else pair.old
        if wanted.issuperset((below - 1, below) if line is None else (line,)):
            chosen.add(pair)
        below = below if line is None else line + 1
    return chosen


def _joined(lines: list[bytes]) -> bytes:
    """A file's last line may have had no end, and now have others after it."""
    end = b"\r\n" if any(line.endswith(b"\r\n") for line in lines) else b"\n"
    return b"".join([line if line.endswith(b"\n") else line + end for line in lines[:-1]] + lines[-1:])
