"""An editor's text is not its file's bytes: editors drop a BOM, even out line ends and decode other encodings."""

import re
from typing import NamedTuple

from review_lsp.core.changes.diff import diff
from review_lsp.core.text import BOM, is_utf8, split_lines

_LONE_CR = re.compile(rb"\r(?!\n)")
_NOT_ASCII = bytes(range(128, 256))
_DOUBLE_BYTE = re.compile(rb"[\x80-\xff].?")  # in Shift JIS and GBK, a character's second byte may look like ASCII


class Reading(NamedTuple):
    """How an editor shows one state of a file. Its texts are in UTF-8."""

    data: bytes
    text: bytes
    pieces: tuple[bytes, ...] | None = None  # the bytes behind each line of `text`, unless only a BOM differs

    @property
    def _bom(self) -> bytes:
        return BOM if self.data.startswith(BOM) and not self.text.startswith(BOM) else b""

    def bytes_of(self, text: bytes) -> bytes:
        """What the file would hold for `text`. Unchanged lines keep their bytes."""
        if text == self.text:
            return self.data
        return self._bom + (text if self.pieces is None else b"".join(self._pieces_of(text)))

    def breaks(self, text: bytes) -> list[int]:
        """The lines of `text` that end at a lone CR, where the file's line goes on."""
        if self.pieces is None or not _LONE_CR.search(self.data):
            return []
        return [number for number, piece in enumerate(self._pieces_of(text)[:-1]) if piece.endswith(b"\r")]

    def text_for(self, data: bytes, now: bytes, *, tidies: bool) -> bytes | None:
        """The text that the editor would save as exactly `data`, if a buffer that holds `now` can be given it.

        An editor that `tidies` ends the last line when it saves, and evens out the line ends of inserted text.
        """
        text = data.removeprefix(self._bom)
        if self.pieces is not None or not data.startswith(self._bom) or text.startswith(BOM) != now.startswith(BOM):
            return None
        ends, wanted = _line_ends(now) or _line_ends(self.text), _line_ends(text)
        if not is_utf8(text) or _LONE_CR.search(text + b" " + now) or not wanted <= (ends or {b"\n"}):
            return None
        return None if tidies and (len(ends) > 1 or not text.endswith(b"\n")) else text

    def _pieces_of(self, text: bytes) -> list[bytes]:
        pieces, lines = list(self.pieces or ()), split_lines(text)
        end = b"\r\n" if _line_ends(self.data) == {b"\r\n"} else b"\n"
        for old, new in reversed(diff(self.text, text)):
            typed = lines[new.start : new.end]
            pieces[old.start : old.end] = [line if b"\r\n" in line else line.replace(b"\n", end) for line in typed]
        # The file's last line may have had no end, and now have others after it.
        return [piece if piece.endswith((b"\n", b"\r")) else piece + end for piece in pieces[:-1]] + pieces[-1:]


def read_as(text: bytes, data: bytes, *, fresh: bool = False, is_converted: bool = False) -> Reading | None:
    """The reading by which `text` is the file `data`; None if they really differ.

    `fresh` says that the editor has just read or written the file, so any decoding of it is believed.
    `is_converted` says that `data` is our decoding of the file, which the editor may have decoded otherwise.
    """
    body = data if text.startswith(BOM) else data.removeprefix(BOM)
    if text == body:
        return Reading(data, text)
    lines, decoded = split_lines(text), is_utf8(body) and not (is_converted and fresh)
    for pieces in (split_lines(body), body.splitlines(keepends=True)):
        pieces = pieces or [b""]  # Neovim sends an empty file as one empty line
        if len(pieces) == len(lines) and all(
            _shows(line.rstrip(b"\r\n"), piece.rstrip(b"\r\n"), decoded, fresh)
            for line, piece in zip(lines, pieces, strict=True)
        ):
            return Reading(data, text, tuple(pieces))
    return None


def usual_reading(data: bytes) -> Reading:
    """How most editors would show `data`, for a buffer that had edits from the start."""
    text = data.removeprefix(BOM).decode(errors="replace").encode()
    return read_as(text, data, fresh=True) or Reading(data, data)


def _shows(line: bytes, piece: bytes, decoded: bool, fresh: bool) -> bool:
    if decoded or piece.isascii():
        return line == piece
    forms = (piece.translate(None, _NOT_ASCII), _DOUBLE_BYTE.sub(b"", piece))
    return not line.isascii() and (fresh or line.translate(None, _NOT_ASCII) in forms)


def _line_ends(text: bytes) -> set[bytes]:
    crlf = text.count(b"\r\n")
    return {end for end, count in ((b"\r\n", crlf), (b"\n", text.count(b"\n") - crlf)) if count}
