"""Adds our MCP server to an agent's settings file, and keeps the other settings."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import read_toml
from review_lsp.core.settings import jsonc

SERVER = "review-lsp"


def settings_file(agent: str) -> Path:
    home = Path.home()

    def folder(variable: str, default: Path) -> Path:
        return Path(os.environ.get(variable) or default)

    if agent == "claude":
        return folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
    if agent == "codex":
        return folder("CODEX_HOME", home / ".codex") / "config.toml"
    if agent == "gemini":
        return folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
    commented = folder("XDG_CONFIG_HOME", home / ".config") / "opencode/opencode.jsonc"
    return commented if commented.exists() else commented.with_suffix(".json")


def register(agent: str, command: Sequence[str]) -> bool:
    """Add the server, and return whether the file had to change."""
    path = Path(os.path.realpath(settings_file(agent)))  # dotfiles are often links
    try:
        before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        after = _with_server(agent, before, command)
        if after != before:
            _replace(path, after)
    except (OSError, ValueError) as error:
        raise ReviewError(
            _("{path} was left as it is ({cause}).").format(path=path, cause=error),
            hint=_("Fix the file and run the command again."),
        ) from None
    return after != before


def _with_server(agent: str, text: str, command: Sequence[str]) -> str:
    entry: dict[str, object] = {"command": command[0], "args": list(command[1:])}
    if agent == "codex":
        return _put_toml(text, entry)
    if agent == "opencode":
        entry = {"type": "local", "command": list(command)}
    # Field by field, so that what the user added to the entry stays.
    for field, value in reversed(entry.items()):
        text = jsonc.put(text, ["mcp" if agent == "opencode" else "mcpServers", SERVER, field], value)
    return text


def _put_toml(text: str, entry: dict[str, object]) -> str:
    import tomlkit

    read_toml(text)  # tomlkit would recurse without a limit
    settings = tomlkit.parse(text)
    table = settings
    for key in ("mcp_servers", SERVER):
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} is not a table")
    table.update({field: value for field, value in entry.items() if table.get(field) != value})
    return settings.as_string()


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)  # these files hold keys
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
