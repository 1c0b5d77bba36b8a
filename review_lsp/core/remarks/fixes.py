"""Applying a finding's suggested fix to a file's bytes."""

from review_lsp.core.changes.merge import splice
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Reach
from review_lsp.core.secrets import MASK
from review_lsp.core.text import BOM, Span, is_utf8, split_lines


def lines_to_fix(data: bytes, span: Span, reach: Reach | None) -> Span | None:
    """The lines that the fix of a finding on `span` replaces. None if the lines in `reach` have changed."""
    if reach is None:
        return span
    start, seen = span.start - reach.above, split_lines(reach.text.encode())
    lines = Span(start, start + len(seen))
    return lines if start >= 0 and split_lines(data)[slice(*lines)] == seen else None


def with_fix(data: bytes, span: Span, fix: str) -> bytes:
    """`data` with `fix` for the lines `span`, keeping their line ends and the BOM. An empty fix removes them."""
    lines = split_lines(data)
    old, new = b"".join(lines[slice(*span)]), fix.encode().removeprefix(BOM).replace(b"\r\n", b"\n")
    # The fix's author saw masks in place of secrets, and U+FFFD in place of bytes that are not UTF-8.
    if new.count(MASK) > old.count(MASK) or not is_utf8(old):
        raise ReviewError(
            _("This fix could overwrite a secret, or text that is not UTF-8."), hint=_("Make the change by hand.")
        )
    if new:
        new = new.removesuffix(b"\n")
        if old.endswith(b"\n"):
            new += b"\n"
    if b"\r\n" in (old if b"\n" in old else data):
        new = new.replace(b"\n", b"\r\n")
    if old.startswith(BOM):
        new = BOM + new
    return splice(data, [(span, new)])
