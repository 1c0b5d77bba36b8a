"""A buffer is not its file's bytes, and its columns are not characters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from review_lsp.core.changes.buffers import read_as
from review_lsp.core.text import BOM
from review_lsp.lsp.line_index import LineIndex, without_lone_cr
from tests.lsp.editor import lines

# A file with a line to change, and what an editor sends for it.
FILES = {
    "CRLF": (b"a\r\nb\r\n%b\r\nd\r\n", "a\r\nb\r\n%s\r\nd\r\n"),
    "BOM": (BOM + b"a\nb\n%b\nd\n", "a\nb\n%s\nd\n"),
    "BOM kept": (BOM + b"a\nb\n%b\nd\n", "\ufeffa\nb\n%s\nd\n"),
    "no last line end": (b"a\nb\n%b", "a\nb\n%s"),
    "last line end added": (b"a\nb\n%b\nd", "a\nb\n%s\nd\n"),
    "mixed, kept": (b"a\r\nb\n%b\r\nd\n", "a\r\nb\n%s\r\nd\n"),
    "mixed, evened out": (b"a\r\nb\n%b\r\nd\n", "a\nb\n%s\nd\n"),
    "lone CR, kept": (b"a\rx\n%b\n", "a\rx\n%s\n"),
    "lone CR, broken": (b"a\rb\n%b\nd\n", "a\nb\n%s\nd\n"),
    "Latin-1, decoded": (b"caf\xe9\nb\n%b\n", "café\nb\n%s\n"),
    "Latin-1, lost": (b"caf\xe9\nb\n%b\n", "caf\ufffd\nb\n%s\n"),
    "Shift JIS": ("表a\n".encode("shift_jis") + b"b\n%b\n", "表a\nb\n%s\n"),
    "form feed": ("a\x0c\u2028\nb\n".encode() + b"%b\n", "a\x0c\u2028\nb\n%s\n"),
}
IN_THE_BUFFER = {"CRLF", "BOM", "BOM kept", "no last line end", "mixed, kept", "form feed"}


async def test_what_an_editor_does_to_a_file_is_no_hunk_and_rejecting_changes_no_other_byte(repo, start):
    repo.commit({name: data % b"old" for name, (data, _text) in FILES.items()} | {"empty": b""})
    editor = await start()
    editor.open("empty", "\n")
    assert await editor.hunk_lines("empty") == []
    for name, (data, text) in FILES.items():
        editor.open(name, text % "old")
        assert await editor.hunk_lines(name) == [], name
        repo.write(name, data % b"new")
        editor.type(name, text % "new")
        assert await editor.hunk_lines(name) == [3], name
        await editor.do("reject", name, range=lines(3))
        if name in IN_THE_BUFFER:
            assert editor.texts[name] == text % "old", name
        else:
            assert (repo.root / name).read_bytes() == data % b"old", name


@pytest.mark.parametrize("data", [b"a\nb\n%b", b"a\r\nb\n%b\r\n"])
async def test_what_neovim_would_tidy_on_saving_is_rejected_on_disk(repo, start, data):
    repo.commit({"a": data % b"old"})
    repo.write("a", data % b"new")
    editor = await start(name="Neovim")
    editor.open("a")
    await editor.do("reject", "a", range=lines(3))
    assert ((repo.root / "a").read_bytes(), editor.edits) == (data % b"old", [])


@pytest.mark.parametrize(("encoding", "column", "width"), [("utf-16", 4, 8), ("utf-8", 8, 14)])
async def test_columns_count_in_the_agreed_encoding(repo, start, encoding, column, width):
    repo.commit({"a": "x\x0c\né😀é-é\n"})
    editor = await start(encoding=encoding)
    editor.open("a")
    span = {"start": {"line": 1, "character": column}, "end": {"line": 1, "character": column + 1}}
    editor.change("a", {"range": span, "text": "+é+"})
    await editor.comment("a", 2)
    assert repo.comments()[0]["excerpt"] == ["é😀é+é+é"]
    (shown,) = await editor.shows("a", "comment", [2])
    assert shown.range.end.character == width


async def test_a_binary_file_is_reviewed_as_the_disk_has_it(repo, start):
    repo.commit({"a": b"old\0\n"})
    editor = await start()
    editor.open("a", "old\0\n")
    assert await editor.hunk_lines("a") == []
    repo.write("a", b"new\0\n")
    assert (await editor.lenses("a", "diff"))[0]["title"] == "binary file"


TEXTS = st.lists(st.sampled_from(["a", "b", "é", "😀", "\n", "\n", "\r\n", "\x0c"])).map("".join)


@given(TEXTS, TEXTS, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_the_edits_to_a_text_give_that_text(before, after, encoding):
    text = before
    for edit in reversed(LineIndex(before, encoding).edits_to(after)):
        text = LineIndex(text, encoding).changed(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
    assert text == after


@given(
    st.lists(st.tuples(st.sampled_from([b"a", b"b", b"caf\xe9"]), st.sampled_from([b"\n", b"\r\n", b"\r"])), min_size=1)
)
def test_typing_a_first_line_leaves_the_bytes_of_all_others(rows):
    data = b"".join(line + end for line, end in rows)
    text = b"".join(line.decode(errors="replace").encode() + b"\n" for line, _end in rows)
    reading = read_as(text, data)
    assert reading.bytes_of(text) == data
    assert reading.bytes_of(b"typed\n" + text) in (b"typed\n" + data, b"typed\r\n" + data)


def test_a_real_difference_is_not_read_away():
    assert read_as(b"a\n", b"b\n") is None
    assert read_as(b"a\n", b"a\n\n") is None
    assert read_as("café 1\n".encode(), b"caf\xe9 2\n") is None


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
async def test_unsaved_text_counts_in_the_files_own_encoding(repo, start, encoding):
    repo.git("config", "gui.encoding", "GBK")
    repo.commit({"a": "苹果\n上\nb\nc\nold\n".encode(encoding)})
    repo.write("a", "苹果\n上\nb\nc\n新\n".encode(encoding))
    editor = await start()
    editor.open("a", "苹果\n上\nb\nc\n新\n")
    assert await editor.hunk_lines("a") == [5]
    editor.type("a", "香蕉\n上\nb\nc\n新\n")
    assert await editor.hunk_lines("a") == [1, 5]
    await editor.do("reject", "a", range=lines(5))
    assert editor.texts["a"] == "香蕉\n上\nb\nc\nold\n"
    await editor.do("accept", "a", range=lines(1))
    repo.write("a", editor.texts["a"].encode(encoding))
    assert repo.hunks() == []


async def test_an_editor_that_takes_another_encoding_shows_no_change(repo, start):
    repo.git("config", "gui.encoding", "GBK")
    repo.commit({"a": "苹果\nb\n".encode("gbk")})
    editor = await start()
    editor.open("a", "苹果\nb\n".encode("gbk").decode("latin-1"))
    assert await editor.hunk_lines("a") == []


def test_a_lone_cr_ends_a_line_in_incremental_changes():
    text = "a\rb\r\nc\n"
    change = types.TextDocumentContentChangePartial(types.Range(types.Position(2, 0), types.Position(2, 1)), "C")
    assert LineIndex(without_lone_cr(text), "utf-16").changed(change, text) == "a\rb\r\nC\n"
