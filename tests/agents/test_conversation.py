import asyncio
import subprocess
import sys
import threading

import psutil
import pytest

from review_lsp.agents import channel
from review_lsp.agents.audience import Audience
from review_lsp.agents.conversation import Launch, converse
from review_lsp.agents.failures import AgentFailed, AgentLost, Cancelled
from review_lsp.core.handover.usage import Usage
from tests.agents.fake_agent import FakeAgent, all_gone, until


@pytest.fixture
def fake(tmp_path):
    return FakeAgent(tmp_path / "fake")


@pytest.fixture
def talk(fake, tmp_path):
    async def talk(audience=None, resume=None, launch=None, **settings):
        async with converse(
            fake.agent(**settings), tmp_path, audience or Audience(), resume=resume, launch=launch
        ) as c:
            return c, await c.say("hello")

    return talk


async def test_a_turn_streams_and_is_counted(fake, talk):
    fake.script([{"think": "hm"}, {"say": "Look"}, {"say": "ing."}, {"tool": "Read a.py"}, {"say": "Done."}])
    seen = []
    conversation, reply = await talk(Audience(seen.append))
    assert [progress.kind for progress in seen] == ["thought", "text", "text", "tool", "text"]
    assert reply.text == "Looking.\n\nDone."
    assert conversation.usage == Usage(120, 0.25)
    assert fake.received("started")[0]["env"]["REVIEW_LSP_AGENT"] == "1"


async def test_history_is_kept_apart_from_the_next_reply(fake, talk):
    fake.script([{"say": "one"}], [{"say": "two"}])
    first, _ = await talk()
    seen = []
    second, reply = await talk(Audience(seen.append), resume=first.id)
    assert (second.id, reply.text, [progress.text for progress in seen]) == (first.id, "two", ["two"])
    assert [message.text for message in second.transcript.messages] == ["hello", "one", "hello", "two"]


async def test_a_forgotten_conversation_starts_anew_and_says_so(talk):
    seen = []
    conversation, _ = await talk(Audience(seen.append), resume="gone")
    assert not conversation.resumed
    assert "no longer has the earlier conversation" in seen[0].text


async def test_a_model_that_is_not_offered_falls_back_with_a_notice(fake, talk):
    seen = []
    await talk(Audience(seen.append), model="huge", effort="HIGH")
    assert "no model huge" in seen[0].text and "small, large" in seen[0].text
    assert [(p["configId"], p["value"]) for p in fake.received("session/set_config_option")] == [
        ("thought_level", "high")
    ]


async def test_a_confining_mode_has_no_fallback(fake, talk):
    with pytest.raises(AgentFailed, match="does not offer the mode reviewer"):
        await talk(launch=Launch(mode="reviewer", suffix=("-x",), env={"A": "b"}, meta={"c": 1}))
    started = fake.received("started")[0]
    assert (started["argv"], started["env"]["A"], fake.received("session/new")[0]["_meta"]) == (["-x"], "b", {"c": 1})
    assert fake.prompts == []


async def test_unattended_only_edits_inside_the_worktree_are_allowed(fake, talk, tmp_path):
    (tmp_path / "out").symlink_to(tmp_path.parent)
    (tmp_path / "hooks").symlink_to(tmp_path / ".git/hooks")
    refused = [".git/config", "sub/.GIT", "../x", "out/x", "hooks/pre-commit", "~/x", "."]
    calls = [{"kind": "edit", "locations": [{"path": path}]} for path in ["a.py", ".gitignore", *refused]]
    calls += [
        {"kind": "edit"},
        {"kind": "execute", "locations": [{"path": "a.py"}]},
        {"kind": "move", "locations": [{"path": "a.py"}], "rawInput": {"changes": {"a": {"move_path": "../b"}}}},
    ]
    fake.script([{"ask": {"toolCallId": str(number), **call}} for number, call in enumerate(calls)])
    await talk()
    assert [answer["optionId"] for answer in fake.received("answered")] == ["allow_once"] * 2 + ["reject_once"] * 10


async def test_the_person_answers_permission_requests(fake, talk):
    fake.script([{"ask": {"kind": "execute", "rawInput": {"command": ["rm", "a b"]}}, "then": [{"say": "ran"}]}])
    asked = []
    _, reply = await talk(Audience(permit=lambda request: asked.append(request) or request.choice("allow_once")))
    assert (asked[0].command, reply.text) == ("rm 'a b'", "ran")


async def test_cancelling_does_not_wait_for_an_open_question(fake, talk):
    fake.script([{"ask": {"kind": "execute"}}, {"wait": "never"}])
    cancel, over = threading.Event(), threading.Event()
    _, reply = await talk(Audience(permit=lambda request: cancel.set() or over.wait(), cancel=cancel))
    over.set()
    assert (reply.stop_reason, fake.received("answered")) == ("cancelled", [{"outcome": "cancelled"}])


async def test_an_agent_deaf_to_cancelling_is_ended(fake, talk, monkeypatch):
    monkeypatch.setattr(channel, "CANCEL_LIMIT", 0.1)
    fake.script([{"say": "."}, {"hang": True}])
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        await talk(Audience(lambda progress: cancel.set(), cancel=cancel))
    assert all_gone(fake.pids)


async def test_silence_is_explained_then_ended(fake, talk):
    fake.script([{"hang": True}])
    seen = []
    with pytest.raises(AgentLost, match="said nothing"):
        await talk(Audience(seen.append), silence_limit=2)
    assert "refused login" in seen[-1].text


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        ({"error": "Authentication required", "code": -32000}, AgentFailed, "not logged in"),
        ({"error": "Too Many Requests"}, AgentFailed, "usage limit"),
        ({"die": "out of memory"}, AgentLost, "out of memory"),
        ({"print": "[" * 5000 + "]" * 5000}, AgentLost, "nested more than 100 levels"),
    ],
)
async def test_failures_are_explained(fake, talk, step, kind, words):
    fake.script([{"spawn": ["sleep", "600"]}, step])
    with pytest.raises(AgentFailed, match=words) as raised:
        await talk()
    assert raised.type is kind
    assert all_gone(fake.pids)


async def test_a_cancelled_task_leaves_no_process(fake, talk):
    fake.script([{"spawn": ["sleep", "600"]}, {"say": "."}, {"hang": True}])
    task = asyncio.create_task(talk(Audience(lambda progress: task.cancel())))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert all_gone(fake.pids)


def test_the_agent_ends_when_we_are_killed(fake, tmp_path):
    fake.script([{"spawn": ["sh", "-c", "trap '' TERM; while :; do sleep 1; done"]}, {"hang": True}])
    program = f"""
import asyncio, pathlib
from review_lsp.agents.conversation import Audience, converse
from review_lsp.agents.discovery import Agent, AgentConfig
async def main():
    async with converse(Agent("fake", AgentConfig({fake.command!r})), pathlib.Path.cwd(), Audience()) as c:
        await c.say("hello")
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as ours:
        until(lambda: len(fake.pids) == 2)
        pids = [child.pid for child in psutil.Process(ours.pid).children(recursive=True)]
        ours.kill()
    assert set(fake.pids) < set(pids)
    until(lambda: all_gone(pids))


async def test_an_agent_whose_capabilities_are_null_begins_a_new_conversation(tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    fake.script([{"say": "Hello"}], history=False)
    async with converse(fake.agent(), tmp_path, Audience(), resume="earlier") as conversation:
        assert (conversation.resumed, (await conversation.say("Hi")).text) == (False, "Hello")
