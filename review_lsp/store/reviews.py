"""One record for each worktree and branch, and the repository's own settings."""

import msgspec
from msgspec import Struct

from review_lsp.core.shown import Shown
from review_lsp.store.database import Store


class Pin(Struct, frozen=True):
    """Where the auto scope starts."""

    commits: tuple[str, ...]  # the base, then its ancestors, in case git prunes it; none for the empty tree
    own: tuple[str, ...] = ()  # later commits known to have been made here, in case the reflog expires


class Record(Struct):
    id: int
    worktree: str
    branch: str
    root: str
    scope: str
    paths: tuple[str, ...]
    pin: Pin | None


def find(store: Store, worktree: str, branch: str) -> Record | None:
    return next(iter(_select(store, "WHERE worktree = ? AND branch = ?", worktree, branch)), None)


def every(store: Store) -> list[Record]:
    return _select(store, "ORDER BY id")


def _select(store: Store, clause: str, *values: object) -> list[Record]:
    rows = store.rows(f"SELECT id, worktree, branch, root, scope, paths, pin FROM reviews {clause}", *values)
    return [
        Record(key, worktree, branch, root, scope, tuple(msgspec.json.decode(paths)), decode_pin(pin))
        for key, worktree, branch, root, scope, paths, pin in rows
    ]


def encode_pin(pin: Pin | None) -> str | None:
    return msgspec.json.encode(pin).decode() if pin else None


def decode_pin(text: str | None) -> Pin | None:
    return msgspec.json.decode(text, type=Pin) if text else None


def create(store: Store, worktree: str, branch: str, root: str) -> Record:
    key = store.value(
        "INSERT INTO reviews (worktree, branch, root) VALUES (?, ?, ?) RETURNING id", worktree, branch, root
    )
    return Record(key, worktree, branch, root, "auto", (), None)


def move(store: Store, review: int, worktree: str, branch: str, root: str) -> None:
    store.rows("UPDATE reviews SET worktree = ?, branch = ?, root = ? WHERE id = ?", worktree, branch, root, review)


def set_scope(store: Store, review: int, scope: str, paths: tuple[str, ...]) -> None:
    store.rows(
        "UPDATE reviews SET scope = ?, paths = ? WHERE id = ?", scope, msgspec.json.encode(paths).decode(), review
    )


def set_pin(store: Store, review: int, pin: Pin | None) -> None:
    store.rows("UPDATE reviews SET pin = ? WHERE id = ?", encode_pin(pin), review)


def load_shown(store: Store, review: int, front_end: str, scope: str) -> Shown:
    listing = store.value(
        "SELECT listing FROM shown WHERE review = ? AND front_end = ? AND scope = ?", review, front_end, scope
    )
    return msgspec.msgpack.decode(listing, type=Shown) if listing else Shown()


def save_shown(store: Store, review: int, front_end: str, scope: str, shown: Shown) -> None:
    with store.transaction(durable=False):
        store.rows(
            "INSERT INTO shown VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET listing = excluded.listing"
            " WHERE listing != excluded.listing",
            *(review, front_end, scope, msgspec.msgpack.encode(shown)),
        )


def setting(store: Store, name: str) -> str | None:
    value: str | None = store.value("SELECT value FROM settings WHERE name = ?", name)
    return value


def set_setting(store: Store, name: str, value: str) -> None:
    store.rows("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
