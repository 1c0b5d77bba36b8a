"""Adds our MCP server and hooks to an agent's settings, or takes them out. The person's own settings stay."""

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from review_lsp.agents import prior_settings
from review_lsp.agents.hook_events import EVENTS
from review_lsp.agents.prior_settings import Prior
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import read_toml
from review_lsp.core.settings import jsonc

SERVER = "review-lsp"
# Codex gives an MCP server only the variables that are named.
VARIABLES = ("REVIEW_LSP_STATE_DIR", "REVIEW_LSP_AGENT", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
HAS_HOOKS = os.name == "posix"  # a hook knows its agent as its parent process, which takes `exec`
HOOK_LIMIT = 30  # seconds
LISTENING_LIMIT = 14 * 86400
_PLUGIN = Path(__file__).with_name("opencode_plugin.js")

_BYTE_ORDER_MARK = "\ufeff"

Edit = Callable[[str, Prior], str]  # notes in `Prior` what it fills, or restores that


def settings_file(agent: str) -> Path:
    home = Path.home()
    if agent == "claude":
        return _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    if agent == "codex":
        return _folder("CODEX_HOME", home / ".codex") / "config.toml"
    if agent == "gemini":
        return _folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
    commented = _folder("XDG_CONFIG_HOME", home / ".config") / "opencode/opencode.jsonc"
    return commented if commented.exists() else commented.with_suffix(".json")


def hooks_file(agent: str) -> Path:
    if agent == "claude":
        return _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"
    name = {"codex": "hooks.json", "gemini": "settings.json", "opencode": "plugins/review-lsp.js"}[agent]
    return settings_file(agent).parent / name


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def register(agent: str, program: Sequence[str]) -> list[Path]:
    """`program` starts review-lsp. Returns the files that had to change."""
    server, hook = [*program, "mcp"], [*program, "hook", agent] if HAS_HOOKS else None
    priors = prior_settings.load(agent)
    changed = _edit(agent, partial(_with_server, agent, server), partial(_with_hooks, agent, hook), priors)
    prior_settings.save(agent, priors)
    return changed


def unregister(agent: str) -> list[Path]:
    priors = prior_settings.load(agent)
    changed = _edit(agent, partial(_without_server, agent), partial(_with_hooks, agent, None), priors)
    prior_settings.save(agent, {})
    return changed


def _edit(agent: str, server: Edit, hooks: Edit, priors: dict[str, Prior]) -> list[Path]:
    """Nothing is written unless every file can be read."""
    before: dict[Path, str] = {}
    after: dict[Path, str] = {}
    try:
        for file, edit in [(settings_file(agent), server), (hooks_file(agent), hooks)]:
            path = Path(os.path.realpath(file))  # dotfiles are often links
            before[path] = path.read_bytes().decode() if path.exists() else ""
            text = after.get(path, before[path])
            mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
            prior = priors.setdefault(str(path), Prior(absent=not path.exists()))
            after[path] = mark + edit(text.removeprefix(mark), prior)
        changed = [each for each in after if after[each] != before[each]]
        for path in changed:
            is_ours = priors[str(path)].absent or path.suffix == ".js"
            if is_ours and "".join(after[path].split()) in ("", "{}"):
                path.unlink()
            else:
                _replace(path, after[path])
    except (OSError, ValueError) as error:
        raise ReviewError(
            _("{path} was left as it is ({cause}).").format(path=path, cause=error),
            hint=_("Fix the file and run the command again."),
        ) from None
    return changed


def _servers_key(agent: str) -> str:
    return {"codex": "mcp_servers", "opencode": "mcp"}.get(agent, "mcpServers")


def _with_server(agent: str, command: Sequence[str], text: str, prior: Prior) -> str:
    entry: dict[str, object] = {"command": command[0], "args": list(command[1:])}
    if agent == "codex":
        return _put_toml(text, entry, prior)
    if agent == "opencode":
        entry = {"type": "local", "command": list(command)}
    prior.empty |= jsonc.empty_along(text, [_servers_key(agent)])
    # Field by field, so that what the user added to the entry stays.
    for field, value in reversed(entry.items()):
        text = jsonc.put(text, [_servers_key(agent), SERVER, field], value)
    return text


def _without_server(agent: str, text: str, prior: Prior) -> str:
    if agent != "codex":
        return jsonc.remove(text, [_servers_key(agent), SERVER], prior.empty)
    settings = _parse_toml(text)
    servers = settings.get(_servers_key(agent))
    if not (isinstance(servers, dict) and SERVER in servers):
        return text
    del servers[SERVER]
    if not servers and _servers_key(agent) not in prior.empty:
        del settings[_servers_key(agent)]
    rest = str(settings.as_string())
    if text.startswith(rest) and prior.ending is not None:  # ours was last, after a blank line
        return rest.rstrip() + prior.ending
    return rest


def _parse_toml(text: str) -> Any:
    import tomlkit

    read_toml(text)  # tomlkit would recurse without a limit
    return tomlkit.parse(text)


def _put_toml(text: str, entry: dict[str, object], prior: Prior) -> str:
    table = settings = _parse_toml(text)
    if prior.ending is None:
        prior.ending = text[len(text.rstrip()) :]
    if settings.get(_servers_key("codex")) == {}:
        prior.empty[_servers_key("codex")] = ""
    for key in (_servers_key("codex"), SERVER):
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} is not a table")
    passed = table.get("env_vars", [])
    if not isinstance(passed, list):
        raise ValueError("env_vars is not a list")
    entry["env_vars"] = [*passed, *(name for name in VARIABLES if name not in passed)]
    table.update({field: value for field, value in entry.items() if table.get(field) != value})
    return str(settings.as_string())


def _with_hooks(agent: str, command: Sequence[str] | None, text: str, prior: Prior) -> str:
    """With no command, without them."""
    if agent == "opencode":
        return _plugin(command, text)
    for event in EVENTS[agent]:
        groups = jsonc.get(text, ["hooks", event]) or []
        if not isinstance(groups, list):
            raise ValueError(f"hooks.{event} is not a list")
        ours = {"hooks": _handlers(agent, event, command)} if command else None
        if ours is not None and ours in groups:
            continue
        for number, group in reversed(list(enumerate(groups))):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            found = [place for place, each in enumerate(handlers or ()) if _is_ours(agent, each)]
            if found and len(found) == len(handlers or ()):
                text = jsonc.remove(text, ["hooks", event, number], prior.empty)
            else:  # the person may have put hooks of their own beside ours
                for place in reversed(found):
                    text = jsonc.remove(text, ["hooks", event, number, "hooks", place])
        if ours:
            if not groups:
                prior.empty |= jsonc.empty_along(text, ["hooks", event])
            text = jsonc.append(text, ["hooks", event], ours)  # last, since Codex trusts each hook by its position
    return text


def _handlers(agent: str, event: str, command: Sequence[str]) -> list[dict[str, object]]:
    line = f"exec {shlex.join(command)}"  # so that the hook's parent is the agent, and not a shell
    limit = HOOK_LIMIT * 1000 if agent == "gemini" else HOOK_LIMIT
    if agent == "codex" and event in ("Interrupt", "SessionEnd"):
        limit = 3  # the most that it allows
    handlers: list[dict[str, object]] = [{"type": "command", "command": line, "timeout": limit}]
    if agent == "gemini":
        handlers[0]["name"] = SERVER
    if agent == "claude" and event != "SessionEnd":
        listener = {"command": f"{line} --listen", "timeout": LISTENING_LIMIT, "asyncRewake": True}
        handlers.append(handlers[0] | listener)
    return handlers


def _is_ours(agent: str, handler: object) -> bool:
    return isinstance(handler, dict) and f" -m review_lsp hook {agent}" in str(handler.get("command"))


def _plugin(command: Sequence[str] | None, text: str) -> str:
    source = _PLUGIN.read_text(encoding="utf-8")
    if text and text.splitlines()[0] != source.splitlines()[0]:
        raise ValueError("review-lsp did not write it")
    return source.replace("const COMMAND = []", f"const COMMAND = {json.dumps(command)}") if command else ""


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)  # these files hold keys
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
