"""Setting one value in JSON with comments, and leaving every other byte as it is."""

import json
import re
from collections.abc import Sequence

from review_lsp.core.nesting import shallow

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_KEY = re.compile(rf"[\s,]*({_STRING})\s*:\s*")


def put(text: str, keys: Sequence[str], value: object) -> str:
    """`text` with `value` under `keys`. Raises ValueError if it is malformed, or something else is in the way."""
    text = text if text.strip() else "{}\n"
    plain = _blank(_LAST_COMMA, _blank(_COMMENT, text))
    shallow(json.loads, plain)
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
        start, end = members[key]
    return text if json.loads(plain[start:end]) == value else text[:start] + json.dumps(value) + text[end:]


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for what the pattern's group matches, so that positions hold."""
    return pattern.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)


def _members(plain: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value of the object at `start` begins and ends."""
    members, position = {}, start + 1
    while key := _KEY.match(plain, position):
        position = json.JSONDecoder().raw_decode(plain, key.end())[1]
        members[json.loads(key[1])] = (key.end(), position)
    return members
