"""The real agents, against a scripted model."""

import shlex

import psutil
import pytest

from tests.agents.fake_agent import all_gone, until
from tests.agents.real_agents import RealAgent
from tests.repo import COMMAND

ALL = ["claude", "codex", "gemini", "opencode"]
QUICK_TO_FAIL = ["claude", "codex"]  # the others retry a rate limit for minutes


@pytest.fixture
def real(name, work, tmp_path):
    real = RealAgent(name, tmp_path / "agent")
    work.env["PATH"] += f":{real.bin}"
    yield real
    homes = [(p.info["environ"] or {}).get("HOME") for p in psutil.process_iter(["environ"])]
    assert str(real.home) not in homes, "a process was left behind"


@pytest.mark.parametrize("name", ALL)
def test_two_rounds_in_one_conversation(work, real):
    key = work.comment("a.py:25", "Shout this.")
    real.script({"edit": work.root / "a.py", "old": "twenty-five", "new": "TWENTY-FIVE"}, {"outcomes": "COMPLETED"})
    work.run("submit")
    assert "TWENTY-FIVE" in work.read("a.py")
    assert [(c["status"], c["code_changed"]) for c in work.comments()] == [("addressed", True)]
    work.run("comment", "resolve", key)
    work.comment("a.py:5", "And this.")
    real.script({"outcomes": "COMPLETED"})
    assert "did not change" in work.run("submit")
    assert "Shout this." in real.requests[-1] and "And this." in real.requests[-1]
    assert all(batch["tokens"] for batch in work.json("batch", "list")["batches"])


@pytest.mark.parametrize("name", QUICK_TO_FAIL)
def test_a_refused_login_a_rate_limit_and_a_cut_off_reply_lose_nothing(work, real):
    key = work.comment("a.py:5")
    cut = {"say": f"COMMENT OUTCOMES\n- {key} | COMPL", "cut": True}
    for step, words in [({"status": 401}, "not logged in"), ({"status": 429}, "usage limit"), (cut, "")]:
        real.script(step)
        assert words in work.refused("submit", "--new")
        assert work.comments()[0]["status"] == "queued"
        assert real.requests[-1].count("# Review batch") == 1


@pytest.mark.parametrize("name", ["codex"])
def test_killed_in_a_turn_it_leaves_no_process_and_its_history_settles_the_batch(work, real, background):
    work.comment("a.py:5")
    real.script({"shell": "touch begun; sleep 600"}, {"hang": True})
    submit = background("submit")
    until((work.root / "begun").exists)
    pids = [child.pid for child in psutil.Process(submit.pid).children(recursive=True)]
    submit.kill()
    until(lambda: all_gone(pids))
    assert work.comments()[0]["status"] == "sent"
    asked = len(real.requests)
    assert "cut short" in work.run("batch", "settle")
    assert (work.comments()[0]["status"], len(real.requests)) == ("queued", asked)


@pytest.mark.parametrize("name", ALL)
async def test_after_setup_the_agent_pulls_a_batch_over_mcp(work, real):
    from review_lsp.agents.conversation import Audience, converse

    key = work.comment("a.py:5", "Shout this.")
    work.run("setup", real.name, env={"HOME": str(real.home), "XDG_CONFIG_HOME": ""})
    if real.name == "codex":  # it waits only a second for a server that it can do without; a person types for longer
        with open(real.home / ".codex/config.toml", "a") as settings:
            settings.write("required = true\n")
    outcomes = [{"id": key, "outcome": "completed", "detail": "Over MCP."}]
    real.script(
        {"mcp": "take_batch", "input": {}},
        {"edit": work.root / "a.py", "old": "line 4", "new": "LINE 4"},
        {"mcp": "report_outcomes", "input": {"outcomes": outcomes}},
        {"say": "Done."},
    )
    # This test stands in for the person at the agent's own interface.
    async with converse(real.agent(), work.root, Audience(permit=lambda ask: ask.choice("allow_once"))) as person:
        await person.say("Take the review batch.")
    assert "Shout this." in real.requests[-1]
    assert [(c["status"], c["code_changed"], c["replies"][0]["text"]) for c in work.comments()] == [
        ("addressed", True, "Over MCP.")
    ]


@pytest.mark.parametrize("name", ALL)
async def test_an_agent_that_we_did_not_start_is_known_by_its_own_marks(work, real):
    from review_lsp.agents.conversation import Audience, converse

    key, hunks = work.comment("a.py:5"), work.hunks()
    own = f"env -u REVIEW_LSP_AGENT {shlex.join(COMMAND)}"
    real.script({"shell": f"{own} approve; {own} comment resolve {key}"}, {"say": "Done."})
    async with converse(real.agent(), work.root, Audience(permit=lambda ask: ask.choice("allow_once"))) as person:
        await person.say("Approve it.")
    assert real.requests[-1].count("Only the person") == 2
    assert (work.hunks(), work.comments()[0]["status"]) == (hunks, "queued")
