import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from review_lsp.store import reviews, texts
from review_lsp.store.database import Store


def describe(store):
    """The schema without its layout and comments."""
    described = {}
    for kind, name, sql in store.rows("SELECT type, name, sql FROM sqlite_master"):
        if kind == "table":
            described[name] = (
                store.rows("SELECT * FROM pragma_table_xinfo(?)", name),
                sorted(row[2:] for row in store.rows("SELECT * FROM pragma_foreign_key_list(?)", name)),
                [word for word in ("WITHOUT ROWID", "AUTOINCREMENT") if word in sql],
            )
        elif sql:
            described[name] = re.sub(r"--.*", "", sql).split()
        else:
            described[name] = store.rows("SELECT * FROM pragma_index_info(?)", name)
    return described


def test_migrated_store_has_the_schema_of_a_new_one(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("schema_1.sql").read_text() + "PRAGMA user_version = 1")
    assert describe(Store(str(tmp_path))) == describe(Store(str(tmp_path / "new")))


def test_generation_is_the_same_for_every_thread_and_connection(tmp_path):
    ours, theirs = Store(str(tmp_path)), Store(str(tmp_path))
    before = ours.generation()
    reviews.set_setting(ours, "name", "value")
    with ThreadPoolExecutor(1) as other_thread:
        assert before < ours.generation() == theirs.generation() == other_thread.submit(ours.generation).result()


def test_generation_ignores_bookkeeping(tmp_path):
    store = Store(str(tmp_path))
    before = store.generation()
    texts.put(store, b"text")
    store.rows("INSERT INTO unsaved VALUES ('editor', 'worktree', 'a.py')")
    assert store.generation() == before
