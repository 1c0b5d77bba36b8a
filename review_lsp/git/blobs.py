"""Git's blobs, in the form that they have in the working tree."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import cycle
from threading import Lock
from typing import NamedTuple

from review_lsp.core.changes.encodings import Declared
from review_lsp.core.changes.versions import SUBMODULE, Version
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import decode_path, encode_path
from review_lsp.core.text import is_binary
from review_lsp.git.repository import Repository
from review_lsp.git.trees import TreeEntry

_MANY = 300  # blobs


class Attributes(NamedTuple):
    filtered: bool  # only git can turn the blob into the file
    normalised: bool  # git sees no change in its line ends
    crlf: bool  # git checks it out with CRLF
    generated: bool
    declared: Declared


def read_attributes(repository: Repository, paths: Collection[str]) -> dict[str, Attributes]:
    if not paths:
        return {}
    asked = b"".join(encode_path(path) + b"\0" for path in paths)
    fields = repository.run("check-attr", "-z", "--all", "--stdin", stdin=asked).split(b"\0")
    marks: dict[str, dict[bytes, bytes]] = {}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        marks.setdefault(decode_path(path), {})[name] = value
    plain = _attributes({}, repository.settings)
    return {path: _attributes(marks[path], repository.settings) if path in marks else plain for path in paths}


def _attributes(marks: dict[bytes, bytes], settings: Mapping[str, str]) -> Attributes:
    text, eol, auto = marks.get(b"text"), marks.get(b"eol"), settings.get("core.autocrlf", "false")
    normalised = text != b"unset" and (text is not None or eol in (b"lf", b"crlf") or auto != "false")
    native = settings.get("core.eol", "native").replace("native", "crlf" if os.linesep == "\r\n" else "lf")
    crlf = eol == b"crlf" if eol else auto == "true" or (auto == "false" and native == "crlf")
    encoding = marks.get(b"working-tree-encoding", b"").decode(errors="replace")
    return Attributes(
        filtered=any(marks.get(name, b"unset") != b"unset" for name in (b"filter", b"ident", b"working-tree-encoding")),
        normalised=normalised,
        crlf=normalised and crlf,
        generated=marks.get(b"linguist-generated") in (b"set", b"true"),
        declared=Declared("" if encoding in ("set", "unset") else encoding, settings.get("gui.encoding", "")),
    )


def read_blobs(repository: Repository, entries: Collection[TreeEntry]) -> Iterator[Version | None]:
    """Each blob as git stores it, or None where git no longer has it."""
    oids = [entry.oid for entry in entries]
    if not oids:
        return
    count = 2 if len(oids) > _MANY else 1  # git unpacks more slowly than we read, so two processes take turns
    with ExitStack() as stack:
        answers = [
            stack.enter_context(repository.stream("cat-file", "--batch", "--buffer", lines=oids[turn::count]))
            for turn in range(count)
        ]
        for entry, answer in zip(entries, cycle(answers), strict=False):
            header = answer.readline().split()
            if len(header) < 3:
                yield None
                continue
            yield Version.read(entry.mode, int(header[2]), answer.read, entry.oid)
            answer.read(1)


def check_out(
    repository: Repository, entries: Mapping[str, TreeEntry], attributes: Mapping[str, Attributes]
) -> dict[str, Version]:
    """The versions that a checkout of these entries would write."""
    versions = {path: Version(SUBMODULE, e.oid.encode()) for path, e in entries.items() if e.mode == SUBMODULE}
    blobs = {path: entry for path, entry in entries.items() if path not in versions}
    for (path, entry), blob in zip(blobs.items(), read_blobs(repository, blobs.values()), strict=True):
        if blob is None:
            raise ReviewError(
                _("git cannot read its copy of {path}.").format(path=path), hint=_("Run `git fetch` or `git fsck`.")
            )
        marks = attributes[path]
        if blob.is_file and (marks.filtered or (marks.crlf and blob.large)):
            blob = Version.of(entry.mode, checked_out_bytes(repository, path, entry.oid), entry.oid)
        elif marks.crlf and blob.is_file and not is_binary(blob.data) and b"\r" not in blob.data:
            blob = Version(entry.mode, blob.data.replace(b"\n", b"\r\n"), oid=entry.oid)
        versions[path] = blob.read_as(marks.declared)
    return versions


class LazyCheckout:
    """Reads blobs when they are asked for. The more requests there have been, the further it reads ahead."""

    def __init__(
        self, repository: Repository, entries: Mapping[str, TreeEntry], attributes: Mapping[str, Attributes]
    ) -> None:
        self._repository = repository
        self._entries = entries
        self._attributes = attributes
        self._unread = sorted(entries)
        self._ready: dict[str, Version] = {}
        self._requests = 0
        self._lock = Lock()

    def read(self, path: str) -> bytes:
        with self._lock:
            if path not in self._ready:
                start = bisect_right(self._unread, path)
                ahead = self._unread[start : start + 4 * self._requests]
                wanted = {name: self._entries[name] for name in (path, *ahead)}
                self._ready |= check_out(self._repository, wanted, self._attributes)
                self._unread = [name for name in self._unread if name not in wanted]
            self._requests += 1
            return self._ready.pop(path).data


def checked_out_bytes(repository: Repository, path: str, oid: str) -> bytes:
    return repository.run("cat-file", "--filters", f"--path={path}", oid)


def size_of(repository: Repository, oid: str) -> int:
    return int(repository.run("cat-file", "-s", oid))


def stored_bytes(repository: Repository, oid: str) -> bytes:
    return repository.run("cat-file", "blob", oid)


def write_blobs(repository: Repository, contents: Sequence[bytes]) -> list[str]:
    """Store bytes in git as they are, all with one process. Returns their ids."""
    stream = b"".join(b"blob\nmark :1\ndata %d\n%b\nget-mark :1\n" % (len(data), data) for data in contents)
    return repository.run("fast-import", "--quiet", stdin=stream).decode().split() if contents else []


def write_cleaned(repository: Repository, path: str, data: bytes) -> str:
    """Store a file's bytes in git as `git add` would."""
    asked = ("-c", "core.safecrlf=false", "hash-object", "-w", f"--path={path}", "--stdin")
    return repository.run(*asked, stdin=data).decode().strip()
