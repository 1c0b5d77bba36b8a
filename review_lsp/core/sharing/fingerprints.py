"""Naming accepted changes without their text. One that holds a secret gets a name that only this machine can match."""

from hashlib import blake2b

from msgspec import msgpack

from review_lsp.core.changes.diff import diff, diff_with_lines
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.secrets import is_secret_file, unguessable
from review_lsp.core.text import Span


def fingerprint(*parts: object) -> str:
    return blake2b(msgpack.encode(parts), digest_size=16).hexdigest()


def of_file(path: str, base: Version | None, accepted: Version | None) -> str:
    """The whole change, whatever its kind."""
    return fingerprint(path, _content(path, base), _content(path, accepted))


def _content(path: str, version: Version | None) -> object:
    if version is None:
        return None
    is_searched = version.is_text or is_secret_file(path)
    return version.mode, version.large or (unguessable(version.data, [path]) if is_searched else version.data)


def of_edits(path: str, base: Version | None, accepted: Version | None) -> list[str]:
    """One for each hunk between two texts."""
    if not (base and accepted and base.is_text and accepted.is_text):
        return []
    edits = diff_with_lines(base.data, accepted.data, join=1)
    return [_of_edit(path, gone, removed, added) for gone, _came, removed, added in edits]


def of_hunks(change: FileChange, base: bytes) -> dict[str, str]:
    """By id, what each text hunk would be called if it had been accepted on `base`, at the same place."""
    edits = diff(text_of(change.old), base)
    return {
        hunk.id: _of_edit(change.old_path, follow(edits, hunk.old), hunk.removed, hunk.added)
        for hunk in change.hunks
        if hunk.kind == "text" and change.old and change.new
    }


def _of_edit(path: str, span: Span, removed: bytes, added: bytes) -> str:
    return fingerprint(path, span, unguessable(removed, [path]), unguessable(added, [path]))
