"""For each scope of a review, the order in which its files were listed."""

import msgspec

from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store


def load(store: Store, review: int, scope: str) -> list[str]:
    paths = store.value("SELECT paths FROM reading_orders WHERE review = ? AND scope = ?", review, scope)
    return msgspec.json.decode(paths or "[]", type=list[str])


def save(store: Store, review: int, scope: str, paths: list[str]) -> None:
    with store.transaction(durable=False):
        store.rows("INSERT OR REPLACE INTO reading_orders VALUES (?, ?, ?)", review, scope, json_list(paths))
