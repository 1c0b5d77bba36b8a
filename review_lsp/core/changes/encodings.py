"""The one place where a file's bytes become text, and back. Inside, all text is UTF-8."""

import codecs
from typing import NamedTuple

from review_lsp.core.text import BOM, is_utf8

# The longer marks come first, because that of UTF-32LE starts with that of UTF-16LE.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32LE",
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
_ANY_MARK = tuple(_MARKS)


class Declared(NamedTuple):
    """What git is told about a path's encoding."""

    attribute: str = ""  # working-tree-encoding
    default: str = ""  # gui.encoding, for files that are not UTF-8


class Encoding(NamedTuple):
    name: str
    mark: bytes = b""

    @property
    def extends_ascii(self) -> bool:
        return "a\n".encode(self.name) == b"a\n"

    def encode(self, text: bytes) -> bytes:
        """Raises UnicodeError if this encoding lacks one of the characters."""
        if self == UTF8:
            return text
        return self.mark + text.decode(errors="surrogateescape").encode(self.name, "surrogateescape")


UNDECLARED = Declared()
UTF8 = Encoding("UTF-8")


def encoding_of(data: bytes, declared: Declared) -> Encoding:
    if data.startswith(_ANY_MARK):
        return next(Encoding(name, mark) for mark, name in _MARKS.items() if data.startswith(mark))
    if declared == UNDECLARED or data.startswith(BOM):
        return UTF8
    if declared.attribute:
        return Encoding(declared.attribute.upper())
    return UTF8 if is_utf8(data) else Encoding(declared.default.upper())


def decode(data: bytes, declared: Declared) -> tuple[Encoding, bytes]:
    """A file's encoding and its text, which that encoding turns into exactly `data` again.

    Bytes that do not decode stay as they are, to be shown as escapes.
    """
    encoding = encoding_of(data, declared)
    if encoding == UTF8:
        return UTF8, data
    try:
        text = data[len(encoding.mark) :].decode(encoding.name, "surrogateescape").encode(errors="surrogateescape")
        # Some encodings have two spellings of a character, and a rejection must not swap them.
        return (encoding, text) if encoding.encode(text) == data else (UTF8, data)
    except (UnicodeError, LookupError):
        return UTF8, data
