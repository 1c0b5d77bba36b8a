"""Batches, their prompts and replies, and the tree around their turns."""

from collections.abc import Mapping, Sequence

import msgspec

from review_lsp.core.handover.batches import OPEN, Batch
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion, kept

Tree = Mapping[str, tuple[StoredVersion | None, StoredVersion | None]]  # by path: before and after


def save(store: Store, batch: Batch) -> None:
    store.rows(
        "INSERT INTO batches VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET state = excluded.state, record = excluded.record",
        *(batch.id, batch.review, batch.worktree, batch.state, msgspec.json.encode(batch).decode()),
    )


def find(store: Store, key: str) -> Batch | None:
    return next(iter(_select(store, "id = ?", key)), None)


def latest(store: Store, worktree: str, count: int = -1) -> list[Batch]:
    """Newest first."""
    return _select(store, "worktree = ? ORDER BY rowid DESC LIMIT ?", worktree, count)


def last_submitted(store: Store, worktree: str) -> Batch | None:
    condition = "worktree = ? AND json_extract(record, '$.route') != 'typed' ORDER BY rowid DESC LIMIT 1"
    return next(iter(_select(store, condition, worktree)), None)


def unknown(store: Store) -> list[Batch]:
    """Of all worktrees, oldest first."""
    return _select(store, "state = 'unknown' ORDER BY rowid")


def delete(store: Store, key: str) -> None:
    store.rows("DELETE FROM batches WHERE id = ?", key)


def still_open(store: Store, worktree: str) -> list[Batch]:
    """Oldest first."""
    condition = "worktree = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY rowid"
    return _select(store, condition, worktree, json_list(OPEN))


def last_sent(store: Store, review: int, *, comment: str | None = None, agent: str | None = None) -> Batch | None:
    """The newest batch that had a turn. `comment` and `agent` narrow the search."""
    condition = """review = ?1 AND json_extract(record, '$.commit') != ''
        AND (state != 'released' OR json_extract(record, '$.files') > 0)
        AND (?2 IS NULL OR EXISTS (SELECT 1 FROM json_each(record, '$.items') WHERE key = ?2))
        AND (?3 IS NULL OR json_extract(record, '$.agent') = ?3 AND json_extract(record, '$.conversation') != '')
        ORDER BY rowid DESC LIMIT 1"""
    return next(iter(_select(store, condition, review, comment, agent)), None)


def with_comment(store: Store, comment: str) -> list[Batch]:
    return with_comments(store, [comment])[comment]


def with_comments(store: Store, comments: Sequence[str]) -> dict[str, list[Batch]]:
    """For each comment, the batches of any review that claimed it, newest first."""
    condition = """EXISTS (SELECT 1 FROM json_each(record, '$.items') WHERE key IN (SELECT value FROM json_each(?)))
        ORDER BY rowid DESC"""
    found: dict[str, list[Batch]] = {comment: [] for comment in comments}
    for batch in _select(store, condition, json_list(comments)) if comments else ():
        for comment in batch.items.keys() & found.keys():
            found[comment].append(batch)
    return found


def sent_after(store: Store, time: float) -> list[Batch]:
    return _select(store, "json_extract(record, '$.commit') != '' AND json_extract(record, '$.created') > ?", time)


def _select(store: Store, clause: str, *values: object) -> list[Batch]:
    rows = store.rows(f"SELECT record FROM batches WHERE {clause}", *values)
    return [msgspec.json.decode(record, type=Batch) for (record,) in rows]


def set_prompt(store: Store, key: str, prompt: str) -> None:
    store.rows("INSERT INTO batch_texts VALUES (?, ?, '')", key, prompt)


def set_reply(store: Store, key: str, reply: str) -> None:
    store.rows("UPDATE batch_texts SET reply = ? WHERE batch = ?", reply, key)


def prompt(store: Store, key: str) -> str:
    return store.value("SELECT prompt FROM batch_texts WHERE batch = ?", key) or ""


def reply(store: Store, key: str) -> str:
    return store.value("SELECT reply FROM batch_texts WHERE batch = ?", key) or ""


def set_tree(store: Store, key: str, tree: Tree) -> None:
    store.many(
        "INSERT INTO batch_files (batch, path, before_mode, before, after_mode, after) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        " ON CONFLICT DO UPDATE SET before_mode = ?3, before = ?4, after_mode = ?5, after = ?6",
        [(key, path, *(old or (None, None)), *(new or (None, None))) for path, (old, new) in tree.items()],
    )


def tree(store: Store, key: str) -> Tree:
    rows = store.rows("SELECT path, before_mode, before, after_mode, after FROM batch_files WHERE batch = ?", key)
    return {row[0]: (kept(*row[1:3]), kept(*row[3:5])) for row in rows}


def set_permissions(store: Store, key: str, permissions: Mapping[str, int | None]) -> None:
    sql = "UPDATE batch_files SET permissions = ? WHERE batch = ? AND path = ?"
    store.many(sql, [(bits, key, path) for path, bits in permissions.items()])


def permissions(store: Store, key: str) -> dict[str, int | None]:
    """Those that the files in the tree had before the turn."""
    return dict(store.rows("SELECT path, permissions FROM batch_files WHERE batch = ?", key))


def claim_rejections(store: Store, key: str, ids: Sequence[int]) -> None:
    store.many("UPDATE rejections SET batch = ? WHERE id = ?", [(key, rejection) for rejection in ids])


def return_rejections(store: Store, key: str) -> None:
    store.rows("UPDATE rejections SET batch = NULL WHERE batch = ?", key)
