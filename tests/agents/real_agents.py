"""The real agents of .ci/install-agents, each shut in with a scripted model.

    real = RealAgent("claude", tmp_path / "agent")     # skips where it is not installed; fails in CI
    real.script({"edit": repo / "a.py", "old": "x = 1", "new": "x = 2"}, {"outcomes": "COMPLETED"})
    env["PATH"] = f"{real.bin}:/usr/bin:/bin"          # or real.agent(), to use it in this process

`real.bin` holds one launcher under the agent's usual name. Whoever starts it, the agent runs in a network
namespace of its own, under `env -i`, with a scratch home and a dummy key. Each request to the model takes
one step, and the last step repeats:

    {"say": TEXT}   {"say": TEXT, "cut": True}   {"outcomes": "COMPLETED"}   {"status": 429}   {"hang": True}
    {"edit": ABSOLUTE_PATH, "old": LINE, "new": LINE}   {"shell": COMMAND}   {"tool": NAME, "input": {...}}
    {"mcp": NAME, "input": {...}}, for a tool of review-lsp's own, which some agents must search for first
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from review_lsp.agents.discovery import KNOWN, Agent
from review_lsp.core.settings.agent_config import AgentConfig
from tests.agents import scripted_model

TOOLS = Path(__file__).parents[2] / ".tools/agents/bin"
URL = f"http://127.0.0.1:{scripted_model.PORT}"
UNSHARE = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--net", "--map-root-user"]
PASSED_ON = ["REVIEW_LSP_AGENT", "REVIEW_LSP_STATE_DIR", "OPENCODE_CONFIG_CONTENT"]

TERMINAL_PROGRAMS = {
    "claude": "node_modules/@anthropic-ai/claude-agent-sdk-linux-*/claude",
    "codex": "node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
    "gemini": "bin/gemini",
    "opencode": "bin/opencode",
}

ENVIRONMENTS = {
    "claude": {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **{f"DISABLE_{name}": "1" for name in ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")},
    },
    "codex": {"MOCK_KEY": "dummy"},
    "gemini": {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_MODEL": "gemini-2.5-pro"},
    "opencode": {
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{x}": "1" for x in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")},
    },
}

CODEX = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
GEMINI = {
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False},
}
OPENCODE = {
    "model": "mock/m",
    "small_model": "mock/m",
    "enabled_providers": ["mock"],
    "share": "disabled",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"m": {"tool_call": True, "limit": {"context": 100000, "output": 4000}}},
        }
    },
}
SETTINGS = {
    "claude": (".claude/settings.json", json.dumps({"permissions": {"defaultMode": "default"}})),
    "codex": (".codex/config.toml", CODEX),
    "gemini": (".gemini/settings.json", json.dumps(GEMINI)),
    "opencode": (".config/opencode/opencode.json", json.dumps(OPENCODE)),
}


@cache
def what_is_missing():
    if not (TOOLS / "opencode").exists():
        return "the real agents are not installed: run .ci/install-agents"
    if not (shutil.which("unshare") and ip_program()) or subprocess.run([*UNSHARE, "true"]).returncode:
        return "real agents run only in a network namespace, which needs `unshare` and `ip`"
    return None


def ip_program():
    return shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin")


class RealAgent:
    def __init__(self, name, folder, *, passed_on=()):
        """`passed_on` names further variables that reach the agent from whoever starts it."""
        if missing := what_is_missing():
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)
        self.name, self.folder = name, Path(folder)
        self.home, self.bin = self.folder / "home", self.folder / "bin"
        path, settings = SETTINGS[name]
        for made in (self.bin, (self.home / path).parent):
            made.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(settings)
        self.launcher = self.bin / KNOWN[name].command[0]
        self._write_launcher(self.launcher, TOOLS / self.launcher.name, [*PASSED_ON, *passed_on])
        self.script({"outcomes": "COMPLETED"})

    def terminal_launcher(self):
        """Starts the agent's own terminal program, as a person does."""
        program = next(TOOLS.parent.glob(TERMINAL_PROGRAMS[self.name]))
        self._write_launcher(self.folder / "terminal", program, ["TERM", "LANG", "XDG_STATE_HOME"])
        return self.folder / "terminal"

    def _write_launcher(self, launcher, program, passed_on):
        env = {"HOME": self.home, "PATH": f"{TOOLS}:/usr/bin:/bin", "DO_NOT_TRACK": 1, "NO_BROWSER": 1}
        settings = shlex.join(f"{key}={value}" for key, value in (env | ENVIRONMENTS[self.name]).items())
        passed = " ".join(f'${{{name}+"{name}=${name}"}}' for name in passed_on)
        shut_in = [*UNSHARE, "sh", "-c", f'{ip_program()} link set lo up && exec "$@"', "sh"]
        model = [sys.executable, "-I", "-S", scripted_model.__file__, str(self.folder)]
        command = shlex.join([*shut_in, *model, str(program)])
        launcher.write_text(f'#!/bin/sh\nexec /usr/bin/env -i {settings} {passed} {command} "$@"\n')
        launcher.chmod(0o755)

    def agent(self, **settings):
        return Agent(self.name, AgentConfig((str(self.launcher), *KNOWN[self.name].command[1:]), **settings))

    def script(self, *steps):
        """The model's answers from now on."""
        own = [call for step in steps for call in self._in_own_tools(step)]
        (self.folder / "script.json").write_text(json.dumps({"steps": own, "first": len(self.requests)}))
        return self

    @property
    def requests(self):
        """What the model was sent, each as JSON text."""
        log = self.folder / "requests.jsonl"
        return log.read_text().splitlines() if log.exists() else []

    def _in_own_tools(self, step):
        if "shell" in step:
            tool = {"claude": "Bash", "codex": "exec_command", "gemini": "run_shell_command", "opencode": "bash"}
            arguments = {"cmd": step["shell"]} if self.name == "codex" else {"command": step["shell"]}
            calls = [(tool[self.name], arguments)]
        elif "edit" in step:
            path, old, new = str(step["edit"]), step["old"], step["new"]
            edit = {"file_path": path, "old_string": old, "new_string": new}
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
            calls = {
                "claude": [("Read", {"file_path": path}), ("Edit", edit)],
                "codex": [("apply_patch", patch)],
                "gemini": [("replace", {**edit, "instruction": "As the review asks."})],
                "opencode": [("edit", {"filePath": path, "oldString": old, "newString": new})],
            }[self.name]
        elif "mcp" in step and self.name == "claude":
            calls = [("ToolSearch", {"query": "review-lsp"}), (f"mcp__review-lsp__{step['mcp']}", step["input"])]
        elif "mcp" in step and self.name == "codex":
            call = {"tool": step["mcp"], "namespace": "mcp__review_lsp", "input": step["input"]}
            return [{"tool": "tool_search", "input": {"query": step["mcp"]}}, call]
        elif "mcp" in step:
            calls = [(step["mcp"], step["input"])]
        else:
            return [step]
        return [{"tool": tool, "input": arguments} for tool, arguments in calls]
