"""Masking the lines of a file. What is hidden depends on the file's names: a renamed file has two."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from review_lsp.core.secrets.copies import known_credentials, secret_spans
from review_lsp.core.secrets.detection import find
from review_lsp.core.secrets.file_values import value_spans
from review_lsp.core.secrets.masks import hide, mask_for
from review_lsp.core.secrets.secret import compiled
from review_lsp.core.secrets.secret_files import Format, format_of
from review_lsp.core.text import BOM, ESCAPES, Span, count_lines

# Languages in which a literal always has quotes.
_PROGRAM = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|swift|dart|php|rb|lua|cs|c|h|cc|cpp|hpp)$", re.I)
# A hunk's first line whose name may stand on the line above it.
_LONE_VALUE = r"""[ \t]+ (?: value:\  | [br]?["'`] \S{6,500} ["'`] ;? \r?$ )"""


def masked_lines(data: bytes, paths: Sequence[str], span: Span | None = None) -> list[str]:
    """The lines of the whole file `data`, or those of `span`, as they may leave: no line ends and no secrets."""
    program = all(_PROGRAM.search(path) for path in paths)
    lines = _masked(data, format_of(*paths), program, known_credentials())
    return list(lines[slice(*span)] if span else lines)


def masked_part(part: bytes, paths: Sequence[str], whole: bytes = b"") -> list[str]:
    """As `masked_lines`, for some lines of the file `whole`. If that lacks them, any may lie inside a key or value."""
    if not part:
        return []
    if (start := _offset_of(part, whole)) is not None:
        first = whole.count(b"\n", 0, start)
        return masked_lines(whole, paths, Span(first, first + count_lines(part)))
    if format_of(*paths):
        return list(_masked(part, "opaque", program=False, known=frozenset()))
    return plain_lines(hide(part, secret_spans(part, known_credentials())))


def _offset_of(lines: bytes, whole: bytes) -> int | None:
    if not lines.endswith(b"\n"):
        return len(whole) - len(lines) if whole == lines or whole.endswith(b"\n" + lines) else None
    if whole.startswith(lines):
        return 0
    line_end = whole.find(b"\n" + lines)
    return line_end + 1 if line_end >= 0 else None


def plain_lines(data: bytes) -> list[str]:
    """The lines with nothing hidden."""
    text = data.removeprefix(BOM).decode(errors=ESCAPES).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if data else []


def suspects(parts: Sequence[bytes]) -> set[bytes]:
    """Those of `parts` of ordinary files that may hold a secret. One search of all is far quicker than one of each."""
    ends = list(accumulate(len(part) + 1 for part in parts))
    found = secret_spans(b"\n".join(parts), known_credentials())
    spans = ((bisect_right(ends, start), bisect_right(ends, end)) for start, end in found)
    holders = {part for first, last in spans for part in parts[first : last + 1]}
    return holders.union(filter(compiled(_LONE_VALUE).match, parts))


def unguessable(data: bytes, paths: Sequence[str]) -> bytes:
    """What to hash for an id that leaves the machine. A plain hash of a secret would let a reader test guesses."""
    return mask_for(data) if format_of(*paths) or find(data) else data


@lru_cache(maxsize=4)  # a file's hunks share its two sides
def _masked(data: bytes, written_as: Format | None, program: bool, known: frozenset[bytes]) -> tuple[str, ...]:
    text = data.removeprefix(BOM)
    if written_as:
        hidden = hide(text, value_spans(text, written_as))
    else:
        hidden = hide(text, secret_spans(text, known, program=program, whole=True))
    return tuple(plain_lines(hidden or data))
