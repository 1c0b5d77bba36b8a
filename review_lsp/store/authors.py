"""Who wrote a comment, a reply or a journal entry."""

from review_lsp.core.remarks.comments import Author
from review_lsp.store.database import Store


def put(store: Store, author: Author) -> int:
    """Return the author's row, adding it if it is new. Call it inside a transaction."""
    values = author.kind, author.name, author.email, author.local
    if known := store.value("SELECT id FROM authors WHERE (kind, name, email, local) = (?, ?, ?, ?)", *values):
        return int(known)
    if author.kind == "person" and author.local:
        # Version 1 of the store had no names, and git may have had none either. Those words get the first name given.
        sql = "UPDATE authors SET name = ?, email = ? WHERE (kind, name, email, local) = ('person', '', '', 1)"
        if named := store.value(f"{sql} RETURNING id", author.name, author.email):
            return int(named)
    return int(store.value("INSERT INTO authors (kind, name, email, local) VALUES (?, ?, ?, ?) RETURNING id", *values))


def every(store: Store) -> dict[int, Author]:
    rows = store.rows("SELECT id, kind, name, email, local FROM authors")
    return {key: Author(kind, name, email, bool(local)) for key, kind, name, email, local in rows}
