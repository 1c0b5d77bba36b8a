"""Verdicts on groups and on lines, in an editor."""

from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from tests.lsp.editor import PLUGIN, lines, refusal, until
from tests.repo import numbered
from tests.review.test_groups import FUNCTION, caller


@pytest.fixture
def renamed(repo):
    """`render` became `draw` in four files, and stays in a fifth."""
    repo.commit({f"v{number}.py": caller("render", number) for number in range(5)})
    for number in range(4):
        repo.write(f"v{number}.py", caller("draw", number))
    return repo


async def open_grouped(start, path, options=PLUGIN):
    editor = await start(options=options)
    editor.open(path)
    await until(lambda: any(state["groups"] for state in editor.notices["fileChanged"]), True)
    return editor


async def test_a_groups_lens_accepts_the_places_that_it_counted(renamed, start):
    editor = await open_grouped(start, "v0.py")
    (title,), (accept,) = await editor.lenses("v0.py", "diff"), await editor.lenses("v0.py", "accept")
    assert (title["title"].partition(",")[0], accept["title"]) == ("`render` → `draw`", "Accept all 4")
    assert editor.notices["fileChanged"][-1]["hunks"][0]["group"] == accept["arguments"][0]["id"]
    editor.close("v0.py")
    renamed.write("v4.py", caller("draw", 4))
    assert "Left out 1 place" in (await editor.click(accept))["notes"][0]
    assert list(renamed.files()) == ["v4.py"]


async def test_a_group_is_one_stop_and_is_shown_once(renamed, start):
    renamed.write("z.py", "other = 1\n")
    editor = await start(options=PLUGIN)
    (group,) = (await editor.ask("groups"))["groups"]
    stop = await editor.ask("next", "v0.py", line=4)
    assert (stop["path"], stop["count"]) == ("z.py", 2)
    assert len((await editor.ask("group", id=group["id"]))["shown"]) == 4
    whole = (await editor.do("diff"))["text"]
    assert whole.startswith("# `render`") and whole.count("return draw") == 1 and "+other = 1" in whole
    assert (await editor.do("diff", group=group["id"]))["text"].count("return draw") == 4


async def test_a_comment_on_a_group_can_be_written_in_a_draft(renamed, start):
    editor = await open_grouped(start, "v0.py")
    await editor.click((await editor.lenses("v0.py", "commentGroup"))[0])
    await until(lambda: len(editor.client.shown_documents), 1)
    draft = Path(to_fs_path(editor.client.shown_documents[0].uri))
    draft.write_text("Why?" + draft.read_text(encoding="utf-8"), encoding="utf-8")
    await editor.says("is queued")
    assert renamed.comments()[0]["text"].startswith("Why?\n\nThis is about all of: `render`")


async def test_moved_code_links_to_its_other_end(repo, start):
    repo.commit({"a.py": "x = 1\n\n\n" + FUNCTION, "b.py": "y = 2\n"})
    repo.write("a.py", "x = 1\n")
    repo.write("b.py", "y = 2\n\n\n" + FUNCTION)
    editor = await open_grouped(start, "b.py")
    editor.open("a.py")
    (back,), (forth,) = await editor.lenses("b.py", "goTo"), await editor.lenses("a.py", "goTo")
    assert (back["line"], back["title"]) == (4, "`send` moved here from a.py:4")
    await editor.click(forth)
    await editor.click(back)
    places = [(editor.uri("b.py"), 3), (editor.uri("a.py"), 0)]
    await until(lambda: [(each.uri, each.selection.start.line) for each in editor.client.shown_documents], places)


async def test_both_ends_of_a_move_name_the_line_that_differs_and_accept_the_move_without_it(repo, start):
    *body, last = FUNCTION.splitlines(keepends=True)
    repo.commit({"a.py": "x = 1\n\n\n" + FUNCTION, "b.py": "y = 2\n"})
    repo.write("a.py", "x = 1\n")
    repo.write("b.py", "y = 2\n\n\n" + "".join(body) + "    return None\n")
    editor = await open_grouped(start, "b.py")
    editor.open("a.py")
    for path in ("a.py", "b.py"):
        assert (await editor.lenses(path, "goTo"))[0]["title"] == "1 line differs"
    origin = (await editor.lenses("b.py", "diff"))[-1]
    assert (origin["line"], origin["title"]) == (4 + len(body), f"Before the move: {last.strip()}")
    await editor.click(next(lens for lens in await editor.lenses("a.py") if lens["title"] == "Accept the move"))
    assert repo.added() == ["    return None"]


async def test_selected_lines_are_decided_apart_from_their_hunk(repo, start):
    repo.commit({"a.py": numbered(9)})
    repo.write("a.py", numbered(9) + "one\ntwo\nthree\n")
    editor = await start()
    editor.open("a.py")
    _hunk, first = await editor.actions("a.py", 10, "accept")
    _hunk, stale = await editor.actions("a.py", 12, "reject")
    await editor.click(first)
    assert "has changed since you looked" in await refusal(editor.click(stale))
    await editor.do("reject", "a.py", range=lines(12), lines=True)
    editor.save("a.py")
    assert [hunk["added"] for hunk in repo.files()["a.py"]["hunks"]] == [["two"]]


async def test_a_range_can_count_in_the_baseline(repo, start):
    repo.commit({"a.py": numbered(9)})
    repo.write("a.py", "".join(numbered(9).splitlines(True)[3:]))
    editor = await start()
    assert "has changed" in await refusal(editor.do("reject", "a.py", range=lines(2), side="old", seen="other\n"))
    await editor.do("reject", "a.py", range=lines(2), side="old", lines=True, seen=numbered(9))
    assert repo.read("a.py").startswith("line 2\nline 4\n")
    await editor.do("reject", "a.py", range=lines(1), side="old")
    assert repo.read("a.py") == numbered(9)
