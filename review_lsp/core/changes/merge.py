"""Carrying changes from one text to another."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.versions import Version, read_alike, shared_encoding, text_of
from review_lsp.core.text import Span, split_lines


class Merged(NamedTuple):
    version: Version | None
    clean: bool  # False where a change conflicted, and was left out


def splice(data: bytes, replacements: Iterable[tuple[Span, bytes]]) -> bytes:
    """Replace spans of lines, which must not overlap."""
    lines = split_lines(data)
    parts: list[bytes] = []
    done = 0
    for span, text in sorted(replacements):
        parts += lines[done : span.start]
        parts.append(text)
        done = span.end
    return b"".join(parts + lines[done:])


def follow(edits: Sequence[Edit], span: Span) -> Span:
    """Where old lines are after the edits. A span grows to hold the edits that it cuts into."""
    start, end = span
    for old, new in edits:
        if old.start >= span.end and old.end > span.start:
            break
        if old.end <= span.start:
            start, end = span.start + new.end - old.end, span.end + new.end - old.end
            continue
        if old.start <= span.start:
            start = new.start
        end = new.end + max(span.end - old.end, 0)
    return Span(start, end)


def meets(span: Span, spans: Sequence[Span]) -> bool:
    """Whether `span` overlaps or adjoins one of the ordered, disjoint `spans`."""
    at = bisect_left(spans, span.start, key=lambda other: other.end)
    return at < len(spans) and spans[at].start <= span.end


def carry(before: Version | None, after: Version | None, onto: Version | None) -> Merged:
    """Make the change from `before` to `after` in `onto` too. Where they conflict, `onto` stays."""
    if onto == before:
        return Merged(after, True)
    if after in (before, onto):
        return Merged(onto, True)
    if not (before and after and onto and before.is_file and after.is_file and onto.is_file):
        return Merged(onto, False)
    mode = after.mode if after.mode != before.mode else onto.mode
    if onto.same_content(before):
        return Merged(after.with_mode(mode), True)
    if after.same_content(before) or after.same_content(onto):
        return Merged(onto.with_mode(mode), True)
    before, after, onto = read_alike(before, after, onto)
    if not (before.is_text and after.is_text and onto.is_text and (encoding := shared_encoding(before, after, onto))):
        return Merged(onto, False)
    text, clean = _carry_lines(before.text, after.text, onto.text)
    return Merged(onto.with_text(text, encoding).with_mode(mode), clean)


def carry_all(changes: Sequence[tuple[Version | None, Version | None]], onto: Version | None) -> Version | None:
    """Carry each change once. One may build on another, as commits do, so the one that fits best goes next."""
    left = list(changes)
    while left:
        exact = (change for change in left if change[0] == onto)
        clean = (change for change in left if carry(*change, onto).clean)
        change = next(exact, None) or next(clean, left[0])
        left.remove(change)
        onto = carry(*change, onto).version
    return onto


def _carry_lines(before: bytes, after: bytes, onto: bytes) -> tuple[bytes, bool]:
    after_lines, onto_lines = split_lines(after), split_lines(onto)
    theirs = diff(before, onto)
    replacements: list[tuple[Span, bytes]] = []
    clean, at, shift = True, 0, 0
    for old, new in diff(before, after):
        while at < len(theirs) and theirs[at].old.end < old.start:
            shift = theirs[at].new.end - theirs[at].old.end
            at += 1
        text = b"".join(after_lines[new.start : new.end])
        if at < len(theirs) and theirs[at].old.start <= old.end:
            # As in git, changes that adjoin conflict, unless they are the same change.
            clean &= theirs[at].old == old and b"".join(onto_lines[slice(*theirs[at].new)]) == text
        else:
            replacements.append((Span(old.start + shift, old.end + shift), text))
    return splice(onto, replacements), clean


def shares_edits(before: bytes, after: bytes, edits: Sequence[Edit], other: bytes) -> list[bool]:
    """For each of the `edits` from `before` to `after`: whether `other` makes it too, alone or within a larger one."""
    after_lines, other_lines = split_lines(after), split_lines(other)
    theirs = diff(before, other)
    found = []
    for old, new in edits:
        at = bisect_left(theirs, old.end, key=lambda edit: edit.old.end)
        if at == len(theirs) or theirs[at].old.start > old.start:
            found.append(False)
            continue
        added, their_added = b"".join(after_lines[slice(*new)]), b"".join(other_lines[slice(*theirs[at].new)])
        found.append(b"\n" + added in b"\n" + their_added)
    return found


def adopt(before: Version | None, after: Version | None, onto: Version | None, now: Version | None) -> Version | None:
    """Like `carry`, but only those parts of the change that `now` has too."""
    carried = carry(before, after, onto).version
    if carried in (now, onto):
        return carried
    if not (carried and now and carried.is_text and now.is_text and (onto is None or onto.is_text)):
        return onto
    if not (encoding := shared_encoding(carried, now, onto or now)):
        return onto
    since = [edit.old for edit in diff(carried.text, now.text)]
    if onto is None:
        return carried if len(since) < len(split_lines(carried.text)) else None
    lines = split_lines(carried.text)
    kept = [(old, b"".join(lines[slice(*new)])) for old, new in diff(onto.text, carried.text) if not meets(new, since)]
    mode = carried.mode if carried.mode == now.mode else onto.mode
    return onto.with_text(splice(onto.text, kept), encoding).with_mode(mode)


def strays(held: Version | None, base: Version | None, *others: Version | None) -> bool:
    """Whether `held` changes `base` in a way that none of the `others` does."""
    if held == base or held in others:
        return False
    if held is None or not held.is_text or not any((base, *others)):
        return True
    if base and all(version and version.mode != held.mode for version in (base, *others)):
        return True
    if base and base.is_text and not any(each and shared_encoding(held, each) for each in (base, *others)):
        return True

    def lines(spans: Iterable[Span]) -> set[int]:
        return {line for span in spans for line in range(*span)}

    edits = diff(text_of(base), held.text)
    added, removed = lines(edit.new for edit in edits), lines(edit.old for edit in edits)
    for other in others:
        added &= lines(edit.new for edit in diff(text_of(other), held.text))
        removed -= lines(edit.old for edit in diff(text_of(base), text_of(other)))
    return bool(added or removed)


def with_line_ends_of(version: Version, model: Version) -> Version:
    """`version` with the line ends that `model` has, for files in which git ignores them."""
    if not (version.is_text and model.is_text and (version.has_cr or model.has_cr)) or b"\n" not in model.text:
        return version
    plain = version.text.replace(b"\r\n", b"\n")
    crlf, ends = model.text.count(b"\r\n"), model.text.count(b"\n")
    if crlf in (0, ends):
        data = plain.replace(b"\n", b"\r\n") if crlf else plain
    else:
        lines, end = split_lines(plain), b"\r\n" if 2 * crlf > ends else b"\n"
        edits = diff(plain, model.text.replace(b"\r\n", b"\n"))
        data = splice(model.text, [(new, b"".join(lines[slice(*old)]).replace(b"\n", end)) for old, new in edits])
    if data == version.text:
        return version
    return Version(version.mode, version.encoding.encode(data), oid=version.oid).read_as(version.declared)
