"""The places where a repeated edit was not made."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from review_lsp.core.groups.model import Group, Line

_BRACKETS = re.compile(rb"[()]")
_LONGEST_CALL = 4000  # bytes


def with_kept(group: Group, texts: Iterable[tuple[str, bytes]]) -> Group:
    """The group, with the lines of these current texts added that still have its old form."""
    if not group.old_form:
        return group
    form, after = group.old_form.encode(), group.edits[0][1].encode()
    pattern = re.compile(_whole(form))
    kept = dict.fromkeys(group.kept)
    for path, data in texts:
        line = done = 0
        for match in pattern.finditer(data) if form in data else ():
            if group.callee:
                is_new = after in b" ".join(_arguments(data, match.end()).split())
            else:  # the new form may contain the old one
                is_new = form in after and data.startswith(after, match.start() - after.index(form))
            if not is_new:
                line, done = line + data.count(b"\n", done, match.start()), match.start()
                kept[Line(path, line)] = None
    return replace(group, kept=tuple(kept))


def _arguments(data: bytes, start: int) -> bytes:
    depth = 1
    for bracket in _BRACKETS.finditer(data, start, start + _LONGEST_CALL):
        depth += 1 if bracket[0] == b"(" else -1
        if not depth:
            return data[start : bracket.start()]
    return data[start : start + _LONGEST_CALL]


def _whole(text: bytes) -> bytes:
    start = rb"\b" if re.match(rb"\w", text) else b""
    end = rb"\b" if re.match(rb"\w", text[-1:]) else b""
    return start + re.escape(text) + end
