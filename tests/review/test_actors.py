"""Telling the person from an agent that review-lsp did not start."""

import sys

import pytest

from review_lsp.agents.marks import MARKS

# Runs a command on a terminal of its own, as an editor or an agent does, and types a line into it.
TERMINAL = """
import os, pty, sys
added, typed, *command = sys.argv[1:]
pid, terminal = pty.fork()
if not pid:
    os.execvpe(command[0], command, os.environ | ({added: "1"} if added else {}))
os.write(terminal, typed.encode())
os.waitpid(pid, 0)
"""


@pytest.fixture
def changed(repo):
    repo.commit({"a.py": "one\n"})
    repo.write("a.py", "two\n")
    repo.run("diff")
    return repo


@pytest.mark.parametrize("mark", MARKS)
def test_an_agent_cannot_approve_and_is_not_told_how_it_could(changed, mark):
    refusal = changed.refused("approve", env={mark: "1"})
    assert "Only the person" in refusal and mark not in refusal


def test_an_agents_reply_is_not_the_persons(changed):
    key = changed.comment("a.py:1")
    changed.run("comment", "reply", key, "Done.", env={"CLAUDECODE": "1"})
    assert changed.comments()[0]["replies"][0]["author"] == "agent"


def test_what_an_agent_read_was_not_seen(changed):
    changed.write("b.py", "later\n")
    changed.run("diff", env={"GEMINI_CLI": "1"})
    changed.run("approve")
    assert changed.added() == ["later"]


@pytest.mark.parametrize(
    ("inherited", "added", "shell", "is_person"),
    [
        ({"CLAUDECODE": "1"}, "", ["bash", "--norc"], True),
        ({"CLAUDECODE": "1"}, "", ["bash", "-ec", "review-lsp approve; true"], False),
        ({}, "CODEX_THREAD_ID", ["bash", "--norc"], False),
        ({"CLAUDECODE": "1"}, "GEMINI_CLI", ["bash", "--norc"], False),
    ],
)
def test_a_mark_does_not_count_at_a_prompt_in_a_terminal_that_inherited_it(changed, inherited, added, shell, is_person):
    changed.process(sys.executable, "-c", TERMINAL, added, "review-lsp approve; exit\n", *shell, env=inherited)
    assert changed.added() == ([] if is_person else ["two"])
