"""How much of a change a run looks at."""

from collections.abc import Sequence

from review_lsp.core.check_config import Preset
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.diff import Edit
from review_lsp.core.findings import Match


def risky_edits(subject: Subject, matches: Sequence[Match]) -> list[Edit]:
    """The edits at which a local rule found or called out anything."""
    return [
        edit
        for edit in subject.edits
        if any(match.span.touches(edit.old if match.side == "old" else edit.new) for match in matches)
    ]


def shows_whole_files(preset: Preset) -> bool:
    return preset == "deep"


def effort(preset: Preset) -> str | None:
    return "high" if preset == "deep" else None
