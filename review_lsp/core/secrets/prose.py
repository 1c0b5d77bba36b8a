"""Masking text that belongs to no file: comments, replies, findings and the output of commands."""

from collections.abc import Collection

from review_lsp.core.secrets.copies import known_credentials, secret_spans
from review_lsp.core.secrets.masks import hide


def mask(text: str, values: Collection[bytes] = ()) -> str:
    """`text` with detected secrets and the given `values` hidden, line for line."""
    data = text.encode(errors="surrogatepass")
    return hide(data, secret_spans(data, known_credentials().union(values))).decode(errors="surrogatepass")
