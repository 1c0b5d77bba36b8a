"""Applying groups to the baseline, or taking them out of the current text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import splice
from review_lsp.core.changes.versions import FILE, Version, shared_encoding, with_buffer
from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.comparing import keeps_meaning, keeps_parsing, passing
from review_lsp.core.groups.model import Group, Place
from review_lsp.core.groups.sides import Sides
from review_lsp.core.groups.texts import File, Text
from review_lsp.core.text import split_lines


class Plan(NamedTuple):
    versions: dict[str, Version | None]  # by `FileChange.path`: the new baseline, or the new current version
    renames: list[str]  # the paths whose `rename` hunk gets the verdict too
    done: list[Place]
    left_out: list[Place]  # by the caller's wish, or because the file would not parse without some other change


def plan_accept(
    changes: Sequence[FileChange], groups: Iterable[Group], leave_out: Callable[[Place], bool] = lambda _place: False
) -> Plan:
    """The baselines with these groups in them, and nothing else. `changes` are those that the groups were found in."""
    files = {change.path: File(change) for change in changes}
    return _plan(Sides(files, forward=True), groups, leave_out)


def plan_reject(
    changes: Sequence[FileChange], groups: Iterable[Group], leave_out: Callable[[Place], bool] = lambda _place: False
) -> Plan:
    """The current versions without these groups, and with all else."""
    files = {change.path: File(change) for change in changes}
    return _plan(Sides(files, forward=False), groups, leave_out)


def _plan(sides: Sides, groups: Iterable[Group], leave_out: Callable[[Place], bool]) -> Plan:
    asked = [(group.kind, place) for group in {group.id: group for group in groups}.values() for place in group.places]
    wanted = [(kind, place) for kind, place in asked if not leave_out(place)]
    layout: dict[str, list[Place]] = defaultdict(list)
    edits: dict[str, list[Place]] = defaultdict(list)
    for kind, place in wanted:
        if place.pieces:
            (layout if kind == "format" else edits)[sides.facing(place).source].append(place)

    chosen: dict[str, list[Place]] = {}
    for path in layout.keys() | edits.keys():
        chosen[path] = _sound(sides, path, layout[path], edits[path])
    moves = sound_moves(sides, [place for _kind, place in wanted if place.move])
    versions = {}
    for path in sorted({path for path in chosen if chosen[path]}.union(*((move.source, move.path) for move in moves))):
        own = [place for place in moves if path in (place.source, place.path)]
        sources = {path, *(sides.facing(place).source for place in own)}
        text = sides.render(path, own + [place for source in sources for place in chosen.get(source, ())])
        versions[path] = _version(sides, path, text, [sides.facing(place) for place in own])
    renames = [place for _kind, place in wanted if place.renamed_from]
    done = {*renames, *moves, *(place for places in chosen.values() for place in places)}
    places = [place for _kind, place in asked]
    return Plan(
        versions,
        [place.path for place in renames],
        [place for place in places if place in done],
        [place for place in places if place not in done],
    )


def _sound(sides: Sides, path: str, layout: list[Place], edits: list[Place]) -> list[Place]:
    """Each place was proven with all of its group, so a selection has to be proven again."""
    old = sides.old(path)
    layout = passing(layout, lambda some: keeps_meaning(old, sides.render(path, some)))
    edits = passing(edits, lambda some: keeps_parsing(old, sides.render(path, layout + some)))
    old.forget()
    return layout + edits


def sound_moves(sides: Sides, moves: Sequence[Place], cache: Cache | None = None) -> list[Place]:
    """Those that leave the files at both ends parsing. A Python class, for one, cannot lose its last method."""
    by_file = defaultdict(list)
    for place in moves:
        for path in {place.source, place.path}:
            by_file[path].append(place)

    def failing(path: str) -> list[Place]:
        good = passing(by_file[path], lambda some: keeps_parsing(sides.old(path), sides.render(path, some)))
        return [place for place in by_file[path] if place not in good] if sides.files[path].parses else by_file[path]

    def inputs(path: str) -> object:
        origins = [sides.old(place.source).key for place in by_file[path]]
        return path, sides.old(path).key, sides.new(path).key, by_file[path], origins

    if cache:
        failed = cache.get_many("moves that fail", {path: inputs(path) for path in by_file}, list[Place], failing)
    else:
        failed = {path: failing(path) for path in by_file}
    return [place for place in moves if place not in failed[place.source] + failed[place.path]]


def _version(sides: Sides, path: str, text: str, moves: list[Place]) -> Version | None:
    old, new = sides.old(path), sides.new(path)
    frames = sorted({frame for place in moves if place.move and place.source == path for frame in place.move.old_frame})
    if not new.version and text.split() == [word for start, end in frames for word in old.text[start:end].split()]:
        return None
    data = old.encode(text)
    if moves:
        tidy = _with_blank_lines_of(new.data, data, old.data)
        data = (
            tidy if keeps_meaning(Text(Version(FILE, data), old.language), Text(Version(FILE, tidy), "").text) else data
        )
    if old.version and new.version:
        return old.version.with_text(data, shared_encoding(old.version, new.version))
    if old.version:
        return old.version.with_text(data)
    return with_buffer(new.version, data).with_mode(FILE)


def _with_blank_lines_of(goal: bytes, data: bytes, original: bytes) -> bytes:
    """Blank lines where a definition came or went are part of its move."""
    lines, goal_lines = [b"\0\n", *split_lines(data), b"\0"], split_lines(goal)
    original = b"\0\n%b\0" % original
    taken = []
    for ours, theirs in diff(data, goal):
        text = b"".join(goal_lines[slice(*theirs)])
        if (b"".join(lines[ours.start + 1 : ours.end + 1]) + text).strip():
            continue
        above = next(at for at in range(ours.start, -1, -1) if lines[at].strip())
        below = next(at for at in range(ours.end + 1, len(lines)) if lines[at].strip())
        if b"".join(lines[above : below + 1]) not in original:  # these two lines are new neighbours
            taken.append((ours, text))
    return splice(data, taken)
