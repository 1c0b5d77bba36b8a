"""The real agents' own terminal programs, in tmux, with their default folder trust."""

import json
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.agents.fake_agent import until
from tests.agents.real_agents import GEMINI, SETTINGS, UNSHARE, RealAgent
from tests.repo import COMMAND, MACHINE_PATH, missing

TMUX = shutil.which("tmux", path=f"{Path(__file__).parents[2]}/.tools/editors/newest/bin:{MACHINE_PATH}")
# What the agents ask, and the keys with which a person answers.
ANSWERS = {
    "Yes, I trust this folder": ["Down", "Enter"],
    "Make auto mode your default": ["Escape"],
    "Do you want to make this edit": ["Enter"],
    "Use existing model": ["Down", "Enter"],
    "Trust and continue": ["Enter"],
    "Trust all and continue": ["Down", "Enter"],
    "Would you like to make the following edits": ["Enter"],
    "Do you trust the files": ["Enter"],
    "Apply this change": ["Enter"],
}


class Terminal:
    def __init__(self, work, real):
        self.real, self._work = real, work
        self._answered = set()

    def tmux(self, *arguments):
        command = [TMUX or missing("tmux"), "-f", "/dev/null", "-S", self.real.folder / "tmux", *arguments]
        env = self._work.env | {"SHELL": "/bin/sh"}
        return subprocess.run(command, cwd=self._work.root, env=env, capture_output=True, text=True).stdout

    def until(self, condition):
        """Answers what the agent asks meanwhile."""
        deadline = time.monotonic() + 90
        while True:
            screen = self.tmux("capture-pane", "-p").rpartition("Gemini CLI is restarting")[2]
            question = next((question for question in ANSWERS if question in screen), None)
            if question is None and condition(screen):
                return
            assert time.monotonic() < deadline, screen
            for key in ANSWERS.get(question, ()):
                time.sleep(0.5)
                self.tmux("send-keys", key)
            self._answered.add(question)
            time.sleep(0.5)

    def start(self):
        self.tmux("new-session", "-d", "-x", "140", "-y", "50", str(self.real.terminal_launcher()))
        last, ready = {
            "claude": ("Yes, I trust this folder", "for shortcuts"),
            "codex": ("Trust all and continue", "Ask Codex"),
            "gemini": ("Do you trust the files", "Type your message"),
            "opencode": (None, "Ask anything"),
        }[self.real.name]
        self.until(lambda screen: last in self._answered and ready in screen)

    def type(self, prompt):
        self.tmux("send-keys", "-l", prompt)
        self.until(lambda screen: prompt in screen)
        time.sleep(0.5)  # or Enter counts as part of a paste
        self.tmux("send-keys", "Enter")


@pytest.fixture
def terminal(name, work, tmp_path):
    real = RealAgent(name, tmp_path / "agent")
    work.env["XDG_STATE_HOME"] = str(tmp_path / "state")
    if name == "gemini":
        (real.home / SETTINGS[name][0]).write_text(
            json.dumps(GEMINI | {"security": {"auth": GEMINI["security"]["auth"]}})
        )
    elif name == "claude":
        logged_in = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        (real.home / ".claude.json").write_text(json.dumps(logged_in))
    work.run("setup", name, env={"HOME": str(real.home), "XDG_CONFIG_HOME": ""})
    terminal = Terminal(work, real)
    yield terminal
    terminal.tmux("kill-server")
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get("HOME") == str(real.home):  # such as Codex's daemon
            with suppress(psutil.Error):
                process.kill()


def states(work):
    return [batch["state"] for batch in work.json("batch", "list")["batches"]]


def submit(work, code=0):
    """Without a network, since it may run Codex."""
    return work.process(shutil.which(UNSHARE[0], path=MACHINE_PATH), *UNSHARE[1:], *COMMAND, "submit", code=code)


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_a_typed_turn_is_recorded_and_submit_reaches_the_same_conversation(name, work, terminal):
    real, file = terminal.real, work.root / "a.py"
    work.comment("a.py:25", "A long comment must arrive whole. " * 220 + "Shout this.")
    real.script({"edit": file, "old": "line 12", "new": "LINE 12"}, {"say": "All typed."})
    terminal.start()
    terminal.type("Change the twelfth line")
    terminal.until(lambda screen: "All typed." in screen and states(work) == ["done"])
    (changed,) = work.json("diff", "--since-batch")["files"]
    assert [hunk["added"] for hunk in changed["hunks"]] == [["LINE 12"]]

    real.script({"edit": file, "old": "twenty-five", "new": "TWENTY-FIVE"}, {"outcomes": "COMPLETED"})
    if name == "gemini":
        assert "goes with your next prompt" in submit(work).stdout
        terminal.type("Please go on")
    else:
        assert "is woken" in submit(work).stdout
    terminal.until(lambda screen: "Did as asked" in screen and states(work) == ["done", "done"])
    assert [(each["status"], each["code_changed"]) for each in work.comments()] == [("addressed", True)]
    assert "Change the twelfth line" in real.requests[-1] and "Shout this." in real.requests[-1]
    assert real.requests[-1].count("must arrive whole") >= 220

    terminal.tmux("kill-server")
    until(lambda: "No coding agent" in submit(work, code=3).stderr)  # so it no longer counts as open


@pytest.mark.parametrize("name", ["claude"])
def test_escape_ends_the_turn_though_no_hook_tells_of_it(work, terminal):
    work.comment("a.py:25")
    terminal.real.script({"hang": True})
    terminal.start()
    terminal.until(lambda screen: list(Path(work.env["XDG_STATE_HOME"]).glob("**/*.lock")))
    submit(work)
    terminal.until(lambda screen: terminal.real.requests)
    terminal.tmux("send-keys", "Escape")
    terminal.until(lambda screen: states(work) == ["cancelled"])


@pytest.mark.parametrize("name", ["claude"])
def test_a_run_without_a_terminal_still_ends(work, terminal):
    terminal.real.script({"say": "Hello."})
    assert work.process(terminal.real.terminal_launcher(), "-p", "Hi").stdout == "Hello.\n"
