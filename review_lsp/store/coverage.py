"""For each file of a review, which lines the tests last ran."""

from collections.abc import Collection, Mapping

from msgspec import msgpack

from review_lsp.core.remarks.untested import FileCoverage
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store

_decode = msgpack.Decoder(FileCoverage).decode


def load(store: Store, review: int, paths: Collection[str]) -> dict[str, FileCoverage]:
    sql = "SELECT path, lines FROM coverage WHERE review = ? AND path IN (SELECT value FROM json_each(?))"
    return {path: _decode(lines) for path, lines in store.rows(sql, review, json_list(paths))}


def save(store: Store, review: int, files: Mapping[str, FileCoverage], *, replace_all: bool = False) -> None:
    with store.transaction():
        if replace_all:
            store.rows("DELETE FROM coverage WHERE review = ?", review)
        rows = [(review, path, msgpack.encode(lines)) for path, lines in files.items()]
        store.many("INSERT OR REPLACE INTO coverage VALUES (?, ?, ?)", rows)
