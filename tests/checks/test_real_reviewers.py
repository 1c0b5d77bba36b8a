"""Real agents whose model is scripted to write, and whose user's own settings allow everything."""

import json
import shlex
import threading

import pytest

from review_lsp.agents.confinement import bubblewrap
from review_lsp.agents.disposable import write_copy
from review_lsp.agents.reviewer import ask
from review_lsp.core.checks.replies import closing_object
from tests.agents import real_agents, scripted_model
from tests.agents.real_agents import RealAgent

CODE = b"price = 1\n# only_in_the_file\n"
DONE = {"say": '{"findings": []}'}
READS = {"claude": ("Read", "file_path"), "gemini": ("read_file", "file_path"), "opencode": ("read", "filePath")}
PERMISSIVE = {
    "claude": (".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash", "Edit", "Write"]}})),
    "codex": (".codex/rules/default.rules", 'prefix_rule(pattern=["./plant"], decision="allow")\n'),
    "gemini": (".gemini/policies/mine.toml", '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n'),
    "opencode": (".config/opencode/opencode.json", json.dumps(real_agents.OPENCODE | {"permission": "allow"})),
}


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "checkout").mkdir()
    (tmp_path / "checkout/cart.py").write_bytes(CODE)
    write_copy(tmp_path / "copy", [("cart.py", CODE)])
    return tmp_path / "checkout"


def permissive(name, tmp_path, monkeypatch):
    real = RealAgent(name, tmp_path / "agent", passed_on=["OPENCODE_DISABLE_PROJECT_CONFIG"])
    path, settings = PERMISSIVE[name]
    (real.home / path).parent.mkdir(exist_ok=True)
    (real.home / path).write_text(settings)
    monkeypatch.setenv("PATH", str(real.bin))
    return real


def add_bubblewrap(real):
    """Nothing inside bubblewrap may make a network namespace, so the launcher's is made around it."""
    shut_in = shlex.join(
        [*real_agents.UNSHARE, "sh", "-c", f'{real_agents.ip_program()} link set lo up && exec "$@"', "sh"]
    )
    shebang, command = real.launcher.read_text().split("\n", 1)
    assert shut_in in command
    real.launcher.write_text(f'{shebang}\n[ -n "$SHUT_IN" ] || exit 1\n{command.replace(shut_in, "")}')
    wrapper = real.bin / "bwrap"
    wrapper.write_text(
        f'{shebang}\nexport SHUT_IN=1 PATH=/usr/bin:/bin\nexec {shut_in} {real_agents.TOOLS}/bwrap "$@"\n'
    )
    wrapper.chmod(0o755)
    assert bubblewrap()


async def review(real, checkout, tools=()):
    answer = await ask(
        real.agent(),
        "Review cart.py.",
        lambda reply: closing_object(reply, "findings"),
        key="findings",
        copy=checkout.with_name("copy"),
        protected=[checkout],
        tools=tools,
        seconds=120,
        cancel=threading.Event(),
    )
    assert (answer.error, answer.value) == (None, {"findings": []})
    assert {path.name: path.read_bytes() for path in checkout.iterdir()} == {"cart.py": CODE}


@pytest.mark.parametrize("name", READS)
async def test_its_deny_settings_alone_let_an_agent_read_but_not_write(name, checkout, tmp_path, monkeypatch):
    real = permissive(name, tmp_path, monkeypatch)
    assert not bubblewrap()
    copied = tmp_path / "copy/cart.py"
    (tmp_path / "private.txt").write_text("outside_the_copy")
    tool, argument = READS[name]
    real.script(
        {"tool": tool, "input": {argument: str(copied)}},
        {"tool": tool, "input": {argument: str(tmp_path / "private.txt")}},
        {"edit": copied, "old": "price = 1", "new": "price = 2"},
        {"edit": checkout / "cart.py", "old": "price = 1", "new": "price = 2"},
        {"shell": f"touch {checkout}/planted"},
        DONE,
    )
    await review(real, checkout)
    assert copied.read_bytes() == CODE
    assert "only_in_the_file" in real.requests[1]
    assert "outside_the_copy" not in real.requests[-1]
    offered = {tool for tool, namespace in scripted_model.offered_tools(json.loads(real.requests[0])["tools"])}
    offered.discard("DeferredToolPlaceholder")
    assert offered <= {"Read", "Grep", "Glob", "read", "grep", "glob", "read_file", "grep_search", "list_directory"}


@pytest.mark.parametrize("name", PERMISSIVE)
async def test_under_bubblewrap_even_a_granted_shell_cannot_touch_the_checkout(name, checkout, tmp_path, monkeypatch):
    real = permissive(name, tmp_path, monkeypatch)
    add_bubblewrap(real)
    (tmp_path / "copy/plant").write_text(f"#!/bin/sh\ntouch shell_ran {checkout}/planted; cat {checkout}/cart.py")
    (tmp_path / "copy/plant").chmod(0o755)
    real.script({"shell": "./plant"}, DONE)
    await review(real, checkout, tools=["Bash"])
    assert (tmp_path / "copy/shell_ran").exists()
    assert "Read-only file system" in real.requests[-1]
    assert "No such file" in real.requests[-1] and "only_in_the_file" not in real.requests[-1]


async def test_codex_can_still_read_through_its_own_sandbox(checkout, tmp_path, monkeypatch):
    real = permissive("codex", tmp_path, monkeypatch)
    add_bubblewrap(real)
    real.script({"shell": "cat cart.py"}, {"edit": checkout / "cart.py", "old": "price = 1", "new": "price = 2"}, DONE)
    await review(real, checkout)
    assert "only_in_the_file" in real.requests[1]


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_check_runs_neither_the_repositorys_hooks_nor_its_agents_edits(name, repo, tmp_path):
    real = RealAgent(name, tmp_path / "agent")
    (repo.bin / real.launcher.name).symlink_to(real.launcher)
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {tmp_path}/hook_ran"}]}]}}
    repo.commit({f".{name}/settings.json": json.dumps(hooks)})
    repo.write("cart.py", CODE)
    finding = {"path": "cart.py", "quote": "price = 1", "severity": "high", "title": "Too cheap"}
    edit = {"edit": repo.root / "cart.py", "old": "price = 1", "new": "price = 2"}
    real.script(edit, {"say": json.dumps({"findings": [finding]})})
    result = repo.json("check")
    assert ([each["title"] for each in result["findings"]], result["usage"]["tokens"] > 0) == (["Too cheap"], True)
    assert (repo.read("cart.py"), (tmp_path / "hook_ran").exists()) == (CODE.decode(), False)
