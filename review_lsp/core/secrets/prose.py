"""Masking text that belongs to no file: comments, replies, findings and the output of commands."""

import re
from collections.abc import Iterator, Sequence

from review_lsp.core.secrets.detection import find
from review_lsp.core.secrets.file_values import value_spans
from review_lsp.core.secrets.masks import hide
from review_lsp.core.secrets.secret_files import Format, format_of
from review_lsp.core.text import BOM

_SHORTEST_QUOTED = 4  # a shorter value, such as 1 or dev, is in any sentence


def mask(text: str) -> str:
    """`text` with detected secrets hidden, line for line."""
    data = text.encode(errors="surrogatepass")
    return hide(data, ((secret.start, secret.end) for secret in find(data))).decode(errors="surrogatepass")


def mask_about(text: str, paths: Sequence[str], *versions: bytes) -> str:
    """As `mask`, for text about a file. If that is a secret file, the values in its `versions` are hidden too."""
    if written_as := format_of(*paths):
        data = text.encode(errors="replace")
        quoted = {value for version in versions for value in _values(version, written_as) if value in data}
        if quoted:
            longest_first = b"|".join(map(re.escape, sorted(quoted, key=len, reverse=True)))
            text = hide(data, (found.span() for found in re.finditer(longest_first, data))).decode(errors="replace")
    return mask(text)


def _values(data: bytes, written_as: Format) -> Iterator[bytes]:
    """As a sentence would quote them: with or without their quotes, and the comment after them."""
    data = data.removeprefix(BOM)
    for start, end in value_spans(data, written_as):
        value = data[start:end]
        forms = [value.strip(b"\"'`"), value.partition(b" #")[0].strip().strip(b"\"'`")]
        if written_as == "opaque":
            forms += re.split(rb"[:@]", value)  # the fields of .pgpass and .git-credentials
        yield from (form for form in forms if len(form) >= _SHORTEST_QUOTED)
