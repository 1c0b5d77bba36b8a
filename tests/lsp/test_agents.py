"""Submitting to an agent, AI review and verification."""

import asyncio
import json
import shutil
import sys

import psutil
import pytest
from lsprotocol import types

from tests.agents.fake_agent import FakeAgent, all_gone
from tests.agents.real_agents import TOOLS
from tests.lsp.editor import PLUGIN, lines, refusal, until
from tests.repo import MACHINE_PATH, missing, numbered

FIXED = numbered(20, l3="fixed", l12="twelfth")


@pytest.fixture
def fake(repo, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    return fake


def progress(editor):
    return [report.kind for reports in editor.client.progress_reports.values() for report in reports]


async def test_the_round_ends_with_the_person_resolving(fake, editor, repo):
    fake.script([{"tool": "Edit a.py"}, {"write": "a.py", "text": FIXED}, {"outcomes": "COMPLETED"}])
    key = await editor.comment("a.py", 3, "Fix it")
    (lens,) = await editor.lenses("a.py", "submit")
    assert lens["title"] == "Submit (1)"
    assert "1 completed" in (await editor.click(lens))["message"]
    assert "Fix it" in fake.prompts[0]
    assert (progress(editor)[0], progress(editor)[-1]) == ("begin", "end")
    editor.type("a.py", FIXED)
    await until(lambda: [each.data.get("status") for each in editor.diagnostics("a.py")], ["addressed"])
    assert "-third\n+fixed" in (await editor.click((await editor.lenses("a.py", "evidence"))[0]))["text"]
    assert (await editor.ask("evidence", id=key))["after"] == FIXED
    await editor.click((await editor.lenses("a.py", "resolve"))[0])
    assert repo.comments() == []
    await editor.do("undoTurn")
    assert editor.texts["a.py"] == numbered(20, l3="third", l12="twelfth")


async def test_with_no_agent_the_comment_stays_queued_and_can_be_pasted(editor, repo):
    key = await editor.comment("a.py", 3)
    assert "agent" in await refusal(editor.do("submit"))
    assert [each["status"] for each in repo.comments()] == ["queued"]
    assert key in (await editor.do("submit", print=True))["text"]
    await editor.do("report", text=f"COMMENT OUTCOMES\n- {key} | COMPLETED | done")
    await until(lambda: ["did not change" in each.message for each in editor.diagnostics("a.py")], [True])


@pytest.mark.parametrize(("answer", "written"), [("Allow", True), (None, False)])
async def test_permission_is_the_persons_to_give(fake, editor, repo, answer, written):
    call = {"title": "Run make", "kind": "execute", "rawInput": {"command": "make all"}}
    fake.script([{"ask": call, "then": [{"write": "made", "text": "x"}]}, {"outcomes": "COMPLETED"}])
    editor.answer = answer
    await editor.comment("a.py", 3)
    await editor.do("submit")
    assert "make all" in editor.questions[0]
    assert (repo.root / "made").exists() == written


async def test_the_review_goes_on_during_a_turn_which_can_be_cancelled(fake, changed, start):
    fake.script([{"say": "key AKIA"}, {"say": "QW3RTYU1OPASDF7H, and then"}, {"wait": "never"}])
    editor = await start(options=PLUGIN)
    editor.open("a.py")
    await editor.comment("a.py", 3)
    turn = asyncio.ensure_future(editor.do("submit"))
    await until(lambda: [each["kind"] for each in editor.notices["output"]], ["start", "text"])
    assert "QW3RTYU1" not in editor.notices["output"][1]["text"]
    assert (await editor.ask("status"))["running"] == ["submit"]
    await editor.do("accept", "a.py", range=lines(12))
    (token,) = editor.client.progress_reports
    editor.notify("window/workDoneProgress/cancel", {"token": token})
    await turn
    status = await editor.ask("status")
    assert (status["running"], status["queued"]) == ([], 1)


@pytest.mark.parametrize("ending", ["quit", "killed"])
async def test_a_turn_outlives_its_editor_and_the_next_one_answers_its_question(fake, editor, repo, start, ending):
    go, call = repo.root / ".git/go", {"toolCallId": "1", "title": "Run make", "kind": "execute"}
    fake.script([{"wait": str(go)}, {"ask": call, "then": [{"outcomes": "COMPLETED"}]}])
    await editor.comment("a.py", 3)
    turn = asyncio.ensure_future(editor.do("submit"))
    await until(lambda: len(fake.prompts), 1)
    if ending == "quit":
        await editor.stop()
    else:
        server = psutil.Process(editor.client._server.pid)
        for process in [*server.children(recursive=True), server]:
            process.kill()
        await editor.client._server.wait()
    turn.cancel()
    await asyncio.gather(turn, return_exceptions=True)
    editor = await start()
    editor.answer = "Allow"
    editor.open("a.py")
    go.touch()
    await editor.says("1 completed")
    assert "Run make" in editor.questions[0]
    assert (len(fake.prompts), all_gone(fake.pids)) == (1, True)


async def test_a_question_that_a_closing_editor_dismisses_is_not_refused(fake, editor, start):
    call = {"toolCallId": "1", "title": "Run make", "kind": "execute"}
    fake.script([{"ask": call, "then": [{"outcomes": "COMPLETED"}]}])
    protocol, shutdowns = editor.client.protocol, []

    def shut_down_and_dismiss(params):
        shutdowns.append(asyncio.wrap_future(protocol.send_request(types.SHUTDOWN)))

    protocol.fm.features[types.WINDOW_SHOW_MESSAGE_REQUEST] = shut_down_and_dismiss
    await editor.comment("a.py", 3)
    await editor.do("submit")
    await shutdowns[0]
    editor.client.exit(None)
    await editor.client._server.wait()
    editor = await start()
    editor.answer = "Allow"
    editor.open("a.py")
    await editor.says("1 completed")
    assert [answer["optionId"] for answer in fake.received("answered")] == ["allow_once"]


async def test_a_batch_of_unknown_fate_is_returned_by_a_button(fake, changed, start):
    changed.comment("a.py:3")
    fake.script([{"die": ""}])
    changed.refused("submit")
    editor = await start()
    editor.answer = "Queue the comments again"
    editor.open("a.py")
    await editor.says("queued again")
    assert changed.comments()[0]["status"] == "queued"


async def test_ai_findings_arrive_as_diagnostics_with_their_fix(fake, editor, repo):
    (repo.bin / "bwrap").symlink_to(shutil.which("bwrap", path=f"{TOOLS}:{MACHINE_PATH}") or missing("bubblewrap"))
    finding = {"path": "a.py", "line": 3, "quote": "third", "severity": "high", "title": "Wrong word", "fix": "3rd"}
    fake.script([{"say": json.dumps({"findings": [finding]})}])
    assert "1 finding" in (await editor.click((await editor.actions("a.py", 3, "check"))[0]))["message"]
    (shown,) = await editor.shows("a.py", "finding", [3])
    assert shown.message.startswith("Wrong word (high, ai")
    await editor.click((await editor.actions("a.py", 3, "fix"))[0])
    assert editor.texts["a.py"] == numbered(20, l3="3rd", l12="twelfth")
    fake.script([{"say": "It renames a line."}])
    assert (await editor.do("explain", "a.py"))["text"] == "It renames a line."


async def test_a_command_runs_only_once_confirmed_and_its_result_goes_stale(changed, start, tmp_path):
    program = f"open({str(tmp_path / 'ran')!r}, 'w'); print('2 failed'); exit(1)"
    changed.configure(f"[verify.tests]\ncommand = {json.dumps([sys.executable, '-c', program])}\n")
    editor = await start()
    assert await editor.do("verify") is None
    assert "2 failed" in editor.questions[0]
    assert not (tmp_path / "ran").exists()
    editor.answer = "Run"
    assert (await editor.do("verify", name="tests"))["text"].strip() == "2 failed"
    changed.write("b.py", "changed\n")
    await editor.says("verification is stale")
    await editor.do("queueFailure")
    assert "2 failed" in changed.comments()[0]["text"]


async def test_each_worktrees_agent_speaks_once_and_under_its_own_root(fake, changed, start):
    changed.git("worktree", "add", "-q", "../other")
    other = changed.at("../other")
    keys = {str(each.root): each.comment("b.py:1") for each in (changed, other)}
    go, call = changed.root / ".git/go", {"toolCallId": "1", "title": "Run make", "kind": "execute"}
    fake.script([{"wait": str(go)}, {"ask": call, "then": [{"outcomes": "COMPLETED"}]}])
    editor = await start(options=PLUGIN)
    editor.answer = "Allow"
    await editor.ask("status", uri=other.root.as_uri())
    turns = asyncio.ensure_future(editor.do("submit", all_worktrees=True))
    await until(lambda: {each["root"] for each in editor.notices["statusChanged"] if each["running"]}, set(keys))
    go.touch()
    await turns
    assert len(editor.questions) == 2

    def said(root):
        return "".join(
            each["text"] for each in editor.notices["output"] if (each["root"], each["kind"]) == (root, "text")
        )

    await until(lambda: [[said(root).count(key) for key in keys.values()] for root in keys], [[1, 0], [0, 1]])
