"""Reads an agent's permission requests, and decides them when nobody can be asked."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from review_lsp.agents.audience import PermissionOption, PermissionRequest


def read_request(agent: str, tool_call: dict[str, Any], options: list[dict[str, Any]]) -> PermissionRequest:
    arguments = tool_call.get("rawInput")
    command = arguments.get("command", "") if isinstance(arguments, dict) else ""
    return PermissionRequest(
        agent=agent,
        title=tool_call.get("title") or tool_call.get("kind") or str(tool_call.get("toolCallId")),
        kind=tool_call.get("kind") or "other",
        paths=tuple(dict.fromkeys(_paths(tool_call))),
        command=shlex.join(map(str, command)) if isinstance(command, list) else str(command),
        choices=tuple(PermissionOption(option["optionId"], option["name"], option["kind"]) for option in options),
    )


def is_edit_inside(root: Path, request: PermissionRequest) -> bool:
    """Whether the request only changes files inside this worktree."""
    edits = request.kind in ("edit", "delete", "move") and not request.command
    return edits and bool(request.paths) and all(_inside(root, path) for path in request.paths)


def _inside(root: Path, path: str) -> bool:
    root = Path(os.path.realpath(root))
    target = Path(os.path.realpath(root / os.path.expanduser(path)))
    # Some file systems ignore letter case, and dots and spaces at a name's end.
    return root in target.parents and all(
        part.lower().rstrip(". ") != ".git" for part in target.relative_to(root).parts
    )


def _paths(value: object) -> Iterator[str]:
    """Every path that a tool call names. A move's target may appear only among its raw arguments."""
    if isinstance(value, list):
        for item in value:
            yield from _paths(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, str) and key.lower().endswith(("path", "destination", "root")):
                yield item
            else:
                yield from _paths(item)
