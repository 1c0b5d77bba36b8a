"""Changing one value in JSON with comments, and leaving every other byte as it is."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from review_lsp.core.nesting import shallow

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_KEY = re.compile(rf"[\s,]*({_STRING})\s*:\s*")
_ITEM = re.compile(r"[\s,]*()(?=[^\s,\]])")

Keys = Sequence[str | int]
Empty = Mapping[str, str]  # the text of empty lists and objects, by their keys joined with dots


class _Member(NamedTuple):
    lead: int  # where its key begins, if it has one
    start: int  # of its value
    end: int


def put(text: str, keys: Sequence[str], value: object) -> str:
    """`text` with `value` under `keys`. Raises ValueError if it is malformed, or something else is in the way."""
    text = text if text.strip() else "{}\n"
    plain = _plain(text)
    start = end = len(plain) - len(plain.lstrip())
    for depth, key in enumerate(keys):
        if plain[start] != "{":
            raise ValueError(f"{'.'.join(keys[:depth]) or 'the file'} is not an object")
        members = _members(plain, start)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            newline, indent = "\r\n" if "\r\n" in text else "\n", "  " * depth
            after = "," if members else newline + indent
            member = f"{newline}{indent}  {json.dumps(key)}: {json.dumps(value)}{after}"
            return text[: start + 1] + member + text[start + 1 :]
        _lead, start, end = members[key]
    return text if json.loads(plain[start:end]) == value else text[:start] + json.dumps(value) + text[end:]


def get(text: str, keys: Keys) -> Any:
    """None if there is no such value."""
    plain = _plain(text if text.strip() else "{}")
    found = _locate(plain, keys)
    return json.loads(plain[found.start : found.end]) if found else None


def append(text: str, keys: Sequence[str], value: object) -> str:
    """`text` with `value` at the end of the list under `keys`."""
    items = get(text, keys)
    last = _locate(_plain(text), [*keys, len(items) - 1]) if items else None
    if last:
        return f"{text[: last.end]}, {json.dumps(value)}{text[last.end :]}"
    if items == [] and (empty := _locate(_plain(text), keys)):  # it may hold comments
        return text[: empty.start + 1] + json.dumps(value) + text[empty.start + 1 :]
    return put(text, keys, [value])


def empty_along(text: str, keys: Keys) -> Empty:
    """The empty list or object on the way to `keys`, if there is one. With it, `remove` can restore that."""
    if not text.strip():
        return {}
    plain = _plain(text)
    for depth in range(len(keys) + 1):
        if (found := _locate(plain, keys[:depth])) and json.loads(plain[found.start : found.end]) in ({}, []):
            return {_name(keys[:depth]): text[found.start : found.end]}
    return {}


def _name(keys: Keys) -> str:
    return ".".join(map(str, keys))


def remove(text: str, keys: Keys, empty: Empty | None = None) -> str:
    """`text` without the value under `keys`, and without what held nothing else, unless that was `empty` before."""
    found = _locate(_plain(text), keys) if text.strip() else None
    if found is None:
        return text
    before = (empty or {}).get(_name(keys[:-1]))
    if before is None and len(keys) > 1 and len(get(text, keys[:-1])) == 1:
        return remove(text, keys[:-1], empty)
    text = _without(text, found)
    around = _locate(_plain(text), keys[:-1])
    if before and around and "".join(text[around.start : around.end].split()) == "".join(before.split()):
        return text[: around.start] + before + text[around.end :]
    return text


def _without(text: str, found: _Member) -> str:
    uncommented = _blank(_COMMENT, text)
    before, after = text[: found.lead], text[found.end :]
    if uncommented[found.end :].lstrip().startswith(","):
        comma = uncommented.index(",", found.end)
        after = text[found.end : comma] + text[comma + 1 :]
    elif uncommented[: found.lead].rstrip().endswith(","):
        comma = uncommented.rindex(",", 0, found.lead)
        before = text[:comma] + text[comma + 1 : found.lead]
    # A line break must stay where it ends a comment.
    ends_comment = "//" in before.rstrip().rpartition("\n")[2] and not after.startswith(("\r", "\n"))
    return (before if ends_comment else before.rstrip()) + after


def _plain(text: str) -> str:
    """Strict JSON, with everything at the same position."""
    plain = _blank(_LAST_COMMA, _blank(_COMMENT, text))
    shallow(json.loads, plain)
    return plain


def _locate(plain: str, keys: Keys) -> _Member | None:
    start = len(plain) - len(plain.lstrip())
    found: _Member | None = _Member(start, start, len(plain))
    for key in keys:
        found = _members(plain, found.start).get(key) if found and plain[found.start] in "[{" else None
    return found


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for what the pattern's group matches, so that positions hold."""
    return pattern.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)


def _members(plain: str, start: int) -> dict[str | int, _Member]:
    """Those of the object or list at `start`."""
    members: dict[str | int, _Member] = {}
    pattern, position = _KEY if plain[start] == "{" else _ITEM, start + 1
    while found := pattern.match(plain, position):
        position = json.JSONDecoder().raw_decode(plain, found.end())[1]
        key = json.loads(found[1]) if found[1] else len(members)
        members[key] = _Member(found.start(1), found.end(), position)
    return members
