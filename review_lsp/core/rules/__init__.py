"""Local rules: what can be said about a change without a model."""

import re
from collections.abc import Sequence

from review_lsp.core.diff import Edit
from review_lsp.core.findings import Claim, Match, Severity
from review_lsp.core.language import N_, _
from review_lsp.core.text import Span

_RULES: dict[str, tuple[Severity, str, bytes]] = {
    "conflict-marker": ("high", N_("Conflict marker"), rb"^<{7} "),
    "test-skipped": ("medium", N_("Test skipped"), rb"@pytest\.mark\.skip\b|\b(?:it|test|describe)\.skip\("),
    "stub": ("medium", N_("Stub left in place of code"), rb"\braise NotImplementedError\b|\btodo!\("),
}
RULE_IDS = frozenset(_RULES)


def scan(path: str, old: Sequence[bytes], new: Sequence[bytes], edits: Sequence[Edit]) -> list[Match]:
    """What the rules find in the hunks `edits` of one file."""
    before = {line.strip() for edit in edits for line in old[slice(*edit.old)]}
    return [
        Match(Claim("rule", rule, severity, _(title)), Span(number, number + 1))
        for edit in edits
        for number in range(*edit.new)
        if new[number].strip() not in before
        for rule, (severity, title, pattern) in _RULES.items()
        if re.search(pattern, new[number])
    ]
