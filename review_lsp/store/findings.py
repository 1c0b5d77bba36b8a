"""Findings that must be remembered: a model's, an imported one, and any that was dismissed."""

from collections.abc import Collection

import msgspec
from msgspec import Struct

from review_lsp.core.remarks.comments import Anchor
from review_lsp.core.remarks.findings import Claim
from review_lsp.store.baselines import json_list
from review_lsp.store.comments import ANCHOR, anchor_columns, anchor_of
from review_lsp.store.database import Store

_decode_claim = msgspec.json.Decoder(Claim).decode


class StoredFinding(Struct, frozen=True):
    id: str
    claim: Claim
    anchor: Anchor
    dismissed: bool = False


def put(store: Store, review: int, finding: StoredFinding) -> None:
    store.rows(
        f"INSERT OR REPLACE INTO findings (id, review, claim, {ANCHOR}, dismissed)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(finding.id, review, msgspec.json.encode(finding.claim).decode(), *anchor_columns(finding.anchor)),
        finding.dismissed,
    )


def load(
    store: Store, review: int, paths: Collection[str] | None = None, *, dismissed: bool = False
) -> list[StoredFinding]:
    """All that are not fixed or, with `dismissed`, only the dismissed ones."""
    rows = store.rows(
        f"SELECT id, claim, dismissed, {ANCHOR} FROM findings WHERE review = ?1"
        " AND (?2 IS NULL OR path IN (SELECT value FROM json_each(?2))) AND dismissed >= ?3"
        " AND NOT EXISTS (SELECT 1 FROM in_force WHERE in_force.id = fixed) ORDER BY rowid",
        *(review, None if paths is None else json_list(paths), dismissed),
    )
    return [
        StoredFinding(key, _decode_claim(claim), anchor_of(anchor), bool(dismissed))
        for key, claim, dismissed, *anchor in rows
    ]


def set_dismissed(store: Store, review: int, key: str, dismissed: bool) -> None:
    store.rows("UPDATE findings SET dismissed = ? WHERE review = ? AND id = ?", dismissed, review, key)


def delete(store: Store, review: int, keys: Collection[str]) -> None:
    store.rows(
        "DELETE FROM findings WHERE review = ? AND id IN (SELECT value FROM json_each(?))", review, json_list(keys)
    )


def mark_fixed(store: Store, review: int, key: str, entry: int) -> None:
    store.rows("UPDATE findings SET fixed = ? WHERE review = ? AND id = ?", entry, review, key)


def inherit(store: Store, review: int, parent: int) -> None:
    store.rows(
        f"INSERT INTO findings (id, review, claim, {ANCHOR}, dismissed, fixed)"
        f" SELECT id, ?, claim, {ANCHOR}, dismissed, fixed FROM findings WHERE review = ?",
        *(review, parent),
    )
