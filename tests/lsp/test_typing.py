"""What the person's own typing does to the review."""

import asyncio

import pytest

from tests.lsp.editor import PLUGIN, lines, until
from tests.lsp.test_agents import fake  # noqa: F401 (a fixture)
from tests.repo import numbered


async def test_a_rejection_that_the_editor_undid_is_not_sent(changed, start):
    editor = await start(options=PLUGIN)
    editor.open("a.py")
    before = editor.texts["a.py"]
    await editor.do("reject", "a.py", range=lines(3))
    editor.save("a.py")
    await until(lambda: [each["rejections"] for each in editor.notices["statusChanged"][-1:]], [1])
    editor.type("a.py", before)
    await until(lambda: editor.notices["statusChanged"][-1]["rejections"], 0)


@pytest.mark.parametrize("writes_first", [False, True])
async def test_what_is_saved_during_a_turn_outlives_undoing_it(fake, editor, repo, tmp_path, writes_first):  # noqa: F811
    fake.script([{"write": "b.py", "text": "agent\n"}, {"wait": str(tmp_path / "go")}, {"outcomes": "COMPLETED"}])
    await editor.comment("b.py", 1)
    turn = asyncio.create_task(editor.do("submit"))
    await until(lambda: repo.read("b.py"), "agent\n")
    mine = editor.texts["a.py"] + "mine\n"
    if writes_first:  # an editor may hold changes back until it has saved
        repo.write("a.py", mine)
    editor.type("a.py", mine)
    if not writes_first:
        await editor.lenses("a.py")
    editor.save("a.py")
    await editor.do("status")  # it runs after the save was recorded
    (tmp_path / "go").touch()
    await turn
    await editor.do("undoTurn")
    assert (editor.texts["a.py"], repo.read("b.py")) == (mine, numbered(5))


async def test_changed_words_follow_typing_and_are_complete_after_a_pause(repo, start):
    repo.commit({"a.py": numbered(20)})
    repo.write("a.py", numbered(20, l12="line twelve"))
    editor = await start(options=PLUGIN)
    editor.open("a.py")

    def marked(state):
        return [[mark["line"] for mark in hunk["changed"] if mark["side"] == "new"] for hunk in state["hunks"]]

    await until(lambda: bool(editor.notices["statusChanged"]), True)
    editor.type("a.py", "top\n" + editor.texts["a.py"])
    await until(lambda: marked(editor.notices["fileChanged"][-1]), [[1], [13]])
    assert all(marked(state)[-1] == [12 + state["version"]] for state in editor.notices["fileChanged"])
