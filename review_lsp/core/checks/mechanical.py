"""A reviewer reads each mechanical change once: as one line and, for a repeated edit, one example."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.checks.presets import LeftOut
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.groups import Grouping, title
from review_lsp.core.language import ENGLISH, speaking
from review_lsp.core.secrets import mask


def without_groups(
    changes: Sequence[FileChange], grouping: Grouping, readers: Callable[[str], Hashable]
) -> tuple[list[FileChange], list[LeftOut]]:
    """Leave out the hunks that hold nothing but groups. Files with other `readers` get an example of their own."""
    repeats = {group.id for group in grouping.groups if group.kind == "repeat"}
    shown: set[tuple[str, Hashable]] = set()
    rest, skipped = [], Counter[str]()
    for change in changes:
        hunks = []
        for hunk in change.hunks:
            ids = grouping.explained.get(hunk.id, ())
            examples = {(id, readers(change.path)) for id in repeats.intersection(ids)}
            if ids and examples <= shown:
                skipped[change.path] += 1
            else:
                shown |= examples
                hunks.append(hunk)
        if hunks:
            rest.append(structs.replace(change, hunks=tuple(hunks)))
    return rest, [LeftOut(path, "grouped", count) for path, count in skipped.items()]


def with_titles(subjects: Sequence[Subject], grouping: Grouping) -> list[Subject]:
    """Each with the groups that reach into its file."""
    with speaking(ENGLISH):
        titles = [(set(group.paths), mask(title(group))) for group in grouping.groups]
    return [
        structs.replace(subject, groups=tuple(text for paths, text in titles if subject.path in paths))
        for subject in subjects
    ]
