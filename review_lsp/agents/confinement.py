"""Prevents a reviewing agent from writing, with the agent's own deny settings and with bubblewrap.

An agent's "plan" or "read-only" mode is not enough: its shell, or the user's allow rules, can bypass it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from msgspec import structs

from review_lsp.agents.audience import PermissionRequest
from review_lsp.agents.conversation import Launch
from review_lsp.agents.discovery import KNOWN, Agent
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import shallow
from review_lsp.system.programs import find_program, trusted_path

# Criteria use Claude's names for tools. This maps each to ACP's kind of tool and to Gemini's names.
_TOOLS = {
    "Read": ("read", ("read_file", "read_many_files", "list_directory")),
    "Grep": ("search", ("grep_search",)),
    "Glob": ("search", ("glob",)),
    "WebFetch": ("fetch", ("web_fetch",)),
    "WebSearch": ("fetch", ("google_web_search",)),
    "Bash": ("execute", ("run_shell_command",)),
}
READING = ("Read", "Grep", "Glob")
_GEMINI_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}
GEMINI_POLICIES = Path(_GEMINI_SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "policies")
_HARMLESS = (*READING, "WebFetch", "WebSearch")
# Root would keep the capability to mount the checkout writable again. It needs SETFCAP for Codex's own sandbox.
_AS_ROOT = ("--cap-drop", "ALL", "--cap-add", "CAP_SETFCAP") if sys.platform == "linux" and os.geteuid() == 0 else ()
_BUBBLEWRAP = ("--dev-bind", "/", "/", "--die-with-parent", *_AS_ROOT)


class Unconfinable(ReviewError):
    """Nothing here would keep this agent from writing."""


def confine(agent: Agent, tools: Sequence[str], protected: Sequence[Path], scratch: Path) -> Launch:
    """How to start `agent` with `tools` beyond reading, unable to change `protected`. Settings go into `scratch`."""
    require_safe(agent, tools)
    settings = _SETTINGS.get(agent.family or "")
    launch = settings(agent, (*READING, *tools), scratch) if settings else Launch()
    prefix: list[str] = []
    # Unset GIT_*: inside a git hook they point to the real repository and its index, and agents run git.
    if os.name == "posix" and (inherited := [name for name in os.environ if name.startswith("GIT_")]):
        prefix += ["/usr/bin/env", *(word for name in inherited for word in ("-u", name))]
    if program := bubblewrap():
        named = filter(os.path.isabs, (*agent.config.command, *agent.config.env.values()))
        prefix += [program, *_BUBBLEWRAP, *_mounts(protected, [scratch, Path.home(), *map(Path, named)]), "--"]
    return structs.replace(
        launch, prefix=tuple(prefix), env={"PATH": agent.config.env.get("PATH", trusted_path()), **launch.env}
    )


def _mounts(protected: Sequence[Path], needed: Sequence[Path]) -> Iterator[str]:
    """Each folder looks empty, for it has the secrets unmasked. One that holds what the agent needs is read-only."""
    needed = [*needed, *(path.resolve() for path in needed)]
    hidden: list[Path] = []
    for path in sorted({path.resolve() for path in protected}):
        if any(map(path.is_relative_to, hidden)):
            continue
        if path.is_dir() and not any(each.is_relative_to(path) for each in needed):
            hidden.append(path)
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))
        else:
            yield from ("--ro-bind-try", str(path), str(path))


def can_confine(agent: Agent) -> bool:
    return _obeys_settings(agent) or bool(bubblewrap())


def require_safe(agent: Agent, tools: Sequence[str] = ()) -> None:
    if bubblewrap():
        return
    if _ignores_our_policy(agent):
        raise Unconfinable(
            _("{agent} obeys only the policies in {folder}, and bubblewrap does not work here.").format(
                agent=agent.name, folder=GEMINI_POLICIES
            ),
            hint=_("Install bubblewrap (Linux), or review with claude or opencode."),
        )
    if not _obeys_settings(agent):
        raise Unconfinable(
            _("{agent} has no known settings that keep it from writing, and bubblewrap does not work here.").format(
                agent=agent.name
            ),
            hint=_("Install bubblewrap (Linux), or review with claude, gemini or opencode."),
        )
    if risky := [tool for tool in tools if tool not in _HARMLESS]:
        raise Unconfinable(
            _("A reviewer could write with {tools}, and bubblewrap does not work here.").format(tools=", ".join(risky)),
            hint=_("Install bubblewrap (Linux), or take it out of `allowed_tools` under [check]."),
        )


def permit(request: PermissionRequest, tools: Sequence[str], copy: Path) -> str | None:
    """Nobody is asked during a review: reading the copy and the granted tools are allowed, and nothing else."""
    if request.kind in ("read", "search"):
        allowed = bool(request.paths) and all((copy / path).resolve().is_relative_to(copy) for path in request.paths)
    else:
        allowed = any(_TOOLS[tool][0] == request.kind for tool in tools if tool in _TOOLS)
    return request.choice("allow_once") if allowed else None


def bubblewrap() -> str | None:
    program = find_program("bwrap")
    return program if program and _works(program) else None


@cache
def _works(program: str) -> bool:
    # Many containers have the program and forbid its namespaces.
    return subprocess.run([program, *_BUBBLEWRAP, "/bin/sh", "-c", ":"], input=b"", capture_output=True).returncode == 0


def _obeys_settings(agent: Agent) -> bool:
    """Checks the command too, because the user may give any program the name `claude`."""
    if agent.family not in ("claude", "gemini", "opencode") or _ignores_our_policy(agent):
        return False
    known = KNOWN[agent.family]
    command = agent.config.command
    return Path(command[0]).stem == known.command[0] or any(word.startswith(known.package) for word in command)


def _ignores_our_policy(agent: Agent) -> bool:
    """Gemini drops `--admin-policy` once the system has any policy file."""
    try:
        return agent.family == "gemini" and any(name.endswith(".toml") for name in os.listdir(GEMINI_POLICIES))
    except OSError:  # then Gemini cannot list them either, and uses our policy
        return False


def _claude(agent: Agent, tools: Sequence[str], scratch: Path) -> Launch:
    options = {
        "tools": tools,
        "allowedTools": [tool for tool in tools if tool not in READING],  # reading outside the copy still asks
        "settingSources": [],  # no hooks and no allow rules
        "strictMcpConfig": True,
    }
    return Launch(mode="default", meta={"claudeCode": {"options": options}})


def _gemini(agent: Agent, tools: Sequence[str], scratch: Path) -> Launch:
    names = [name for tool in tools for name in (_TOOLS[tool][1] if tool in _TOOLS else (tool,))]
    policy = scratch / "policy.toml"
    policy.write_text(
        '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n'
        f'[[rule]]\ntoolName = {json.dumps(names)}\ndecision = "allow"\npriority = 999\n'
    )
    return Launch(mode="default", suffix=("--admin-policy", str(policy)))


def _opencode(agent: Agent, tools: Sequence[str], scratch: Path) -> Launch:
    variable, mode = "OPENCODE_CONFIG_CONTENT", "review-lsp-reviewer"
    try:
        config = shallow(json.loads, agent.config.env.get(variable) or os.environ.get(variable) or "{}")
        permission = {"*": "deny"} | {tool.lower(): "allow" for tool in tools}
        config["agent"] = config.get("agent", {}) | {mode: {"mode": "primary", "permission": permission}}
    except (ValueError, TypeError, AttributeError):
        raise ReviewError(
            _("{variable} does not hold a JSON object.").format(variable=variable), hint=_("Fix it or unset it.")
        ) from None
    return Launch(mode=mode, env={variable: json.dumps(config), "OPENCODE_DISABLE_PROJECT_CONFIG": "1"})


def _codex(agent: Agent, tools: Sequence[str], scratch: Path) -> Launch:
    return Launch(mode="read-only")


_SETTINGS: dict[str, Callable[[Agent, Sequence[str], Path], Launch]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
}
