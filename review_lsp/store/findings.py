"""Findings that must be remembered: a model's, an imported one, and any that was dismissed."""

from collections.abc import Collection

import msgspec
from msgspec import Struct

from review_lsp.core.remarks.comments import Anchor
from review_lsp.core.remarks.findings import Claim
from review_lsp.store import events
from review_lsp.store.baselines import json_list
from review_lsp.store.comments import ANCHOR, anchor_of, anchor_values
from review_lsp.store.database import Store
from review_lsp.store.events import AUTOMATIC, Cause, Row

_decode_claim = msgspec.json.Decoder(Claim).decode


class StoredFinding(Struct, frozen=True):
    id: str
    claim: Claim
    anchor: Anchor
    dismissed: bool = False


def put(store: Store, review: int, finding: StoredFinding, cause: Cause = AUTOMATIC) -> None:
    values = {"claim": msgspec.json.encode(finding.claim).decode(), "dismissed": finding.dismissed, "fixed": None}
    events.put(store, cause, _row(review, finding.id), values | anchor_values(finding.anchor))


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


def set_dismissed(store: Store, review: int, key: str, dismissed: bool, cause: Cause) -> None:
    events.update(store, cause, _row(review, key), {"dismissed": dismissed})


def delete(store: Store, review: int, keys: Collection[str], cause: Cause = AUTOMATIC) -> None:
    with store.transaction():
        for key in keys:
            events.delete(store, cause, _row(review, key))


def mark_fixed(store: Store, review: int, key: str, cause: Cause) -> None:
    events.update(store, cause, _row(review, key), {"fixed": cause.entry})


def _row(review: int, key: str) -> Row:
    return Row("findings", {"review": review, "id": key})


def inherit(store: Store, review: int, parent: int) -> None:
    store.rows(
        f"INSERT INTO findings (id, review, claim, {ANCHOR}, dismissed, fixed)"
        f" SELECT id, ?, claim, {ANCHOR}, dismissed, fixed FROM findings WHERE review = ?",
        *(review, parent),
    )
