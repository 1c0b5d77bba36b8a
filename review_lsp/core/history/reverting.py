"""Taking one commit's change out of a file that others have edited since."""

from collections.abc import Iterator, Sequence

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import Version, shared_encoding, text_of
from review_lsp.core.text import Span, split_lines

DISTINCTIVE = 8  # bytes; a shorter line, such as a closing bracket, may well be written twice by chance


def revert(made: Version | None, old: Version | None, onto: Version | None, tip: Version | None) -> Version | None:
    """`onto` without the change from `old` to `made`. Unlike a merge, this never gives up.

    A later edit to the changed lines goes with them, so that it shows too. `tip` is the file before anything was
    reverted: lines of `onto` that it lacks show already, and are kept.
    """
    if onto == made:
        return old
    if onto is None or onto == old:
        return onto
    encoding = shared_encoding(made or onto, old or onto, onto)
    if not (made and made.is_text and onto.is_text and (old is None or old.is_text) and encoding):
        carried, clean = carry(made, old, onto)
        return carried if clean else old
    reverted = onto.with_text(_revert_lines(made.text, text_of(old), onto.text, text_of(tip)), encoding)
    if old is None:
        return reverted if reverted.text else None
    return reverted.with_mode(old.mode if old.mode != made.mode else onto.mode)


def _revert_lines(made: bytes, old: bytes, onto: bytes, tip: bytes) -> bytes:
    made_lines, old_lines, onto_lines = split_lines(made), split_lines(old), split_lines(onto)
    ours = diff(made, old)
    added = {line for edit in ours for line in range(*edit.old)}
    restored = {edit.old.start: old_lines[slice(*edit.new)] for edit in ours}
    showing = {line for edit in diff(onto, tip) for line in range(*edit.old)}

    theirs = list(_by_line(diff(made, onto)))
    taken = {made_lines[line].strip() for edit in theirs for line in range(*edit.old) if line in added}
    moved = {line for line in taken if len(line) >= DISTINCTIVE}
    dropped = set(added)
    inserted: dict[int, list[bytes]] = {}
    for gone, came in theirs:
        lines = onto_lines[slice(*came)]
        if not added.isdisjoint(range(*gone)):
            if not (lines and showing.issuperset(range(*came))):
                continue
            for line in range(*gone):
                restored.pop(line, None)
        dropped.update(range(*gone))
        if lines != restored.get(gone.start):  # otherwise they put the old lines back themselves
            inserted[gone.start] = [line for line in lines if line.strip() not in moved]

    result: list[bytes] = []
    for at in range(len(made_lines) + 1):
        result += inserted.get(at, ()) if at in added else restored.get(at, ())
        result += restored.get(at, ()) if at in added else inserted.get(at, ())
        if at not in dropped:
            result += made_lines[at : at + 1]
    # A last line without an end may no longer be the last.
    return b"".join([line if line.endswith(b"\n") else line + b"\n" for line in result[:-1]] + result[-1:])


def _by_line(edits: Sequence[Edit]) -> Iterator[Edit]:
    """An edit that keeps the number of lines counts as one edit for each line."""
    for edit in edits:
        if edit.old.end - edit.old.start != edit.new.end - edit.new.start:
            yield edit
            continue
        for old, new in zip(range(*edit.old), range(*edit.new), strict=True):
            yield Edit(Span(old, old + 1), Span(new, new + 1))
