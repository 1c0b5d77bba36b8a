"""A round of review with Windows's Python under Wine, from a venv. `.ci/wine` installs them and runs this."""

import json
import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pip._vendor.distlib
import psutil
import pytest

import tests.repo
from tests.agents.fake_agent import FakeAgent
from tests.repo import TOOLS

WINE = shutil.which("wine")
BASE_PYTHON = TOOLS.resolve() / "wine/python/python.exe"
PYTHON = TOOLS.resolve() / "wine/venv/Scripts/python.exe"
COMMAND = [WINE, str(PYTHON), "-P", "-m", "review_lsp"]
BEFORE = "def total(cart):\r\n    check(cart)\r\n    return sum(cart)\r\n"
AFTER = "def total(cart):\r\n    check(cart)\r\n    return sum(cart) / 0  # 价格\r\n"


def on_z(path):
    return "Z:" + str(path).replace("/", "\\")


def write_git(file):
    """An .exe as pip makes them: a launcher, the interpreter's path, and a zip file with the script."""
    launcher = Path(pip._vendor.distlib.__file__).with_name("t64.exe").read_bytes()
    script = file.with_suffix(".zip")
    with zipfile.ZipFile(script, "w") as archive:
        archive.write(Path(__file__).with_name("git_relay.py"), "__main__.py")
    file.write_bytes(launcher + f'#!"{on_z(BASE_PYTHON)}" -I -S\n'.encode() + script.read_bytes())


@pytest.fixture
def fake(repo, tmp_path, monkeypatch):
    """Makes `repo.run` use Wine, with the fake agent installed as npm installs Claude's."""
    programs, agent = tmp_path / "programs", FakeAgent(tmp_path / "fake")
    programs.mkdir()
    write_git(programs / "git.exe")
    start = subprocess.list2cmdline([on_z(BASE_PYTHON), "-X", "utf8", "-I", "-S", *map(on_z, agent.command[-2:])])
    (programs / "claude-agent-acp.cmd").write_text(f"@{start} %*\r\n")
    (programs / "claude-agent-acp").write_text("#!/bin/sh\n")
    repo.env |= {
        "WINEPREFIX": os.environ["WINEPREFIX"],
        "WINEDEBUG": "-all",
        "WINEPATH": on_z(programs),
        "LINUX_GIT": str(repo.bin / "git"),
        "XDG_DATA_HOME": on_z(tmp_path / "data"),
    }
    monkeypatch.setattr(tests.repo, "COMMAND", COMMAND)
    repo.patience = 600
    repo.git("config", "core.fileMode", "false")
    repo.commit({"src/cart.py": BEFORE})
    repo.write("src/cart.py", AFTER)
    # Windows would take these from the current folder.
    repo.write(".git/info/exclude", "/claude-agent-acp.cmd\n/git.exe\n")
    repo.write("claude-agent-acp.cmd", "@exit 1\r\n")
    repo.write("git.exe", "not a program")
    return agent


def test_verdicts(repo, fake):
    assert "# 价格" in repo.run("diff")
    assert "outside the worktree" in repo.refused("accept", r"C:\windows\win.ini", code=2)
    repo.run("reject", r"src\cart.py")
    assert repo.read("src/cart.py") == BEFORE
    repo.run("undo")
    assert repo.read("src/cart.py") == AFTER
    repo.run("accept", "src/cart.py")
    assert repo.files() == {}


def test_a_driven_turn(repo, fake):
    repo.comment("src/cart.py:3", "为什么")
    fake.script([{"write": "src/cart.py", "text": "def total(cart):\n    return 0\n"}, {"outcomes": "COMPLETED"}])
    repo.run("submit")
    assert "为什么" in fake.prompts[0]
    assert [(c["status"], c["code_changed"]) for c in repo.comments()] == [("addressed", True)]


def test_a_check(repo, fake):
    finding = {"path": "src/cart.py", "quote": "return sum(cart) / 0", "severity": "high", "title": "By zero"}
    fake.script([{"say": json.dumps({"findings": [finding]})}])
    result = json.loads(repo.run("check", "--format", "json"))
    assert (result["complete"], [(f["line"], f["title"]) for f in result["findings"]]) == (True, [(3, "By zero")])


def test_the_agent_ends_when_we_are_killed(repo, fake):
    def running(word):
        everyone = psutil.process_iter(["cmdline"])
        return [each for each in everyone if any(word in part for part in each.info["cmdline"] or ())]

    def until(is_done):
        deadline = time.monotonic() + repo.patience
        while not is_done():
            assert time.monotonic() < deadline
            time.sleep(0.5)

    repo.comment("src/cart.py:3")
    fake.script([{"hang": True}])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "submit"], cwd=repo.root, env=repo.env, **pipes) as ours:
        until(lambda: fake.prompts)
        assert running(on_z(fake.folder))
        ours.kill()
    until(lambda: not running(on_z(fake.folder)))
