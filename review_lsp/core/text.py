"""Files are bytes, and a line ends at LF alone, as in git."""

import hashlib
import io
import re
from typing import NamedTuple

BOM = b"\xef\xbb\xbf"
ESCAPES = "backslashreplace"  # how to show bytes that do not decode, so that different ones differ

# These could hide a line from review: escape sequences can redraw the screen, and direction marks can reorder text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Span(NamedTuple):
    """Lines `start` up to but excluding `end`, counted from zero."""

    start: int
    end: int

    def touches(self, other: "Span") -> bool:
        """Whether the two share a line. An empty span touches the lines on both its sides."""
        if self.start == self.end or other.start == other.end:
            return self.start <= other.end and other.start <= self.end
        return self.start < other.end and other.start < self.end


def split_lines(data: bytes) -> list[bytes]:
    """The lines with their ends, so that joining them gives `data` back."""
    return io.BytesIO(data).readlines()


def count_lines(data: bytes) -> int:
    line_ends = data.count(b"\n")
    return line_ends + 1 if data and not data.endswith(b"\n") else line_ends


def readable(line: bytes) -> str:
    """A line as people see it: no BOM, no line end."""
    return line.removeprefix(BOM).removesuffix(b"\n").removesuffix(b"\r").decode(errors=ESCAPES)


def spelled_out(text: str) -> str:
    """`text` with its control characters and direction marks written as escapes."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="replace").encode() == data


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]  # git's own test


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
