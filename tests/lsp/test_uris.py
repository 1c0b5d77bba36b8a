"""The ways in which an editor may name a file, and its repository."""

from tests.lsp.editor import lines
from tests.repo import numbered


async def lens_count(editor, uri, text):
    document = {"uri": uri, "languageId": "text", "version": 0, "text": text}
    editor.notify("textDocument/didOpen", {"textDocument": document})
    return len(await editor.send("textDocument/codeLens", {"textDocument": {"uri": uri}}) or ())


async def test_a_link_from_outside_and_localhost_get_the_files_lenses(changed, editor):
    link, text = changed.root.parent / "other-name.py", changed.read("a.py")
    link.symlink_to(changed.root / "a.py")
    expected = len(await editor.lenses("a.py"))
    assert expected
    assert await lens_count(editor, link.as_uri(), text) == expected
    assert await lens_count(editor, f"file://localhost{changed.root}/a.py", text) == expected


async def test_the_server_serves_a_worktree_that_the_environment_names(changed, start):
    changed.sh("git config status.showUntrackedFiles no; mv .git ../dotfiles")
    changed.env |= {"GIT_DIR": str(changed.root.parent / "dotfiles"), "GIT_WORK_TREE": str(changed.root)}
    editor = await start()
    editor.open("a.py")
    assert await editor.hunk_lines("a.py") == [3, 12]


async def test_the_server_follows_jj_to_another_change_on_the_same_commit(repo, jj, start):
    jj("git", "init", "--colocate")
    repo.write("a", numbered(30, l1="one"))
    editor = await start()
    editor.open("a")
    await editor.do("accept", "a", range=lines(1))
    jj("new", "main")
    repo.write("a", numbered(30, l20="two"))
    editor.type("a", repo.read("a"))
    await editor.ask("status", "a")  # waits for the events that are on their way
    assert await editor.hunk_lines("a") == [20]
