"""One record for each worktree and branch, and the repository's own settings."""

import time

import msgspec
from msgspec import Struct

from review_lsp.core.history.evidence import Decision
from review_lsp.store.database import Store

Blob = tuple[int, str] | None  # a file's mode and id in git, if it exists


class Revert(Struct, frozen=True, array_like=True):
    """One commit's change to one file, which is taken out of the base."""

    path: str
    made: Blob
    old: Blob
    merged: tuple[tuple[Blob, Blob], ...] = ()  # for a merge: each other parent's change, which is kept


class Pin(Struct, frozen=True, omit_defaults=True):
    """Where the auto scope starts, and why."""

    commits: tuple[str, ...]  # the start, then its ancestors, in case git prunes it; none for the empty tree
    own: tuple[str, ...] = ()  # later commits that this review holds as work
    began: str = ""  # the start when the review was first opened
    recent: tuple[str, ...] = ()  # `began` and its ancestors, back to the last one that was not recent then
    decisions: tuple[Decision, ...] = ()  # all commits that stay, and the latest that left
    passed: tuple[tuple[int, tuple[str, ...]], ...] = ()  # verdicts that moved the start, each with the earlier start

    # The result of the last move, which holds until git's state or the verdicts change.
    state: tuple[str, ...] = ()
    verdicts: int | None = None  # None if no verdict could change the result
    base: str = ""  # a commit or the empty tree; nothing if a shallow clone lacks it
    reverts: tuple[Revert, ...] = ()
    rewritten: bool = False  # the start is no ancestor of HEAD, so git may prune it


class ReviewRecord(Struct):
    id: int
    worktree: str
    branch: str
    root: str
    scope: str
    paths: tuple[str, ...]
    pin: Pin | None
    tip: str = ""  # the branch's commit when it was last seen
    tip_time: float = 0  # since when


def find(store: Store, worktree: str, branch: str) -> ReviewRecord | None:
    return next(iter(_select(store, "WHERE worktree = ? AND branch = ?", worktree, branch)), None)


def every(store: Store) -> list[ReviewRecord]:
    return _select(store, "ORDER BY id")


def _select(store: Store, clause: str, *values: object) -> list[ReviewRecord]:
    rows = store.rows(
        f"SELECT id, worktree, branch, root, scope, paths, pin, tip, tip_time FROM reviews {clause}", *values
    )
    return [
        ReviewRecord(key, worktree, branch, root, scope, tuple(msgspec.json.decode(paths)), decode_pin(pin), *tip)
        for key, worktree, branch, root, scope, paths, pin, *tip in rows
    ]


def encode_pin(pin: Pin | None) -> str | None:
    return msgspec.json.encode(pin).decode() if pin else None


def decode_pin(text: str | None) -> Pin | None:
    return msgspec.json.decode(text, type=Pin) if text else None


def create(store: Store, worktree: str, branch: str, root: str) -> ReviewRecord:
    key = store.value(
        "INSERT INTO reviews (worktree, branch, root) VALUES (?, ?, ?) RETURNING id", worktree, branch, root
    )
    return ReviewRecord(key, worktree, branch, root, "auto", (), None)


def move(store: Store, review: int, worktree: str, branch: str, root: str) -> None:
    store.rows("UPDATE reviews SET worktree = ?, branch = ?, root = ? WHERE id = ?", worktree, branch, root, review)


def set_tip(store: Store, review: int, root: str, tip: str) -> None:
    with store.transaction(durable=False):
        store.rows("UPDATE reviews SET root = ?, tip = ?, tip_time = ? WHERE id = ?", root, tip, time.time(), review)


def set_scope(store: Store, review: int, scope: str, paths: tuple[str, ...]) -> None:
    store.rows(
        "UPDATE reviews SET scope = ?, paths = ? WHERE id = ?", scope, msgspec.json.encode(paths).decode(), review
    )


def set_pin(store: Store, review: int, pin: Pin | None) -> None:
    store.rows("UPDATE reviews SET pin = ? WHERE id = ?", encode_pin(pin), review)


def setting(store: Store, name: str) -> str | None:
    value: str | None = store.value("SELECT value FROM settings WHERE name = ?", name)
    return value


def set_setting(store: Store, name: str, value: str) -> None:
    store.rows("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
