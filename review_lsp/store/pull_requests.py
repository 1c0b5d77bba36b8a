"""The pull requests that have a worktree."""

from typing import NamedTuple

from review_lsp.store.database import Store


class Checkout(NamedTuple):
    url: str
    number: int
    root: str
    base: str
    head: str  # as last fetched
    description: str  # its title, then its text
    branch: str  # its head's name, unless that is in a fork

    def is_named(self, argument: str) -> bool:
        return argument in (self.url, str(self.number))


def in_worktree(store: Store, worktree: str) -> Checkout | None:
    return _find(store, "worktree = ?", worktree)


def named(store: Store, argument: str) -> Checkout | None:
    """By its URL or, if it was ever asked for that way, its number: other repositories use the same numbers."""
    return _find(store, "url = ?1 OR (by_number AND number = ?1)", argument)


def put(store: Store, checkout: Checkout, worktree: str, argument: str) -> None:
    store.rows(
        "INSERT INTO pull_requests (url, number, root, base, head, description, branch, worktree, by_number)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (url) DO UPDATE SET root = excluded.root,"
        " base = excluded.base, head = excluded.head, worktree = excluded.worktree, description = excluded.description,"
        " branch = excluded.branch, by_number = by_number OR excluded.by_number",
        *(*checkout, worktree, argument.isdigit()),
    )


def _find(store: Store, condition: str, value: str) -> Checkout | None:
    rows = store.rows(f"SELECT {', '.join(Checkout._fields)} FROM pull_requests WHERE {condition}", value)
    return Checkout(*rows[-1]) if rows else None
