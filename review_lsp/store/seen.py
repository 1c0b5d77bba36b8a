"""For each file of a review, what the person last saw of it, and how it was last listed."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from msgspec import msgpack

from review_lsp.core.changes.seen import SeenFile
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store

How = Literal["seen", "listed"]
_OF_PATHS = "FROM seen WHERE review = ? AND how = ? AND path IN (SELECT value FROM json_each(?))"
_decode = msgpack.Decoder(SeenFile).decode


class Stamp(NamedTuple):
    """Tells whether a record is still current, without reading its hunks."""

    text: str  # names the file's text and the base that it was compared with; empty if only a part was seen
    baseline: str
    rejection: int  # the journal entry of the file's last rejection by then


def stamps(store: Store, review: int, how: How, paths: Collection[str]) -> dict[str, Stamp]:
    rows = store.rows(f"SELECT path, text, baseline, rejection {_OF_PATHS}", review, how, json_list(paths))
    return {path: Stamp(*stamp) for path, *stamp in rows}


def load(store: Store, review: int, how: How, paths: Collection[str]) -> dict[str, tuple[Stamp, SeenFile]]:
    rows = store.rows(f"SELECT path, file, text, baseline, rejection {_OF_PATHS}", review, how, json_list(paths))
    return {path: (Stamp(*stamp), _decode(file)) for path, file, *stamp in rows}


def save(store: Store, review: int, how: How, records: Mapping[str, tuple[Stamp, SeenFile]]) -> None:
    rows = [(review, how, path, *stamp, msgpack.encode(file)) for path, (stamp, file) in records.items()]
    with store.transaction(durable=False):  # losing it only means looking again
        store.many("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def inherit(store: Store, review: int, parent: int) -> None:
    sql = "INSERT INTO seen SELECT ?, how, path, text, baseline, rejection, file FROM seen WHERE review = ?"
    store.rows(sql, review, parent)


def paths_with(store: Store, review: int, hunks: Collection[str]) -> list[str]:
    """The files that probably hold these hunks: their ids are looked for in the records' bytes."""
    sql = "SELECT DISTINCT seen.path FROM seen, json_each(?) WHERE review = ? AND instr(file, CAST(value AS BLOB))"
    return [path for (path,) in store.rows(sql, json_list(hunks), review)]
