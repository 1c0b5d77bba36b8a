"""Comments and findings, in an editor with no plugin."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.lsp.editor import lines, refusal, until
from tests.repo import numbered

FUNCTION = "def total(cart, rate):\n    price = sum(item.price for item in cart)\n    return price * (1 + rate)\n"


async def draft(editor, command):
    count = len(editor.client.shown_documents)
    await editor.click(command)
    await until(lambda: len(editor.client.shown_documents), count + 1)
    return Path(unquote(urlsplit(editor.client.shown_documents[-1].uri).path))


async def test_a_comment_shifts_with_typing_and_survives_a_restart(editor, repo, start):
    await editor.comment("a.py", 12, "Rename this")
    (shown,) = await editor.shows("a.py", "comment", [12])
    assert (shown.message, shown.source, shown.range.end.character) == ("Rename this", "review-lsp", len("twelfth"))
    editor.change("a.py", {"range": lines(1, 1) | {"end": lines(1)["start"]}, "text": "one\ntwo\n"})
    await editor.shows("a.py", "comment", [14])
    editor.close("a.py")
    await editor.shows("a.py", "comment", [12])
    await editor.stop()
    await (await start()).shows("a.py", "comment", [12])


async def test_single_keystrokes_shift_comments_at_once(editor):
    await editor.comment("a.py", 12)
    await editor.do("comment", "a.py", range=lines(3), side="old", text="Removed")
    await editor.do("comment", "a.py", text="File")
    await editor.shows("a.py", "comment", [12, 3, 1])
    for line, wanted in ((8, [13, 3, 1]), (13, [14, 3, 1]), (20, [14, 3, 1]), (1, [15, 4, 1])):
        start = lines(line)["start"]
        editor.change("a.py", {"range": {"start": start, "end": start}, "text": "\n"})
        assert await editor.first_shown("a.py", "comment") == wanted


async def test_a_comment_on_unsaved_text_is_on_that_text(editor, repo):
    editor.type("a.py", "one\ntwo\n" + editor.texts["a.py"])
    await editor.comment("a.py", 5)
    assert [(each["line"], each["excerpt"]) for each in repo.comments()] == [(3, ["third"])]


async def test_unopened_files_follow_the_command_line_and_outside_writes(editor, repo):
    key = repo.comment("b.py:2")
    await editor.shows("b.py", "comment", [2])
    repo.write("b.py", "top\n" + numbered(5))
    await editor.shows("b.py", "comment", [3])
    repo.git("stash", "-q")
    repo.git("switch", "-q", "--detach")
    await editor.shows("b.py", "comment", [])
    repo.git("switch", "-q", "main")
    await editor.shows("b.py", "comment", [2])
    repo.run("comment", "resolve", key)
    await editor.shows("b.py", "comment", [])


async def test_a_comment_follows_its_code_into_another_open_file(repo, start):
    repo.commit({"old.py": numbered(5) + FUNCTION, "new.py": "import os\n"})
    editor = await start()
    await editor.comment("old.py", 7)
    repo.write("old.py", numbered(5))
    repo.write("new.py", "import os\n" + FUNCTION)
    editor.open("old.py")
    editor.open("new.py")
    await editor.shows("new.py", "comment", [3])
    await editor.shows("old.py", "comment", [])
    editor.type("new.py", "import re\n" + editor.texts["new.py"])
    assert await editor.first_shown("new.py", "comment") == [4]


async def test_a_comment_whose_code_is_rejected_is_outdated_until_the_undo(editor):
    await editor.comment("a.py", 12)
    await editor.do("reject", "a.py", range=lines(12))
    await until(lambda: [each.message for each in editor.diagnostics("a.py")], ["[queued, outdated] Why?\n> twelfth"])
    await editor.do("undo")
    await until(lambda: [each.message for each in editor.diagnostics("a.py")], ["Why?"])


async def test_a_thread_is_handled_through_code_actions(editor, repo):
    key = await editor.comment("a.py", 7, "First [link](command:x)")
    await editor.do("reply", id=key, text="More")
    assert "```text\nFirst [link](command:x)\n↳ you: More\n```" in await editor.hover("a.py", 7)
    await editor.do("edit", id=key, text="Second")
    await editor.do("move", "a.py", id=key, range=lines(8, 9))
    assert [(each["text"], each["line"], each["end_line"]) for each in repo.comments()] == [("Second", 8, 9)]
    await editor.click((await editor.actions("a.py", 9, "delete"))[0])
    await editor.shows("a.py", "comment", [])
    await editor.do("undo")
    await editor.click((await editor.actions("a.py", 8, "resolve"))[0])
    assert repo.comments() == []


async def test_each_save_of_a_draft_updates_one_comment(editor, repo):
    file = await draft(editor, (await editor.lenses("a.py", "comment"))[1])
    assert "twelfth" in file.read_text()
    editor.type("a.py", "above\n" + editor.texts["a.py"])
    file.write_text("Half" + file.read_text())
    await editor.shows("a.py", "comment", [13])
    file.write_bytes(b"\xef\xbb\xbfWhole\r\nthought\r\n")
    await until(lambda: [each.message for each in editor.diagnostics("a.py")], ["Whole\nthought"])
    file = await draft(editor, (await editor.actions("a.py", 13, "reply"))[0])
    file.write_text("And quit")
    await editor.stop()
    (comment,) = repo.comments()
    assert (comment["line"], [reply["text"] for reply in comment["replies"]]) == (12, ["And quit"])


async def test_a_draft_outlives_the_server_and_two_servers_store_it_once(editor, repo, start):
    file = await draft(editor, (await editor.actions("a.py", 5, "comment"))[0])
    await editor.stop()
    file.write_text("Later")
    others = [await start(), await start()]
    for other in others:
        await other.shows("a.py", "comment", [5])
        await other.stop()
    assert [each["text"] for each in repo.comments()] == ["Later"]


async def test_comments_go_on_removed_lines_files_and_the_review(editor, repo):
    editor.type("a.py", numbered(20).replace("line 5\n", ""))
    (lens,) = await editor.lenses("a.py", "comment")
    await editor.do("comment", **lens["arguments"][0], text="Bring it back")
    await editor.do("comment", "a.py", text="File")
    await editor.do("comment", text="Review")
    found = {each["text"]: (each["path"], each["line"], each["side"]) for each in repo.comments()}
    assert found == {"Bring it back": ("a.py", 5, "old"), "File": ("a.py", None, "new"), "Review": (None, None, "new")}
    assert "has 19 lines" in await refusal(editor.comment("a.py", 40))


async def test_findings_appear_while_typing_and_become_comments_or_are_dismissed(editor, repo):
    editor.type("a.py", numbered(20, l3="<<<<<<< HEAD", l12="breakpoint()"))
    await editor.shows("a.py", "finding", [3, 12])
    await editor.click((await editor.actions("a.py", 3, "promote"))[0])
    await editor.click((await editor.actions("a.py", 12, "dismiss"))[0])
    await editor.shows("a.py", "finding", [])
    await editor.shows("a.py", "comment", [3])
    repo.write("b.py", "breakpoint()\n")
    await editor.shows("b.py", "finding", [1])
