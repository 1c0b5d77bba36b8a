"""Where the patterns for text match in one side of one hunk, before anything is known of the rest of the file."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from review_lsp.core import secrets
from review_lsp.core.remarks.findings import Severity
from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.library import Patterns, compiled, text_index
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import Hit, Pattern, Rule
from review_lsp.core.text import split_lines

CONTEXT = 3  # lines around a hunk: a change can empty a handler whose first line it leaves alone
ANYWHERE = ("code", "comment", "string")

# core/secrets does the matching, so that what is reported is also what is masked.
_SEVERITIES: dict[str, Severity] = {"token": "critical", "key": "high", "named": "high", "doubtful": "medium"}
_SECRETS = {
    kind: Pattern(within=("code", "comment", "string"), severity=severity) for kind, severity in _SEVERITIES.items()
}


@remembered
def find_hits(patterns: Patterns, window: bytes, first: int, count: int, additions: bool) -> tuple[Hit, ...]:
    """The hits that involve the `count` lines from line `first` of `window`.

    Without `additions`, the rules that speak only of added code are left out.
    """
    window = window.replace(b"\r\n", b"\n")
    lines = split_lines(window)
    starts = [0, *accumulate(map(len, lines))]
    hashes: dict[tuple[int, int], int] = {}  # a minified line may hold thousands of hits

    def squeezed(start: int, end: int) -> int:
        if (start, end) not in hashes:
            hashes[start, end] = hash(b"".join(b"".join(lines[start:end]).split()))
        return hashes[start, end]

    hits = []
    for rule, pattern, begin, stop in _matches(patterns, window, starts[first], starts[first + count], additions):
        start, end = bisect_right(starts, begin) - 1, bisect_right(starts, stop - 1)
        if start < first + count and first < end:
            place = start - first, end - first, begin - starts[start]
            gist = hash(b"".join(window[begin:stop].split()))
            hits.append(
                Hit(rule, pattern, *place, "", squeezed(start, end), gist, 0, pattern.severity or rule.severity)
            )
    return tuple(hits)


def _matches(
    patterns: Patterns, window: bytes, begin: int, stop: int, additions: bool
) -> Iterator[tuple[Rule, Pattern, int, int]]:
    for pattern in text_index(patterns, additions).called_for(window):
        regex = compiled(pattern.text)
        for found in regex.finditer(window) if r"\n" in pattern.text else regex.finditer(window, begin, stop):
            yield patterns.rule_of[pattern], pattern, found.start(), found.end()
    found_secrets = secrets.find(window, program=patterns.program) if additions else []
    for kind, run in groupby(found_secrets, lambda secret: secret.kind):
        spans = [(secret.start, secret.end) for secret in run]
        if kind in _SECRETS:
            for start, end in [(spans[0][0], spans[-1][1])] if kind == "key" else spans:
                yield RULES["secret"], _SECRETS[kind], start, end
