"""What the server adds for a plugin."""

import pytest

from tests.lsp.editor import PLUGIN, lines, refusal, until
from tests.repo import numbered


@pytest.fixture
async def editor(changed, start):
    editor = await start(options=PLUGIN)
    editor.open("a.py")
    return editor


def latest(editor, name, *keys):
    return [[notice[key] for key in keys] for notice in editor.notices[name][-1:]]


async def test_a_plugin_is_pushed_what_it_draws_and_nothing_shows_twice(editor, repo):
    await editor.comment("a.py", 12)
    editor.type("a.py", "top\n" + editor.texts["a.py"])
    await until(lambda: latest(editor, "statusChanged", "hunks", "queued", "error"), [[3, 1, None]])
    await until(lambda: latest(editor, "fileChanged", "version"), [[1]])
    state = editor.notices["fileChanged"][-1]
    assert [(hunk["line"], hunk["removed"]) for hunk in state["hunks"]] == [(1, []), (4, ["line 3"]), (13, ["line 12"])]
    assert [(each["shown_line"], each["label"]) for each in state["comments"]] == [(13, "queued")]
    assert (editor.diagnostics("a.py"), editor.client.messages) == ([], [])


async def test_a_plugin_saves_only_a_buffer_that_was_clean_and_reloads_one_that_is_behind(editor, repo):
    await editor.do("reject", "a.py", range=lines(3), reason="No")
    await editor.do("reject", "a.py", range=lines(12))
    assert editor.notices["save"] == [{"uri": editor.uri("a.py")}]
    queue = await editor.ask("queue")
    assert [(each["line"], each["reason"]) for each in queue["rejections"]] == [(3, "No"), (12, "")]
    assert (queue["unsaved"], "twelfth" in queue["prompt"]) == ([editor.uri("a.py")], True)
    editor.save("a.py")
    assert (await editor.ask("queue"))["unsaved"] == []
    assert editor.notices["reload"] == []
    repo.write("a.py", "rewritten\n")
    await until(lambda: latest(editor, "reload", "uri"), [[editor.uri("a.py")]])


async def test_an_editor_that_reloads_has_saved_files_written_on_disk(changed, start):
    editor = await start(options={"plugin": {"reloads": True, "reports": True}})
    editor.open("a.py")
    await editor.do("reject", "a.py", range=lines(3))
    assert "line 3" in changed.read("a.py")
    assert editor.notices["reload"] == [{"uri": editor.uri("a.py")}]

    editor.type("a.py", changed.read("a.py"))
    await editor.do("accept", "a.py", range=lines(14), side="old", copy="one\ntwo\n" + numbered(12))
    editor.type("a.py", changed.read("a.py").replace("line 5", "typed"))
    await editor.do("accept", "a.py", range=lines(5))
    changed.write("a.py", changed.read("a.py").replace("line 8", "written"))
    await until(lambda: latest(editor, "statusChanged", "hunks", "hidden"), [[0, ["a.py"]]])
    assert "all reviewed" not in editor.notices["statusChanged"][-1]["short"]


async def test_next_goes_round_the_files_and_deleted_ones_can_be_read(editor, repo):
    (repo.root / "b.py").unlink()

    async def after(path, line, **options):
        stop = await editor.ask("next", path, line=line, **options)
        return stop["path"], stop["line"], stop["exists"]

    assert await after("a.py", 3) == ("a.py", 12, True)
    assert await after("a.py", 3, inclusive=True) == ("a.py", 3, True)
    assert await after("a.py", 12) == ("b.py", 1, False)
    assert await after("b.py", 1) == ("a.py", 3, True)
    assert await after("a.py", 3, backward=True) == ("b.py", 1, False)
    assert await editor.ask("next", "a.py", kind="comment") is None
    assert await editor.ask("text", "b.py") == {"text": numbered(5), "exists": True}
    await editor.do("comment", "b.py", range=lines(2), side="old", text="Keep this")
    (comment,) = (await editor.ask("comments"))["comments"]
    assert (comment["line"], comment["excerpt"], comment["exists"]) == (2, ["line 2"], False)


async def test_the_file_list_shows_progress_and_limits_approve(editor, repo):
    repo.write("b.py", "changed\n")
    await editor.do("acceptFile", "b.py")
    await editor.do("accept", "a.py", range=lines(3))
    files = (await editor.ask("files"))["files"]
    assert [(each["path"], each["hunks"], each["accepted"]) for each in files] == [("a.py", 1, 1), ("b.py", 0, 1)]
    repo.write("late.py", "late\n")
    await editor.do("approve")
    assert repo.added() == ["late"]


async def test_a_comment_is_on_the_text_that_was_seen(editor, repo):
    seen = editor.texts["a.py"]
    repo.write("a.py", "one\ntwo\n" + seen)
    editor.type("a.py", repo.read("a.py"))
    await editor.do("comment", "a.py", range=lines(3), seen=seen, text="Why?")
    assert [each["line"] for each in repo.comments()] == [5]


async def test_the_pickers_and_reports(editor, repo):
    repo.git("worktree", "add", "-q", "../other")
    assert [(each["branch"], each["current"]) for each in (await editor.ask("worktrees"))["worktrees"]] == [
        ("main", True),
        ("other", False),
    ]
    scopes = (await editor.ask("scopes"))["scopes"]
    assert [each["scope"] for each in scopes] == ["auto", "working", "staged", "commit:HEAD", "branch:other"]
    assert await editor.ask("agents") == {"agents": []}
    assert await editor.ask("batches") == {"batches": []}
    assert await editor.ask("diff") == repo.json("diff")
    await editor.comment("a.py", 3, "Exported")
    assert "Exported" in (await editor.do("export"))["text"]
    assert "git" in (await editor.do("doctor"))["text"]
    await editor.do("preview", url="http://localhost:3000")
    await editor.do("preview")
    await until(
        lambda: [(each.uri, each.external) for each in editor.client.shown_documents], [("http://localhost:3000", True)]
    )
    assert "no other local branch" in await refusal(editor.do("merge"))


async def test_a_secret_file_that_is_ignored_counts_as_soon_as_it_is_written(editor, repo):
    repo.write(".git/info/exclude", ".env\n")
    repo.run("ignores", "--accept")
    repo.write("b.py", 'connect("Zq8vLr2mXw91Kd")\n')
    repo.comment("b.py:1", "Why Zq8vLr2mXw91Kd?")
    assert (await editor.do("export"))["text"].count("Zq8vLr2mXw91Kd") == 2
    repo.write(".env", "DB=Zq8vLr2mXw91Kd\n")
    assert "Zq8vLr2mXw91Kd" not in (await editor.do("export"))["text"]


async def test_lenses_are_refreshed_when_only_the_queue_has_changed(editor, repo):
    editor.type("a.py", numbered(20, l3="breakpoint()"))
    (finding,) = await editor.shows("a.py", "finding", [3])
    steps = [editor.do("promote", "a.py", id=finding.code), editor.comment("b.py", 1), editor.do("comment", text="All")]
    for count, step in enumerate(steps, 1):
        before = editor.refreshes
        await step
        await until(lambda before=before: editor.refreshes > before, True)
        assert (await editor.lenses("a.py", "submit"))[0]["title"] == f"Submit ({count})"


async def test_the_status_line_counts_other_worktrees_that_wait(repo, start):
    repo.commit({"a.py": "one\n"})
    editor = await start(options=PLUGIN)

    def last():
        return [each["short"] for each in editor.notices["statusChanged"][-1:]]

    await until(last, ["all reviewed"])
    repo.sh("git worktree add -q ../other -b other; echo agent >../other/b.py")
    await until(last, ["all reviewed here · 1 other worktree waits"])
    assert [each["state"] for each in (await editor.ask("worktrees"))["worktrees"]] == ["done", "ready"]
