"""Reading the patches that GitHub gives."""

import re

from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import Span

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def takes_comment(patch: str, side: Side, span: Span) -> bool:
    """GitHub takes a comment only on lines that one hunk of its diff shows."""
    for header in _HEADER.findall(patch):
        first, count = header[:2] if side == "old" else header[2:]
        start = int(first) - 1
        if start <= span.start and span.end <= start + int(count or 1):
            return True
    return False


def last_lines(hunk: str, side: Side, count: int) -> list[str]:
    """The lines of one side that a hunk ends with."""
    signs = (" ", "-") if side == "old" else (" ", "+")
    return [line[1:].removesuffix("\r") for line in hunk.split("\n") if line.startswith(signs)][-count:]
