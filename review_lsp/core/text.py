"""Files are bytes, and a line ends at LF alone, as in git."""

import hashlib
import io
from typing import NamedTuple

BOM = b"\xef\xbb\xbf"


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
    return data.count(b"\n") + (bool(data) and not data.endswith(b"\n"))


def readable(line: bytes) -> str:
    """A line as people see it: no BOM, no line end."""
    return line.removeprefix(BOM).removesuffix(b"\n").removesuffix(b"\r").decode(errors="replace")


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]  # git's own test


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
