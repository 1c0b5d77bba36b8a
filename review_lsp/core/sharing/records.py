"""The records that clones exchange, one JSON object a line.

Each record is the whole value of one `key`. Of two records with one key the greater `rank` wins, so they merge in any
order, and any number of times.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from review_lsp.core.language import _
from review_lsp.core.paths import encode_path
from review_lsp.core.remarks.comments import TEXT_LIMIT
from review_lsp.core.remarks.findings import Side

FORMAT = 1
RECORD_LIMIT = 2**20  # bytes
FILE_LIMIT = 4 * 2**20
EXCERPT_LINES = 40
EXCERPT_WIDTH = 1000  # characters
NAME_LIMIT = 200
MOST_HUNKS = 20_000  # in one verdict
LAST_CLOCK = 2**53
_PATH_LIMIT = 768  # bytes; with the worktree's root, it must fit the 1,024 of macOS
_FILE_NAME_LIMIT = 255

Uid = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
BlobId = Annotated[str, Meta(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})\Z")]
Name = Annotated[str, Meta(max_length=NAME_LIMIT)]
Line = Annotated[int, Meta(ge=1, le=2**31)]


class Signature(Struct, frozen=True):
    """Who a record says that it is from. Nothing proves it."""

    kind: Literal["person", "agent"]
    name: Name
    email: Name = ""


class Site(Struct, frozen=True):
    """Lines of a text, which is named by the id that git gives it. Without lines: the whole file."""

    blob: BlobId
    line: Line | None = None
    end_line: Line | None = None


class Place(Struct, frozen=True):
    path: str
    side: Side
    sites: Annotated[tuple[Site, ...], Meta(max_length=2)]  # the best first
    excerpt: Annotated[tuple[str, ...], Meta(max_length=EXCERPT_LINES)] = ()

    def __post_init__(self) -> None:
        if not is_valid_path(self.path):
            raise ValueError(_("the path is too long, or outside the worktree"))


def is_valid_path(path: str) -> bool:
    """Reading a longer one would fail, and every listing with it."""
    raw = encode_path(path)
    parts = raw.lower().split(b"/")
    fits = len(raw) <= _PATH_LIMIT and max(map(len, parts)) <= _FILE_NAME_LIMIT
    return fits and b"\0" not in raw and {b"", b".", b"..", b".git"}.isdisjoint(parts)


class _Record(Struct, frozen=True, kw_only=True, tag_field="type"):
    format: Literal[1] = 1
    clock: Annotated[int, Meta(ge=0, le=LAST_CLOCK)] = 0  # one more than that of the value that it replaces


class Message(_Record, frozen=True, tag="message"):
    """A comment, if `id` is `thread`, or else a reply."""

    thread: Uid
    id: Uid
    author: Signature
    text: Annotated[str, Meta(max_length=TEXT_LIMIT)]
    created: Annotated[float, Meta(ge=0, le=2**35)]
    deleted: bool = False
    replies: tuple[Uid, ...] = ()  # those that the author knew of when they deleted the comment


class Position(_Record, frozen=True, tag="position"):
    thread: Uid
    place: Place | None  # None: the whole review


class Resolution(_Record, frozen=True, tag="resolution"):
    thread: Uid
    author: Signature
    resolved: bool


class Dismissal(_Record, frozen=True, tag="dismissal"):
    """It names the finding, and has none of its words."""

    finding: Name
    author: Signature
    dismissed: bool
    rule: Name = ""
    place: Place | None = None


class Verdict(_Record, frozen=True, tag="verdict"):
    """What one clone accepted in one file, as fingerprints."""

    id: Uid
    file: Uid
    author: Signature
    base: BlobId | None = None
    accepted: Annotated[tuple[Uid, ...], Meta(max_length=MOST_HUNKS)] = ()


ThreadRecord = Message | Position | Resolution
Record = ThreadRecord | Dismissal | Verdict
DISMISSALS = "dismissals"


class _Versioned(Struct):
    format: int


encode = msgspec.json.encode
decode = msgspec.json.Decoder(Record).decode
_decode_version = msgspec.json.Decoder(_Versioned).decode


def subject(record: Record) -> str:
    """Records with one subject are read together."""
    if isinstance(record, Dismissal):
        return DISMISSALS
    return f"file:{record.file}" if isinstance(record, Verdict) else record.thread


def key(record: Record) -> str:
    """Unique within its subject."""
    if isinstance(record, Message | Verdict):
        return record.id
    return record.finding if isinstance(record, Dismissal) else str(record.__struct_config__.tag)


def rank(record: Record) -> tuple[int, bytes]:
    """The bytes decide between equal clocks, so that every clone decides alike."""
    return record.clock, encode(record)


def next_clock(replaced: Record | None) -> int:
    return min(replaced.clock + 1, LAST_CLOCK) if replaced else 1


class Parsed(NamedTuple):
    records: list[Record]
    problems: list[str]  # one for each line that was skipped


def parse(data: bytes) -> Parsed:
    parsed = Parsed([], [])
    for line in filter(bytes.strip, data.split(b"\n")):
        if len(line) > RECORD_LIMIT:
            parsed.problems.append(too_large(RECORD_LIMIT))
            continue
        try:
            if _decode_version(line).format > FORMAT:
                parsed.problems.append(_("written by a newer review-lsp; upgrade to read it"))
            else:
                parsed.records.append(decode(line))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            parsed.problems.append(malformed(str(error)[:100]))
    return parsed


def malformed(cause: str) -> str:
    return _("malformed ({cause})").format(cause=cause)


def too_large(limit: int) -> str:
    return _("over {size} MB").format(size=limit >> 20)


def into_files(lines: Iterable[bytes]) -> Iterator[bytes]:
    """As few files as the limit allows."""
    file = bytearray()
    for line in lines:
        if len(file) + len(line) >= FILE_LIMIT:
            yield bytes(file)
            file.clear()
        file += line + b"\n"
    if file:
        yield bytes(file)
