"""Files that are not UTF-8 are shown as text, and keep their bytes."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.encodings import Declared, decode
from review_lsp.core.changes.hunks import compare, plan_accept, plan_reject
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import FILE, Version
from tests.repo import numbered

SETUPS = {
    "attribute": ("echo 'a.py working-tree-encoding=GBK' >.gitattributes", lambda text: text.encode("gbk")),
    "setting": ("git config gui.encoding cp936", lambda text: text.encode("gbk")),
    "mark": ("git config core.autocrlf true", lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be")),
    "no mark": ("echo 'a.py working-tree-encoding=UTF-16LE' >.gitattributes", lambda text: text.encode("utf-16-le")),
}


@pytest.mark.parametrize("name", SETUPS)
def test_a_round_shows_text_and_writes_the_files_own_encoding(repo, person, name):
    setup, encode = SETUPS[name]
    repo.sh(setup)
    repo.commit({"a.py": encode(numbered(30, l2="苹果", l15="上", l28="梨"))})
    repo.write("a.py", encode(numbered(30, l2="香蕉", l15="下", l28="桃")))
    repo.git("add", "a.py")
    assert person.lines() == ["-苹果", "+香蕉", "-上", "+下", "-梨", "+桃"]
    first, second, _third = person.hunks()
    person("accept", first["id"])
    person("reject", second["id"])
    assert (repo.root / "a.py").read_bytes() == encode(numbered(30, l2="香蕉", l15="上", l28="桃"))
    assert repo.git("diff", "--name-only") == ""
    assert person.lines() == ["-梨", "+桃"]
    person("comment", "add", "a.py:28", "Why?")
    prompt = person("submit", "--print")
    assert "桃" in prompt
    assert "下" in prompt


def test_a_secret_in_utf16_is_masked(repo, person):
    repo.commit()
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.write("a.ps1", f"$token = '{token}'\r\n".encode("utf-16"))
    assert "$token" in person("diff")
    assert token not in person("diff")


def test_a_change_of_encoding_is_a_hunk_of_its_own(repo, person):
    repo.git("config", "gui.encoding", "GBK")
    before = numbered(9, l1="苹果").encode("gbk")
    repo.commit({"a.txt": before, "b.txt": "梨\n"})
    repo.write("a.txt", numbered(9, l1="苹果", l9="🍌"))
    repo.write("b.txt", "桃\n")
    assert "encoding changed from GBK to UTF-8" in person("diff")
    assert person.lines() == ["-line 9", "+🍌", "-梨", "+桃"]
    assert "lacks a character" in person("reject", person.hunks()[0]["id"], code=3)
    person("reject", "a.txt")
    assert (repo.root / "a.txt").read_bytes() == before


def test_bytes_that_do_not_decode_differ_and_the_note_names_the_setting(repo, person):
    repo.commit({"a.txt": b"caf\xe9\n"})
    repo.write("a.txt", b"caf\xe8\n")
    assert person.lines() == ["-caf\\xe9", "+caf\\xe8"]
    assert "gui.encoding" in person("diff")
    repo.git("config", "gui.encoding", "no such thing")
    assert person.lines() == ["-caf\\xe9", "+caf\\xe8"]
    repo.git("config", "gui.encoding", "iso8859-1")
    assert person.lines() == ["-café", "+cafè"]


def test_what_was_accepted_stays_so_when_the_encoding_is_set_later(repo, person):
    repo.commit({"a.txt": numbered(9).encode()})
    repo.write("a.txt", numbered(9, l1="苹果", l9="香蕉").encode("gbk"))
    person("accept", person.hunks()[0]["id"])
    repo.git("config", "gui.encoding", "GBK")
    assert person.lines() == ["-line 9", "+香蕉"]


PIECES = [b"a", b"\n", b"\n\n\n", b"\n\0", b"\xcf\xe3", b"\xe9", b"\x87\x90", "é".encode(), b"\xff\xfe", b"\r"]
BYTES = st.lists(st.sampled_from(PIECES)).map(b"".join)
NAMES = st.sampled_from(["", "GBK", "cp932", "latin-1", "UTF-16", "UTF-16LE", "hex", "nothing"])


@given(BYTES, BYTES, st.builds(Declared, NAMES, NAMES))
def test_any_bytes_come_back_exactly(before, after, declared):
    encoding, text = decode(before, declared)
    assert encoding.encode(text) == before
    old, new = (Version(FILE, data).read_as(declared) for data in (before, after))
    change = compare("a", "a", old, new, Numbering.fresh("a", ""))
    assert bool(change.hunks) == (before != after)
    assert plan_reject(change, change.hunks).data == before
    assert plan_accept(change, change.hunks).data == after
