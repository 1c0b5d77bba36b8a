"""Renames to a name that is in use, which make two things one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from review_lsp.core.groups.differences import Difference
from review_lsp.core.groups.texts import Text
from review_lsp.core.syntax.imports import items
from review_lsp.core.syntax.outline import Member, outline


def clashing(old: Text, differences: Sequence[Difference]) -> set[Difference]:
    """Those whose new name the file defines or imports, or the same definition uses, and goes on doing so."""
    renames = [each for each in differences if each.is_rename and (each.bound or not each.imports)]
    if not old.code or not (names := {name for name in {each.after for each in renames} if name in old.text}):
        return set()
    changed = {at for each in differences if each.kind != "layout" for piece in each.pieces for at in range(*piece[:2])}
    uses = [
        (token, statement.starts[at], statement.is_import)
        for statement in old.code
        for at, token in enumerate(statement.tokens)
        if token in names and statement.is_name(at) and statement.starts[at] not in changed
        if not statement.is_import or any(span.end == at + 1 for span in items(statement, old.language))
    ]
    if not uses or not (members := list(_flat(outline(old.text, old.language) or ()))):
        return set()
    starts = [member.start for member in members]

    def holder(offset: int) -> Member:
        return members[bisect_right(starts, offset) - 1]

    def scope(offset: int) -> tuple[int, bool]:
        """A field's name is apart from a variable's."""
        return holder(offset).start, old.text[offset - 1 : offset] == "."

    in_file = {name for name, start, imported in uses if imported or holder(start).name.rpartition(".")[2] == name}
    in_scope = {(name, scope(start)) for name, start, _imported in uses}
    return {e for e in renames if e.after in in_file or (e.after, scope(e.pieces[0].old_start)) in in_scope}


def _flat(members: Sequence[Member]) -> Iterator[Member]:
    for member in members:
        yield from (member, *_flat(member.members))
