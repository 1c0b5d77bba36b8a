"""File contents, by digest."""

import zlib
from functools import lru_cache
from typing import NamedTuple

from review_lsp.core.changes.versions import DETAIL_LIMIT, Version
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.store.database import Store

_name = lru_cache(maxsize=8)(digest)  # each of a file's comments puts the same text


class StoredVersion(NamedTuple):
    """A version whose bytes are in the store."""

    mode: int
    digest: str


def kept(mode: int | None, text: str | None) -> StoredVersion | None:
    return StoredVersion(mode, text) if mode and text else None


def has(store: Store, name: str) -> bool:
    return bool(store.value("SELECT 1 FROM texts WHERE digest = ?", name))


def put(store: Store, data: bytes) -> str:
    """Call it in the transaction that stores the reference, or `purge` could come between."""
    name = _name(data) if len(data) <= DETAIL_LIMIT else digest(data)
    if not has(store, name):
        store.rows("INSERT OR IGNORE INTO texts VALUES (?, ?)", name, zlib.compress(data, 1))
    return name


def get(store: Store, name: str) -> bytes:
    try:
        return zlib.decompress(store.value("SELECT data FROM texts WHERE digest = ?", name) or b"")
    except zlib.error:
        raise ReviewError(
            _("The review store {file} has lost a text.").format(file=store.file), hint=_("Restore it from a backup.")
        ) from None


@lru_cache(maxsize=256)
def recent(store: Store, name: str) -> bytes:
    """Like `get`, for the small texts that every keystroke needs."""
    return get(store, name)


def version(store: Store, reference: StoredVersion | None) -> Version | None:
    if reference is None:
        return None
    data = get(store, reference.digest)
    return (
        Version(reference.mode, b"", large=reference.digest)
        if len(data) > DETAIL_LIMIT
        else Version(reference.mode, data)
    )
