"""The reading order, parts, the last look and the multi-file view, in an editor."""

from tests.lsp.editor import PLUGIN, refusal, until
from tests.repo import numbered

LONG = "".join(f"def f{n}():\n" + f"    step({n})\n" * 19 for n in range(3))


async def test_next_follows_the_reading_order_and_stops_at_each_definition(repo, start):
    repo.commit()
    for path, text in {"README.md": "Hi\n", "a.py": "import z\n", "z.py": LONG}.items():
        repo.write(path, text)
    editor = await start(options=PLUGIN)
    editor.open("z.py")
    stops = [{"path": "README.md", "line": 1}]
    for _stop in range(5):
        stops.append(await editor.ask("next", stops[-1]["path"], line=stops[-1]["line"]))
    places = [(stop["path"], stop["line"]) for stop in stops[1:]]
    assert places == [("z.py", 1), ("z.py", 21), ("z.py", 41), ("a.py", 1), ("README.md", 1)]
    assert [file["path"] for file in (await editor.ask("files"))["files"]] == ["z.py", "a.py", "README.md"]
    part = (await editor.ask("file", "z.py"))["parts"][1]
    await editor.do("accept", "z.py", id=part["id"])
    assert [line for line in repo.added("z.py") if line.startswith("def")] == ["def f0():", "def f2():"]
    assert "changed" in await refusal(editor.do("accept", "z.py", id=part["id"]))


async def test_a_file_that_stays_open_keeps_its_marks_until_the_person_acts(repo, start):
    repo.commit()
    repo.write("new.py", numbered(60))
    editor = await start(options=PLUGIN)
    editor.open("new.py")

    async def marked():
        return [hunk["new_start"] for hunk in (await editor.ask("file", "new.py"))["since_look"]]

    async def reloaded(**lines):
        repo.write("new.py", numbered(60, **lines))
        editor.type("new.py", numbered(60, **lines))
        return await marked()

    assert await marked() == []
    assert await reloaded(l10="a") == [10]
    assert await reloaded(l10="a", l20="b") == [10, 20]
    await editor.comment("new.py", 10)
    assert await marked() == [10, 20]
    assert await reloaded(l10="a", l20="b", l30="c") == [30]
    await editor.do("caughtUp", "new.py")
    assert await marked() == []


async def test_what_is_written_to_an_open_file_with_no_hunks_is_new_since_the_last_look(repo, start):
    repo.commit({"a.py": numbered(9)})
    editor = await start(options=PLUGIN)
    editor.open("a.py")
    await editor.ask("file", "a.py")
    repo.write("a.py", numbered(9, l3="third"))
    editor.type("a.py", numbered(9, l3="third"))
    assert len((await editor.ask("file", "a.py"))["hunks"]) == 1
    (chapter,) = (await editor.ask("changes", since="look"))["chapters"]
    assert [file["path"] for file in chapter["files"]] == ["a.py"]


async def test_reading_a_file_screen_by_screen_is_one_look(repo, start):
    repo.commit({"a.py": numbered(40)})
    repo.write("a.py", numbered(40, l5="a", l15="b", l25="c"))
    editor = await start(options=PLUGIN)

    async def sections(since):
        chapters = (await editor.ask("changes", since=since))["chapters"]
        return [section for chapter in chapters for file in chapter["files"] for section in file["sections"]]

    async def read(*indexes):
        shown = await sections("baseline")
        for index in indexes:
            await editor.ask("sawSections", ids=[shown[index]["id"]])
        return [section["line"] for section in await sections("look")]

    assert await read(0, 1) == [25]
    assert await read(2) == []
    repo.write("a.py", numbered(40, l5="a", l15="B", l25="c", l35="d"))
    assert await read(0, 1, 2, 3) == [15, 35]


async def test_rows_of_the_view_map_to_today_s_lines_and_take_verdicts(repo, start):
    repo.commit({"a.py": numbered(30)})
    repo.write("a.py", numbered(30, l5="five", l6="six"))
    repo.run("diff")
    key = repo.comment("a.py:5")
    repo.run("submit", "--print")
    repo.write("a.py", numbered(30, l5="FIVE", l6="six"))
    repo.run("batch", "report", "-", stdin=f"- {key} | COMPLETED | Done.")
    repo.write("a.py", "top\n" + repo.read("a.py"))
    editor = await start(options=PLUGIN)
    view = await editor.ask("changes", since="turn")
    assert [choice["since"] for choice in view["choices"]] == ["baseline", "look", "turn:1", "round:1"]
    [section] = view["chapters"][0]["files"][0]["sections"]
    rows = [(row["kind"], row["text"], row["line"], row["side"]) for row in section["rows"][2:5]]
    assert rows == [("kept", "line 4", 5, "new"), ("removed", "five", 6, None), ("added", "FIVE", 6, "new")]
    assert "unseen" in await refusal(editor.do("acceptShown", since="turn", ids=[section["id"]]))
    await editor.ask("changes", since="turn", seen=True)
    await editor.do("acceptShown", since="turn", ids=[section["id"]])
    assert repo.added() == ["top"]
    assert "changed" in await refusal(editor.do("rejectShown", since="turn", ids=[section["id"]]))


async def test_without_a_plugin_one_click_resolves_accepts_the_fix_and_goes_on(repo, start):
    repo.commit({"a.py": numbered(30)})
    keys = [repo.comment(f"a.py:{line}") for line in (5, 15, 25)]
    repo.run("submit", "--print")
    repo.write("a.py", numbered(30, l5="five", l15="fifteen"))
    repo.run("batch", "report", "-", stdin="".join(f"- {key} | COMPLETED | Done.\n" for key in keys))
    editor = await start()
    editor.open("a.py")
    assert keys[0] in [lens["arguments"][0]["id"] for lens in await editor.lenses("a.py", "resolveFix")]
    (action,) = await editor.actions("a.py", 5, "resolveFix")
    await editor.click(action)
    assert repo.added() == ["fifteen"]
    await until(lambda: [shown.selection.start.line + 1 for shown in editor.client.shown_documents], [15])
