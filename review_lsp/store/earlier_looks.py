"""For each file of a review, what the person had seen of it before its latest changes were shown."""

from collections.abc import Collection, Mapping

from msgspec import Struct, msgpack

from review_lsp.core.changes.seen import SeenFile
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store
from review_lsp.store.seen import Stamp

_OF_PATHS = "earlier_looks WHERE review = ? AND path IN (SELECT value FROM json_each(?))"


class EarlierLook(Struct, frozen=True, array_like=True):
    stamp: Stamp
    file: SeenFile
    replaced: float  # when the latest changes were shown
    printed: bool  # they were shown once, in the terminal, rather than in a view that stays open


def load(store: Store, review: int, paths: Collection[str]) -> dict[str, EarlierLook]:
    rows = store.rows(f"SELECT path, look FROM {_OF_PATHS}", review, json_list(paths))
    return {path: msgpack.decode(look, type=EarlierLook) for path, look in rows}


def save(store: Store, review: int, looks: Mapping[str, EarlierLook]) -> None:
    rows = [(review, path, look.printed, msgpack.encode(look)) for path, look in looks.items()]
    with store.transaction(durable=False):
        store.many("INSERT OR REPLACE INTO earlier_looks VALUES (?, ?, ?, ?)", rows)


def delete_printed(store: Store, review: int) -> None:
    store.rows("DELETE FROM earlier_looks WHERE review = ? AND printed", review)


def delete(store: Store, review: int, paths: Collection[str]) -> None:
    store.rows(f"DELETE FROM {_OF_PATHS}", review, json_list(paths))
