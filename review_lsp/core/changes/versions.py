"""One state of one path. A path that is absent has the version None."""

import hashlib
import zlib
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from review_lsp.core.changes.encodings import UNDECLARED, UTF8, Declared, Encoding, decode
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest, is_binary

FILE = 0o100644
EXECUTABLE = 0o100755
LINK = 0o120000
SUBMODULE = 0o160000

DETAIL_LIMIT = 5 * 2**20  # a larger file is one hunk, and stays out of memory
KEEP_LIMIT = 500 * 2**20  # a larger file cannot be kept in the store, so it gets no verdict
_WORTH_PACKING = 2000


class Summary(NamedTuple):
    """What a listing needs to know of a content, so that it need not read the bytes."""

    digest: str
    size: int  # in memory
    is_large: bool
    is_binary: bool
    has_cr: bool


class Version:
    """A mode and bytes, as in the working tree. A link's bytes are its target, a submodule's its commit.

    `data` is what is compared, stored and written. `text` is what is shown, searched and cut into lines.
    """

    declared = UNDECLARED

    def __init__(self, mode: int, data: bytes, *, oid: str = "", large: str = "") -> None:
        self.mode = mode
        self._data: bytes | None = data  # None while the bytes are packed, or not yet loaded
        self._packed = b""
        self._load: Callable[[], bytes] | None = None
        self.size = len(data)
        self.oid = oid  # git's name for it, when it came from there
        self.large = large  # past DETAIL_LIMIT: the digest, which stands in for `data`

    @classmethod
    def read(cls, mode: int, size: int, read: Callable[[int], bytes], oid: str = "") -> "Version":
        if size <= DETAIL_LIMIT:
            return cls(mode, read(size), oid=oid)
        hashed = hashlib.sha256()
        while size and (chunk := read(min(size, 2**20))):
            hashed.update(chunk)
            size -= len(chunk)
        return cls(mode, b"", oid=oid, large=hashed.hexdigest())

    @classmethod
    def of(cls, mode: int, data: bytes, oid: str = "") -> "Version":
        return cls(mode, data, oid=oid) if len(data) <= DETAIL_LIMIT else cls(mode, b"", oid=oid, large=digest(data))

    @classmethod
    def lazy(cls, mode: int, summary: Summary, load: Callable[[], bytes], oid: str, declared: Declared) -> "Version":
        """A version that calls `load` only if its bytes are needed. Comparing versions does not need them."""
        version = cls(mode, b"", oid=oid, large=summary.digest if summary.is_large else "")
        version.declared = declared
        if not summary.is_large:
            version._data, version._load, version.size = None, load, summary.size
            version.digest, version._is_binary, version.has_cr = summary.digest, summary.is_binary, summary.has_cr
        return version

    @property
    def data(self) -> bytes:
        if (data := self._data) is None:
            data = self._data = self._load() if self._load and not self._packed else zlib.decompress(self._packed)
        return data

    @property
    def text(self) -> bytes:
        return self._decoded[1] if self._decoded else self.data

    @property
    def encoding(self) -> Encoding:
        return self._decoded[0] if self._decoded else UTF8

    @cached_property
    def _decoded(self) -> tuple[Encoding, bytes] | None:
        """None if the bytes are the text."""
        encoding, text = decode(self.data, self.declared) if self.is_file else (UTF8, b"")
        return None if encoding == UTF8 else (encoding, text)

    def peek(self) -> bytes:
        """The text, leaving the bytes packed if they are."""
        return zlib.decompress(self._packed) if self._packed and not self._decoded else self.text

    def pack(self) -> None:
        """Hold the bytes compressed until they are next read."""
        if (data := self._data) and len(data) > _WORTH_PACKING:
            self.summary()  # computed now, while the bytes are at hand
            self._packed = self._packed or zlib.compress(data, 1)
            self._data = None

    def summary(self) -> Summary:
        return Summary(self.digest, self.size, bool(self.large), self._is_binary, self.has_cr)

    @cached_property
    def has_cr(self) -> bool:
        return b"\r" in self.data

    @cached_property
    def _is_binary(self) -> bool:
        return is_binary(self.text)

    @cached_property
    def digest(self) -> str:
        return self.large or digest(self.data)

    @property
    def key(self) -> str:
        """Names the content, without hashing what git has hashed already."""
        return self.oid or self.digest

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)

    @property
    def is_text(self) -> bool:
        return self.is_file and not self.large and not self._is_binary

    def same_content(self, other: "Version") -> bool:
        if self._data is None or other._data is None:
            return self.digest == other.digest
        return self.large == other.large and self.data == other.data

    def with_mode(self, mode: int) -> "Version":
        return Version(mode, self.data, oid=self.oid, large=self.large).read_as(self.declared)

    def read_as(self, declared: Declared) -> "Version":
        if declared == self.declared:
            return self
        version = Version(self.mode, self.data, oid=self.oid, large=self.large)
        version.declared = declared
        return version

    def with_text(self, text: bytes, encoding: Encoding | None = None) -> "Version":
        """Other text, in this file's encoding unless one is given."""
        encoding = encoding or self.encoding
        try:
            return Version(self.mode, encoding.encode(text)).read_as(self.declared)
        except UnicodeError:
            raise ReviewError(
                _("The file is in {encoding}, which lacks a character of this text.").format(encoding=encoding.name),
                hint=_("If its encoding has changed, decide on that change too. Otherwise edit the file by hand."),
            ) from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Version) and self.mode == other.mode and self.same_content(other)

    def __repr__(self) -> str:
        return f"Version({self.mode:o}, {self.large or self.data[:200]!r})"


def identity(version: Version | None) -> tuple[int, str] | None:
    """Equal for equal versions, and small: what stands for a version in a cache's key."""
    return (version.mode, version.digest + "/".join(version.declared).rstrip("/")) if version else None


def text_of(version: Version | None) -> bytes:
    """The lines of a version; none if it is absent or not text."""
    return version.text if version and version.is_text else b""


def with_buffer(disk: Version | None, text: bytes) -> Version:
    """The file as an editor would save `text`. One that cannot keep the encoding offers UTF-8."""
    if disk is None:
        return Version.of(FILE, text)
    try:
        data = disk.encoding.encode(text)
    except UnicodeError:
        data = text
    return Version.of(disk.mode, data).read_as(disk.declared)


def read_alike(*versions: Version) -> list[Version]:
    """Versions of one file. Those from the store do not know what is declared for it, so they learn it here."""
    declared = next((version.declared for version in versions if version.declared != UNDECLARED), UNDECLARED)
    return [version.read_as(declared) if version.declared == UNDECLARED else version for version in versions]


def shared_encoding(*versions: Version) -> Encoding | None:
    """The encoding that all of them are in. Plain ASCII is in most."""
    encodings = {version.encoding for version in versions}
    if len(encodings) > 1 and all(encoding.extends_ascii for encoding in encodings):
        encodings = {version.encoding for version in versions if not version.data.isascii()} or {UTF8}
    return encodings.pop() if len(encodings) == 1 else None
