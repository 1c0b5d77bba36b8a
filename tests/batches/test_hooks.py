"""An agent that the person has open, played by this process, which runs its hooks."""

import json
import subprocess
import sys

import pytest

from tests.agents.fake_agent import comment_ids, until
from tests.repo import COMMAND, numbered


def event(repo, name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(repo.root), **fields})


def hook(repo, agent, name, **fields):
    done = repo.process(*COMMAND, "hook", agent, stdin=event(repo, name, **fields))
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


def completed(prompt):
    return "COMMENT OUTCOMES\n" + "".join(f"- {key} | COMPLETED | Done.\n" for key in comment_ids(prompt))


def test_outside_a_review_a_hook_is_silent_and_loads_neither_git_nor_the_store(work):
    timed = (sys.executable, "-X", "importtime", "-m", "review_lsp", "hook", "claude")
    for name in ("SessionStart", "UserPromptSubmit", "Stop"):
        done = work.process(*timed, stdin=event(work, name))
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.stdout == "" and "review_lsp.agents.presence" in loaded
        assert loaded.isdisjoint({"git", "sqlite3", "click"})
    assert not (work.root / ".git/review-lsp").exists()


def test_a_hook_never_fails(work):
    work.comment("a.py:5")
    (work.root / ".git/review-lsp/store.sqlite3").write_text("damaged")
    for given in ("", "[]", event(work, "UserPromptSubmit")):
        assert work.process(*COMMAND, "hook", "claude", stdin=given).stdout == ""


def test_an_agent_that_cannot_be_woken_gets_the_batch_with_its_next_prompt(work, fake):
    hook(work, "gemini", "SessionStart")
    work.comment("a.py:5", "Shout.")
    assert hook(work, "gemini", "BeforeAgent", prompt="Hello") == {}  # nothing goes before it is submitted
    hook(work, "gemini", "AfterAgent", prompt_response="Hello.")
    assert "goes with your next prompt" in work.run("submit")
    prompt = hook(work, "gemini", "BeforeAgent", prompt="Go on")["hookSpecificOutput"]["additionalContext"]
    work.write("a.py", numbered(30, l5="FIVE", l25="twenty-five"))
    hook(work, "gemini", "AfterAgent", prompt_response=completed(prompt))
    assert [(each["status"], each["code_changed"]) for each in work.comments()] == [("addressed", True)]
    assert (fake.prompts, len(work.json("batch", "list")["batches"])) == ([], 1)


def test_a_typed_turn_is_recorded_and_a_batch_submitted_during_it_follows_it(work):
    work.comment("a.py:5")
    hook(work, "codex", "UserPromptSubmit", prompt="Add a file \ud800")
    work.write("new.py", "new\n")
    assert "when its turn ends" in work.run("submit")
    prompt = hook(work, "codex", "Stop", last_assistant_message="Added.")["reason"]
    assert hook(work, "codex", "Stop", last_assistant_message=completed(prompt)) == {}
    assert work.comments()[0]["status"] == "addressed"
    (typed,) = [batch for batch in work.json("batch", "list")["batches"] if batch["route"] == "typed"]
    work.run("batch", "undo", typed["id"])
    assert not (work.root / "new.py").exists()


def submit_long_comments(work):
    hook(work, "gemini", "SessionStart")
    listed = [{"path": "a.py", "line": line, "text": "长" * 600 + f" End {line}."} for line in range(1, 11)]
    work.process(*COMMAND, "comment", "import", "-", stdin=json.dumps(listed))
    work.run("submit")
    return hook(work, "gemini", "BeforeAgent", prompt="Go on")["hookSpecificOutput"]["additionalContext"]


def test_a_long_batch_arrives_whole_in_parts(work):
    parts = [submit_long_comments(work)]
    work.comment("a.py:20", "Not submitted.")
    while answer := hook(work, "gemini", "AfterAgent", prompt_response=completed(parts[-1])):
        parts.append(answer["reason"])
    assert all(len(part.encode()) <= 8500 and "COMMENT OUTCOMES" in part for part in parts)
    assert ["".join(parts).count(f" End {line}.") for line in range(1, 11)] == [1] * 10
    assert [each["status"] for each in work.comments()] == ["addressed"] * 10 + ["queued"]


def test_the_later_parts_return_to_the_queue_with_one_that_failed(work):
    submit_long_comments(work)
    assert hook(work, "gemini", "AfterAgent", prompt_response="No.") == {}
    assert {each["status"] for each in work.comments()} == {"queued"}


def test_two_agents_turns_at_once_are_not_undone_without_asking(work):
    work.run("status")
    for session in ("one", "two"):
        hook(work, "codex", "UserPromptSubmit", session_id=session)
        work.write(f"{session}.py", "new\n")
    for session in ("one", "two"):
        hook(work, "codex", "Stop", session_id=session)
    assert "--yes" in work.refused("batch", "undo")


@pytest.fixture
def listener(work):
    hook(work, "claude", "SessionStart")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = work.env | {"CLAUDE_CODE_ENTRYPOINT": "cli"}
    with subprocess.Popen([*COMMAND, "hook", "claude", "--listen"], env=env, **pipes) as process:
        process.stdin.write(event(work, "SessionStart"))
        process.stdin.close()
        until(lambda: list((work.root.parent).glob("**/review-lsp/agents/*.lock")))
        yield process
        process.kill()


def test_an_idle_agent_is_woken_and_closing_it_returns_the_comments(work, listener):
    key = work.comment("a.py:5")
    assert "is woken" in work.run("submit")
    assert (comment_ids(listener.stderr.read()), listener.wait()) == ([key], 2)
    hook(work, "claude", "SessionEnd")
    assert work.comments()[0]["status"] == "queued"


def test_claude_is_woken_after_its_turn_rather_than_kept_in_it(work, listener):
    key = work.comment("a.py:5")
    hook(work, "claude", "UserPromptSubmit", prompt="Hello")
    work.run("submit")
    assert hook(work, "claude", "Stop") == {}
    assert comment_ids(listener.stderr.read()) == [key]


def test_a_second_agent_is_started_only_on_request_and_is_called_so(work, fake):
    hook(work, "gemini", "SessionStart")
    work.comment("a.py:5")
    assert "second agent: gemini is open" in work.process(*COMMAND, "submit", "--agent", "fake").stderr
