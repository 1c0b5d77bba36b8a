"""What counts as seen in an editor."""

from tests.lsp.editor import lines, until
from tests.repo import numbered


async def counts(editor):
    approval = await editor.ask("approval")
    return len(approval["seen"]), len(approval["unseen"])


def tell_seen(editor, path, **params):
    editor.client.protocol.notify("review-lsp/seen", {"uri": editor.uri(path), **params})


async def test_with_a_plugin_that_sees_only_what_it_drew_counts(changed, start):
    editor = await start(options={"plugin": {"sees": True}})
    editor.open("a.py")
    await editor.lenses("a.py")
    await editor.ask("diff")
    drawn = await editor.ask("file", "a.py")
    assert await counts(editor) == (0, 2)
    editor.type("a.py", editor.texts["a.py"] + "late\n")
    tell_seen(editor, "a.py", version=0)
    assert await counts(editor) == (0, 3)
    tell_seen(editor, "a.py", shown=drawn["shown"])
    assert await counts(editor) == (2, 1)
    tell_seen(editor, "a.py", version=1)
    assert await counts(editor) == (3, 0)


async def test_a_deleted_file_can_be_seen(changed, start):
    (changed.root / "b.py").unlink()
    editor = await start(options={"plugin": {"sees": True}})
    tell_seen(editor, "b.py", shown=(await editor.ask("file", "b.py"))["shown"])
    assert await counts(editor) == (1, 2)


async def test_a_change_that_is_only_pushed_is_not_seen(changed, start):
    changed.run("scope", "staged")
    editor = await start(options={"plugin": {}})
    editor.open("a.py")
    await until(lambda: bool(editor.notices["fileChanged"]), True)
    changed.git("add", "a.py")
    await until(lambda: len(editor.notices["fileChanged"][-1]["hunks"]), 2)
    assert await counts(editor) == (0, 2)


async def test_with_no_plugin_an_action_approves_the_unseen_hunks_that_it_counted(editor, repo):
    repo.write("b.py", numbered(5, l2="second"))
    _seen_only, everything = await editor.actions("a.py", 1, "approve")
    assert everything["title"] == "Approve all, including 1 hunk not seen"
    repo.write("late.py", "late\n")
    await editor.click(everything)
    assert list(repo.files()) == ["late.py"]


async def test_undo_says_where_to_return(editor):
    await editor.click((await editor.lenses("a.py", "accept"))[1])
    location = {"uri": editor.uri("a.py"), "path": "a.py", "line": 12, "exists": True}
    assert (await editor.do("undo"))["location"] == location


async def test_what_a_reject_leaves_stays_seen_though_the_editor_has_yet_to_reload(changed, start):
    changed.write("new.py", numbered(6))
    editor = await start(options={"plugin": {"sees": True, "reloads": True}})
    editor.open("new.py")
    shown = (await editor.ask("file", "new.py"))["shown"]
    tell_seen(editor, "new.py", shown=shown)
    await editor.do("reject", "new.py", range=lines(2, 3), lines=True)
    assert await counts(editor) == (1, 2)
    tell_seen(editor, "new.py", shown=shown)
    assert await counts(editor) == (1, 2)
