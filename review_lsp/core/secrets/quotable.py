"""The values of a secret file, as other text might quote them."""

import re
from collections.abc import Iterator, Sequence

from review_lsp.core.secrets.file_values import value_spans
from review_lsp.core.secrets.secret import compiled
from review_lsp.core.secrets.secret_files import format_of
from review_lsp.core.text import BOM, ESCAPES

_SHORTEST_QUOTED = 4  # a shorter value, such as 1 or dev, is in any sentence
_SHORTEST_DISTINCTIVE = 8
_COMMONPLACE = r"""
      [A-Z]?[a-z]* (?: [\ ,._/-]+ [A-Z]?[a-z]* )*+  # words: production, app.settings, a comment
    | [\d.:]+                                       # a number or an address: 127.0.0.1
    | \w+:// [^@?]*                                 # a URL with no login and no query
"""


def values_of(paths: Sequence[str], *versions: bytes) -> set[bytes]:
    """The values that text about this file must not quote. Only a secret file has any."""
    return {value for data in versions for value in _quotable(paths, data) if len(value) >= _SHORTEST_QUOTED}


def distinctive_values_of(path: str, data: bytes) -> set[bytes]:
    return set(filter(is_distinctive, values_of([path], data)))


def is_distinctive(value: bytes) -> bool:
    """Whether no text would hold it by chance, whatever it is about."""
    return len(value) >= _SHORTEST_DISTINCTIVE and not compiled(_COMMONPLACE).fullmatch(value)


def _quotable(paths: Sequence[str], data: bytes) -> Iterator[bytes]:
    """Each value without its quotes, and with or without the comment after it."""
    written_as = format_of(*paths)
    if written_as is None:
        return
    data = data.removeprefix(BOM).decode(errors=ESCAPES).encode()  # no value may match half a character
    for start, end in value_spans(data, written_as):
        value = data[start:end]
        yield value.strip(b"\"'`")
        yield value.partition(b" #")[0].strip().strip(b"\"'`")
        if written_as == "opaque":
            yield from re.split(rb"[:@]", value)  # the fields of .pgpass and .git-credentials
