import re
from concurrent.futures import ThreadPoolExecutor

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
