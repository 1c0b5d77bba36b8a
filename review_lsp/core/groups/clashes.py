"""Renames to a name that is in use, which make two things one."""

from collections.abc import Iterator, Sequence

from review_lsp.core.groups.differences import Difference
from review_lsp.core.groups.texts import Text
from review_lsp.core.syntax.imports import items
from review_lsp.core.syntax.outline import Member, outline


def clashing(old: Text, differences: Sequence[Difference]) -> set[Difference]:
    """Those whose new name the file defines or imports, or the same definition uses, and goes on doing so."""
    renames = [each for each in differences if each.is_rename and (each.bound or not each.imports)]
    renames = [each for each in renames if each.after in old.text]
    if not renames or not old.code:
        return set()
    names = {each.after for each in renames}
    changed = [piece[:2] for each in differences if each.kind != "layout" for piece in each.pieces]
    uses = [
        (token, statement.starts[at], statement.is_import)
        for statement in old.code
        for at, token in enumerate(statement.tokens)
        if token in names and statement.is_name(at)
        if not statement.is_import or any(span.end == at + 1 for span in items(statement, old.language))
        if not any(start <= statement.starts[at] < end for start, end in changed)
    ]
    members = list(_flat(outline(old.text, old.language) or ())) if uses else []

    def holder(offset: int) -> Member | None:
        return next((member for member in reversed(members) if member.start <= offset < member.end), None)

    def is_field(offset: int) -> bool:
        return old.text[offset - 1 : offset] == "."

    def clashes(name: str, place: int) -> bool:
        return any(
            (is_field(start) == is_field(place) and (is_import or holder(start) is holder(place)))
            or ((member := holder(start)) and member.name.rpartition(".")[2] == name)
            for token, start, is_import in uses
            if token == name
        )

    return {each for each in renames if uses and clashes(each.after, each.pieces[0].old_start)}


def _flat(members: Sequence[Member]) -> Iterator[Member]:
    for member in members:
        yield from (member, *_flat(member.members))
