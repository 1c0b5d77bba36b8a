"""Workspaces, bad input, and the documented protocol."""

import json
import subprocess

from tests.lsp import reference
from tests.lsp.editor import PLUGIN, lines, refusal, until
from tests.repo import COMMAND, Repo, numbered


async def test_malformed_commands_are_refused_in_a_sentence_and_the_server_goes_on(editor, repo):
    uri = editor.uri("a.py")
    for verb, arguments, words in [
        ("accept", [], "No hunk is named"),
        ("accept", ["a.py"], "Expected `object`"),
        ("accept", [{}, {}], "one object"),
        ("accept", [{"uri": uri, "id": 3}], "`id`"),
        ("accept", [{"uri": uri, "id": "nothing"}], "No unreviewed hunk"),
        ("accept", [{"uri": uri, "range": lines(7)}], "no unreviewed hunk here"),
        ("acceptFile", [{}], "`uri`"),
        ("comment", [{"uri": uri, "range": lines(1), "text": " "}], "empty"),
        ("comment", [{"uri": uri, "range": lines(0), "text": "x"}], "should be in range"),
        ("comment", [{"uri": uri, "range": lines(99)}], "no line 99"),
        ("comment", [{"uri": editor.uri("gone.py"), "range": lines(1), "text": "x"}], "no file gone.py"),
        ("comment", [{"uri": editor.uri(".git/config"), "text": "x"}], "not inside a git worktree"),
        ("comment", [{"uri": "untitled:1", "text": "x"}], "not inside a git worktree"),
        ("resolve", [{"id": "c0"}], "no comment c0"),
        ("scope", [{"scope": "branch:nowhere"}], "no commit"),
        ("undo", [None], "nothing to undo"),
        ("nonsense", [{}], "no command"),
    ]:
        assert words in await refusal(editor.click({"command": f"review-lsp.{verb}", "arguments": arguments}))
    assert (await editor.hunk_lines("a.py"), repo.comments()) == ([3, 12], [])


def test_every_request_is_answered_whenever_and_however_it_comes(changed):
    hover = "textDocument/hover", {"textDocument": {"uri": "untitled:1"}, "position": {"line": 0, "character": 0}}
    conversation = [
        (*hover, -32002),  # too early
        ("initialize", {"capabilities": 3}, -32602),
        ("initialize", {"capabilities": {}, "processId": None}, None),
        ("textDocument/hover", {"position": "here"}, -32602),
        ("textDocument/codeLens", None, -32602),
        ("review-lsp/text", {"uri": 3}, -32602),
        ("review-lsp/nonsense", {}, -32601),
        (*hover, None),
        ("shutdown", None, None),
        (*hover, -32600),  # too late
    ]
    with subprocess.Popen(
        [*COMMAND, "server"], env=changed.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()

        for number, (method, params, code) in enumerate(conversation):
            send(id=number, method=method, params=params)
            length, *_other_headers = iter(server.stdout.readline, b"\r\n")
            answer = json.loads(server.stdout.read(int(length.split()[1])))
            assert (answer["id"], answer.get("error", {}).get("code")) == (number, code)
            assert ("result" in answer) == (code is None)
        send(method="exit")
        assert server.wait(30) == 0


async def test_outside_a_repository_it_is_silent(repo, start, tmp_path):
    repo.root = tmp_path / "plain"
    repo.write("a.py", "x\n")
    editor = await start()
    editor.open("a.py")
    assert (await editor.lenses("a.py"), await editor.ask("status"), editor.client.messages) == ([], None, [])
    assert "git init" in await refusal(editor.do("undo"))
    repo.git("init", "-q")
    editor.type("a.py", "x\ny\n")
    assert (await editor.lenses("a.py", "diff"))[0]["title"] == "+2 -0"


async def test_a_review_that_cannot_be_read_never_looks_clean(changed, start):
    changed.configure("agent = [")
    editor = await start()
    editor.open("a.py")
    assert "config.toml" in (await editor.shows("a.py", "error", [1]))[0].message
    assert "config.toml" in (await editor.ask("status"))["error"]
    changed.configure("")
    assert await editor.hunk_lines("a.py") == [3, 12]
    await editor.shows("a.py", "error", [])


async def test_a_missing_git_is_explained(changed, start):
    (changed.bin / "git").unlink()
    editor = await start()
    await editor.says("git was not found")


async def test_the_editors_settings_count_and_can_change(changed, start):
    changed.write("b.py", "breakpoint()\n")
    editor = await start(options={"settings": {"rules": {"ignore": {"*": ["b.py"]}}}})
    assert (await editor.ask("status"))["findings"] == 0
    editor.notify("workspace/didChangeConfiguration", {"settings": {"review-lsp": {}}})
    await editor.shows("b.py", "finding", [1])


async def test_it_speaks_the_editors_language_unless_another_is_configured(changed, start):
    editor = await start(locale="zh-cn")
    editor.open("a.py")
    assert (await editor.lenses("a.py", "accept"))[0]["title"] == "接受"
    assert (await editor.ask("messages"))["messages"]["Accept"] == "接受"
    changed.configure('language = "en"')
    assert (await editor.lenses("a.py", "accept"))[0]["title"] == "Accept"


async def test_folders_can_join_and_leave_the_workspace(changed, start, tmp_path):
    changed.comment("b.py:1")
    (tmp_path / "empty").mkdir()
    editor = await start(root=tmp_path / "empty")
    folder = {"uri": editor.uri(), "name": "repo"}
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [folder], "removed": []}})
    await editor.shows("b.py", "comment", [1])
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": [folder]}})
    await editor.shows("b.py", "comment", [])


async def test_every_repository_in_the_workspace_is_served(changed, start):
    other = Repo.create(changed.root.parent / "more" / "other", changed.env)
    other.commit({"c d.py": numbered(3)})
    other.comment("c d.py:2")
    changed.comment("b.py:1")
    editor = await start(root=changed.root.parent)
    await until(lambda: set(editor.client.diagnostics), {editor.uri("b.py"), (other.root / "c d.py").as_uri()})


async def test_a_workspace_reached_through_a_link_keeps_its_spelling(changed, start):
    changed.comment("b.py:1")
    (changed.root.parent / "link").symlink_to(changed.root)
    changed.root = changed.root.parent / "link"
    editor = await start()
    editor.open("a.py")
    assert await editor.hunk_lines("a.py") == [3, 12]
    await editor.shows("b.py", "comment", [1])


async def test_text_that_would_still_ship_is_pointed_out(editor, repo):
    await editor.lenses("a.py")
    repo.commit()
    await editor.do("reject", "a.py", range=lines(3))
    await editor.says("would still ship")


async def test_typing_starts_no_process(changed, start):
    log, git = changed.root.parent / "calls", (changed.bin / "git").resolve()
    (changed.bin / "git").unlink()
    changed.write(changed.bin / "git", f'#!/bin/sh\necho "$@" >> {log}\nexec {git} "$@"\n')
    (changed.bin / "git").chmod(0o755)
    changed.write("new.py", "new\n")
    changed.comment("a.py:3")
    editor = await start(options={"plugin": {}})
    editor.open("a.py")
    editor.open("new.py")

    async def type_and_pause(number):
        for path in ("a.py", "new.py"):
            editor.type(path, changed.read(path).replace("third", "") + "breakpoint()\n" * number)
        await until(lambda: [each["findings"] for each in editor.notices["statusChanged"][-1:]], [2 * number])

    await type_and_pause(1)
    calls = log.read_text()
    await type_and_pause(2)
    await type_and_pause(3)
    assert log.read_text() == calls


def test_the_reference_is_that_of_the_declarations():
    for file, content in reference.generated().items():
        assert file.read_text(encoding="utf-8") == content, "run python -m tests.lsp.reference"


async def test_a_repository_that_is_cloned_afresh_is_followed_and_loses_nothing(changed, start):
    changed.git("clone", "-q", ".", "../source")
    editor = await start()
    await editor.comment("b.py", 1, "Before")
    await editor.shows("b.py", "comment", [1])
    changed.at("..").sh("rm -rf repo; git clone -q source repo")
    await editor.comment("b.py", 2, "After")
    assert [each["text"] for each in changed.comments()] == ["After"]
    await editor.shows("b.py", "comment", [2])
    changed.write("b.py", "top\n" + numbered(5))
    await editor.shows("b.py", "comment", [3])


async def test_a_worktree_that_is_made_again_is_watched_again(changed, start):
    changed.git("worktree", "add", "-q", "../other")
    other = changed.at("../other")
    editor = await start(root=other.root, options=PLUGIN)
    await until(lambda: bool(editor.notices["statusChanged"]), True)
    changed.sh("git worktree remove ../other; git worktree add -qb again ../other")
    await until(lambda: editor.notices["statusChanged"][-1]["branch"], "again")
    other.write("b.py", "changed\n")
    await until(lambda: editor.notices["statusChanged"][-1]["hunks"], 1)
