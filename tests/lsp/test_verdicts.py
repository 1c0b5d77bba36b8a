"""Seeing hunks, and deciding them."""

import pytest

from tests.lsp.editor import lines, refusal, until
from tests.repo import numbered


async def test_a_hunk_has_its_size_and_verdicts_and_the_file_its_progress(editor):
    assert [(lens["line"], lens["title"]) for lens in await editor.lenses("a.py")] == [
        *((1, title) for title in ("0 of 2 hunks reviewed · auto", "Accept file", "Reject file", "Submit")),
        *((line, title) for line in (3, 12) for title in ("+1 -1", "Accept", "Reject", "Comment")),
    ]
    assert "-line 3" in await editor.hover("a.py", 3)
    assert await editor.hover("a.py", 5) is None
    offered = {action["command"].partition(".")[2] for action in await editor.actions("a.py", 3)}
    assert offered >= {"accept", "reject", "comment", "acceptFile", "rejectFile", "submit", "undo"}
    assert {f"review-lsp.{verb}" for verb in offered} <= {
        *editor.initialized.capabilities.execute_command_provider.commands
    }
    assert await editor.actions("a.py", 7, "accept") == []


async def test_accepting_touches_no_file_and_can_be_undone(editor, repo):
    await editor.click((await editor.lenses("a.py", "accept"))[0])
    assert await editor.hunk_lines("a.py") == [12]
    assert (await editor.lenses("a.py"))[0]["title"].startswith("1 of 2")
    assert repo.added() == ["twelfth"]
    await until(lambda: editor.refreshes > 0, True)
    await editor.do("undo")
    assert await editor.hunk_lines("a.py") == [3, 12]
    await editor.do("redo")
    assert await editor.hunk_lines("a.py") == [12]


@pytest.mark.parametrize("habit", ["apply", "quietly"])
async def test_a_rejection_edits_the_buffer_and_is_undone_there(editor, repo, habit):
    editor.on_edit, before = habit, repo.read("a.py")
    await editor.click((await editor.lenses("a.py", "reject"))[1])
    assert editor.texts["a.py"] == numbered(20, l3="third")
    assert [edit.new_text for edit in editor.edits[0]] == ["line 12\n"]
    assert repo.read("a.py") == before
    assert await editor.hunk_lines("a.py") == [3]
    await editor.says("Save a.py")
    await editor.do("undo")
    assert editor.texts["a.py"] == before


async def test_a_rejection_that_was_saved_is_undone_after_a_restart(editor, repo, start):
    before = repo.read("a.py")
    await editor.do("reject", "a.py", range=lines(3))
    editor.save("a.py")
    await editor.stop()
    await (await start()).do("undo")
    assert repo.read("a.py") == before


@pytest.mark.parametrize(("name", "habit"), [("test", "refuse"), ("Neovim", "pretend")])
async def test_an_edit_that_the_editor_did_not_make_rejects_nothing(changed, start, name, habit):
    editor = await start(name=name)
    editor.open("a.py")
    editor.on_edit = habit
    assert "did not make the edit" in await refusal(editor.do("reject", "a.py", range=lines(3)))
    assert changed.json("status")["rejections"] == 0


async def test_hunks_follow_typing_and_only_the_edited_one_goes_stale(editor):
    first, second = await editor.lenses("a.py", "reject")
    editor.type("a.py", "new\n" + numbered(20, l3="third", l7="seventh", l12="TWELFTH"))
    assert await editor.hunk_lines("a.py") == [1, 4, 8, 13]
    assert "changed or been decided" in await refusal(editor.click(second))
    await editor.click(first)
    assert editor.texts["a.py"] == "new\n" + numbered(20, l7="seventh", l12="TWELFTH")


@pytest.mark.parametrize("verb", ["acceptFile", "rejectFile"])
async def test_a_file_lens_does_not_cover_a_later_edit(editor, repo, verb):
    (lens,) = await editor.lenses("a.py", verb)
    repo.write("a.py", numbered(20, l3="third", l12="twelfth", l18="late"))
    editor.type("a.py", repo.read("a.py"))
    assert await editor.hunk_lines("a.py") == [3, 12, 18]
    assert "have not seen" in (await editor.click(lens))["notes"][0]
    assert await editor.hunk_lines("a.py") == [18]


async def test_a_buffer_that_is_behind_the_disk_hides_nothing(editor, repo):
    await editor.lenses("a.py")
    repo.write("a.py", numbered(20, l3="third", l12="twelfth", l18="late"))
    await editor.says("reload it")
    assert await editor.hunk_lines("a.py") == [3, 12]
    await editor.do("reject", "a.py", range=lines(3))
    assert repo.read("a.py") == numbered(20, l12="twelfth", l18="late")
    await editor.do("approve")
    assert repo.added() == ["late"]


async def test_approve_leaves_out_a_file_that_was_only_listed(editor, repo):
    repo.write("b.py", "unopened\n")
    await editor.lenses("a.py")
    await editor.ask("files")
    assert (await editor.do("approve"))["notes"] == ["1 hunk that you have not seen stays unreviewed."]
    assert repo.added() == ["unopened"]


async def test_only_another_writer_under_unsaved_edits_is_warned_of(editor, repo):
    editor.open("b.py")
    await editor.lenses("b.py")
    editor.type("a.py", "one\n")
    repo.write("a.py", "one\ntwo\n")  # the editor's own save, seen before its news
    await editor.lenses("a.py")
    editor.type("a.py", "one\ntwo\n")
    editor.save("a.py")
    editor.type("a.py", "one\ntwo\nthree\n")
    editor.type("b.py", "mine\n")
    await editor.lenses("b.py")
    repo.write("b.py", "theirs\n")
    await editor.says("b.py changed on disk under your unsaved edits")
    assert len(editor.client.messages) == 1


async def test_no_other_process_writes_under_unsaved_edits(editor, repo):
    editor.type("a.py", editor.texts["a.py"] + "mine\n")
    await editor.lenses("a.py")
    assert "unsaved edits" in repo.refused("reject", "a.py")
    editor.close("a.py")
    await editor.lenses("a.py")
    repo.run("reject", "a.py")
    assert repo.read("a.py") == numbered(20)


async def test_an_unopened_or_new_file_is_rejected_on_disk(editor, repo):
    repo.write("b.py", "changed\n")
    repo.write("new.py", "new\n")
    editor.open("new.py")
    await editor.do("rejectFile", "b.py")
    await editor.do("rejectFile", "new.py")
    assert repo.read("b.py") == numbered(5)
    assert not (repo.root / "new.py").exists()
    assert await editor.hunk_lines("new.py") == []
    await editor.do("undo")
    assert repo.read("new.py") == "new\n"


async def test_the_command_line_git_and_the_scope_show_at_once(editor, repo):
    await editor.lenses("a.py")
    repo.run("accept", repo.hunks()[0]["id"])
    await until(lambda: editor.refreshes > 0, True)
    assert await editor.hunk_lines("a.py") == [12]
    repo.commit()
    assert await editor.hunk_lines("a.py") == [12]
    await editor.do("scope", scope="working")
    assert await editor.hunk_lines("a.py") == []
    repo.run("scope", "commit:HEAD")
    editor.type("a.py", "above\n" + editor.texts["a.py"])
    assert (await editor.hunk_lines("a.py"))[-1] == 13
    assert await editor.lenses("a.py", "reject") == []


async def test_without_lenses_hunks_are_hints_until_review_mode_is_off(changed, start):
    editor = await start(lenses=False)
    editor.open("a.py")
    hints = await editor.shows("a.py", "hunk", [3, 12])
    assert {(hint.severity, hint.source) for hint in hints} == {(4, "review-lsp")}
    await editor.comment("a.py", 5)
    await editor.click((await editor.actions("a.py", 1, "mode"))[0])
    await editor.shows("a.py", "hunk", [])
    await editor.shows("a.py", "comment", [5])
    assert await editor.lenses("a.py") == []


async def test_a_deletion_at_the_end_is_marked_on_the_last_line(changed, start):
    changed.write("b.py", numbered(3))
    editor = await start()
    editor.open("b.py")
    assert await editor.hunk_lines("b.py") == [3]
    await editor.do("reject", "b.py", range=lines(3))
    assert editor.texts["b.py"] == numbered(5)


async def test_an_edit_may_come_back_in_parts(changed, start):
    editor = await start(name="Neovim")
    editor.open("a.py")
    editor.on_edit = "slowly"
    await editor.do("rejectFile", "a.py")
    assert (editor.texts["a.py"], changed.json("status")["rejections"]) == (numbered(20), 2)


async def test_merge_asks_only_once_it_could_go_ahead(changed, start):
    changed.sh("git checkout -qb work; git commit -qam Work")
    editor = await start()
    assert "2 unreviewed hunks" in await refusal(editor.do("merge"))
    await editor.do("approve", unseen=True)
    assert await editor.do("merge") is None
    assert editor.questions == ["Merge work into main? Nothing is pushed."]
    editor.answer = "Merge"
    await editor.do("merge")
    assert changed.git("rev-parse", "main") == changed.git("rev-parse", "work")


async def test_typing_in_another_encoding_is_saved_before_it_is_accepted(repo, start):
    repo.commit({"a": "café\nb\nc\n".encode("latin-1")})
    editor = await start()
    editor.open("a", "café\nb\nc\n")
    editor.type("a", "café\nb\ncé\n")
    assert "Save it" in await refusal(editor.do("accept", "a", range=lines(3)))


async def test_a_file_that_is_open_twice_is_rejected_in_the_document_that_asked(editor, repo):
    (repo.root / "link").symlink_to(".")
    editor.open("link/a.py")
    editor.type("a.py", "new\n" + editor.texts["a.py"])
    await editor.click((await editor.lenses("a.py", "reject"))[-1])
    assert editor.texts == {"a.py": "new\n" + numbered(20, l3="third"), "link/a.py": repo.read("a.py")}
    await editor.lenses("link/a.py")
    assert "unsaved edits" in repo.refused("reject", "a.py")
    editor.close("link/a.py")
    assert await editor.hunk_lines("a.py") == [1, 4]


async def test_a_buffer_that_opens_unlike_its_file_is_pointed_out(changed, start):
    editor = await start()
    editor.open("a.py", numbered(20))
    await editor.says("a.py is not as on disk")
