"""The tour that an agent last wrote for a review."""

import msgspec

from review_lsp.core.checks.tours import Tour
from review_lsp.store.database import Store


def load(store: Store, review: int) -> Tour | None:
    tour = store.value("SELECT tour FROM tours WHERE review = ?", review)
    return msgspec.json.decode(tour, type=Tour) if tour else None


def save(store: Store, review: int, tour: Tour) -> None:
    store.rows("INSERT OR REPLACE INTO tours VALUES (?, ?)", review, msgspec.json.encode(tour).decode())
