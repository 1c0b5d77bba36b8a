"""Reads an agent's permission requests, and decides them when nobody can be asked."""

import json
import os
import shlex
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import Any

from review_lsp.agents.audience import PermissionOption, PermissionRequest
from review_lsp.core.language import N_, _

_LABELS = {
    "allow_once": N_("Allow"),
    "allow_always": N_("Always allow"),
    "reject_once": N_("Reject"),
    "reject_always": N_("Always reject"),
}


def read_request(agent: str, tool_call: dict[str, Any], options: list[dict[str, Any]], root: Path) -> PermissionRequest:
    arguments = tool_call["rawInput"] if isinstance(tool_call.get("rawInput"), dict) else {}
    content = tool_call["content"] if isinstance(tool_call.get("content"), list) else []
    command, paths = arguments.get("command", ""), tuple(dict.fromkeys(_paths(tool_call)))
    diff = tuple(line for item in content for line in _diff_lines(item))
    return PermissionRequest(
        agent=agent,
        title=tool_call.get("title") or tool_call.get("kind") or str(tool_call.get("toolCallId")),
        kind=tool_call.get("kind") or "other",
        paths=paths,
        command=shlex.join(map(str, command)) if isinstance(command, list) else str(command),
        choices=tuple(
            PermissionOption(option["optionId"], _label(option, options), option["kind"]) for option in options
        ),
        diff=diff,
        remarks=(*_other_arguments(arguments, paths, is_edit=bool(diff)), *filter(None, map(_words, content))),
        root=str(root),
    )


def _label(option: dict[str, Any], options: list[dict[str, Any]]) -> str:
    """In the person's language. Only the agent's own words say how far "always" goes, or how two of a kind differ."""
    kind, name = option["kind"], str(option["name"])
    label = _(_LABELS[kind]) if kind in _LABELS else name
    is_clear = kind.endswith("_once") and [other["kind"] for other in options].count(kind) == 1
    return (
        label
        if is_clear or name in (label, _LABELS.get(kind))
        else _("{what} ({remark})").format(what=label, remark=name)
    )


def _diff_lines(item: object) -> list[str]:
    match item:
        case {"type": "diff", "path": str(path), "newText": str(new), **rest}:
            old = rest.get("oldText")
            before = old.split("\n") if isinstance(old, str) else []
            return list(unified_diff(before, new.split("\n"), path, path, lineterm=""))[1:]
    return []


def _words(item: object) -> str:
    match item:
        case {"type": "content", "content": {"text": str(text)}}:
            return text
    return ""


def _other_arguments(arguments: dict[str, Any], paths: tuple[str, ...], *, is_edit: bool) -> Iterator[str]:
    """An edit's texts are in its diff already, but a switch such as `replace_all` is not."""
    for name, value in arguments.items():
        if value and name != "command" and value not in paths and (value is True or not is_edit):
            yield f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"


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
