"""Applying groups to the baseline, or taking them out of the current text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import splice
from review_lsp.core.changes.versions import FILE, Version, text_of
from review_lsp.core.groups.comparing import keeps_meaning, keeps_parsing, passing
from review_lsp.core.groups.model import Group, Place
from review_lsp.core.groups.texts import File, Replacement, Text, replaced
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


class Sides:
    """Rejecting is accepting with the two sides swapped, so all here speaks of accepting."""

    def __init__(self, files: Mapping[str, File], *, forward: bool) -> None:
        self.files, self.forward = files, forward

    def old(self, path: str) -> Text:
        return self.files[path].old if self.forward else self.files[path].new

    def new(self, path: str) -> Text:
        return self.files[path].new if self.forward else self.files[path].old

    def facing(self, place: Place) -> Place:
        if self.forward:
            return place
        move = place.move and replace(
            place.move, extent=place.move.extent.flipped(), old_slot=place.move.new_slot, new_slot=place.move.old_slot
        )
        return Place(place.path, place.new, place.source, place.old, tuple(p.flipped() for p in place.pieces), move)

    def touched(self, place: Place) -> set[str]:
        return {place.source, place.path} if place.move else {place.source if self.forward else place.path}

    def render(self, path: str, places: Iterable[Place]) -> str:
        """One file's text with these places applied."""
        edits: dict[str, list[Replacement]] = defaultdict(list)
        facing = sorted(map(self.facing, places), key=lambda place: place.new)
        for place in facing:
            new = self.new(place.path).text
            edits[place.source] += [(p.old_start, p.old_end, new[p.new_start : p.new_end]) for p in place.pieces]
        own, moves = edits[path], []
        for place in facing:
            if not place.move:
                continue
            start, end = place.move.extent[:2]
            if place.source == path:
                own = [edit for edit in own if not _lies_in(edit, start, end)]
                moves.append((start, end, ""))
            if place.path == path:
                inside = [edit for edit in edits[place.source] if _lies_in(edit, start, end)]
                text = replaced(self.old(place.source).text, inside, start, end)
                moves.append((place.move.old_slot, place.move.old_slot, self._arriving(place, text)))
        text = replaced(self.old(path).text, own + moves)
        if moves and not self.old(path).version:
            text = self._preamble(path) + text
        return text

    def _arriving(self, place: Place, text: str) -> str:
        """A definition between the blank lines that it has in its new place."""
        assert place.move
        new, old, slot = self.new(place.path).text, self.old(place.path).text, place.move.old_slot
        start = place.move.extent.new_start
        line_end = "\r\n" if text.endswith("\r\n") else "\n"
        above = new[len(new[:start].rstrip()) : start].partition("\n")[2]
        if slot and old[slot - 1] != "\n":
            above = line_end + above
        return above + (text if text.endswith("\n") else text + line_end)

    def _preamble(self, path: str) -> str:
        """A Go file cannot do without its package."""
        new = self.new(path)
        package = re.search(r"^package \w+\r?\n", new.text, re.M) if new.language == "go" else None
        return package[0] if package else ""


def _lies_in(edit: Replacement, start: int, end: int) -> bool:
    return start <= edit[0] < end and edit[1] <= end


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
    for path in sorted({path for path in chosen if chosen[path]}.union(*map(sides.touched, moves))):
        own = [place for place in moves if path in sides.touched(place)]
        sources = {path, *(sides.facing(place).source for place in own)}
        text = sides.render(path, own + [place for source in sources for place in chosen.get(source, ())])
        versions[path] = _version(sides, path, text, has_moves=bool(own))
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


def sound_moves(sides: Sides, moves: Sequence[Place]) -> list[Place]:
    """Those that leave the files at both ends parsing. A Python class, for one, cannot lose its last method."""
    moves = list(moves)
    for path in sorted({path for place in moves for path in sides.touched(place)}):
        own = [place for place in moves if path in sides.touched(place)]
        good = passing(own, lambda some, path=path: keeps_parsing(sides.old(path), sides.render(path, some)))  # type: ignore[misc]
        moves = [place for place in moves if place in good or place not in own]
    return moves


def _version(sides: Sides, path: str, text: str, *, has_moves: bool) -> Version | None:
    old, new = sides.old(path), sides.new(path)
    if not new.version and not text.strip():
        return None
    data = old.encode(text)
    if has_moves:
        tidy = _with_blank_lines_of(text_of(new.version), data, text_of(old.version))
        data = (
            tidy if keeps_meaning(Text(Version(FILE, data), old.language), Text(Version(FILE, tidy), "").text) else data
        )
    return Version(old.version.mode if old.version else FILE, data)


def _with_blank_lines_of(goal: bytes, data: bytes, original: bytes) -> bytes:
    """Blank lines where a definition came or went are part of its move."""
    lines, goal_lines = split_lines(data), split_lines(goal)
    seams = [line for edit in diff(original, data) for line in edit.new]
    taken = []
    for ours, theirs in diff(data, goal):
        text = b"".join(goal_lines[slice(*theirs)])
        if (b"".join(lines[slice(*ours)]) + text).strip():
            continue
        if any(not b"".join(lines[min(seam, ours.start) : max(seam, ours.end)]).strip() for seam in seams):
            taken.append((ours, text))
    return splice(data, taken)
