"""Removing what no review needs any more."""

from typing import NamedTuple

from review_lsp.core.handover.batches import OPEN
from review_lsp.store.database import Store

_OLD = "SELECT id FROM journal WHERE time < ?1 AND state != 'pending'"
_CLOSED = f"status = 'resolved' OR deleted IN ({_OLD} AND state IN ('done', 'skipped'))"
_ON_CLOSED = f"SELECT entry FROM events WHERE comment IN (SELECT id FROM comments WHERE {_CLOSED})"
_OVER = f"state NOT IN {OPEN}"
_TOLD = f"batch NOT NULL AND batch NOT IN (SELECT id FROM batches WHERE NOT {_OVER})"
_WITHDRAWN = "entry NOT IN in_force OR retyped OR accepted IN in_force"
# A baseline is its path's newest row; older rows serve only to undo, and to carry text to other scopes.
_SUPERSEDED = (
    f"entry IN ({_OLD}) AND id NOT IN (SELECT max(id) FROM accepted"
    f" WHERE entry IN ({_OLD} AND state IN ('done', 'skipped')) GROUP BY review, scope, path)"
)


class Purgeable(NamedTuple):
    entries: int  # journal entries that would lose their saved bytes
    comments: int


def purgeable(store: Store, before: float) -> Purgeable:
    return Purgeable(
        store.value(f"SELECT count(DISTINCT entry) FROM writes WHERE entry IN ({_OLD})", before),
        store.value(f"SELECT count(*) FROM comments WHERE {_CLOSED}", before),
    )


def purge(store: Store, before: float) -> None:
    with store.transaction():
        # An action on a comment that is gone cannot be undone or redone.
        store.rows(f"UPDATE journal SET state = 'skipped' WHERE state = 'done' AND id IN ({_ON_CLOSED})", before)
        store.rows(f"DELETE FROM comments WHERE {_CLOSED}", before)
        store.rows("DELETE FROM events WHERE comment IS NULL AND time < ?", before)
        store.rows(f"DELETE FROM accepted WHERE {_SUPERSEDED}", before)
        store.rows(f"DELETE FROM writes WHERE entry IN ({_OLD})", before)
        store.rows(f"DELETE FROM rejections WHERE entry IN ({_OLD}) AND ({_TOLD} OR {_WITHDRAWN})", before)
        store.rows(f"DELETE FROM batches WHERE {_OVER} AND json_extract(record, '$.created') < ?", before)
        store.rows(
            "DELETE FROM numberings WHERE rowid NOT IN (SELECT max(rowid) FROM numberings GROUP BY review, path)"
        )
        # Without their bytes, these can no longer be undone or redone.
        store.rows(f"UPDATE journal SET state = 'skipped' WHERE state = 'done' AND id IN ({_OLD})", before)
        holders = store.rows(
            'SELECT tables.name, keys."from" FROM sqlite_master tables, pragma_foreign_key_list(tables.name) keys'
            " WHERE tables.type = 'table' AND keys.\"table\" = 'texts'"
        )
        used = " UNION ".join(f'SELECT "{column}" FROM {table} WHERE "{column}" NOT NULL' for table, column in holders)
    # The statement keeps what is referred to. SQLite's own check would scan every table again for each text.
    store.rows("PRAGMA foreign_keys = OFF")
    store.rows(f"DELETE FROM texts WHERE digest NOT IN ({used})")
    store.rows("PRAGMA foreign_keys = ON")
    store.rows("VACUUM")
    store.rows("PRAGMA wal_checkpoint(TRUNCATE)")
