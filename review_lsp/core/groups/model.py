"""Groups as plain data. A path is always a `FileChange.path`, also where its baseline's lines are meant."""

from hashlib import blake2b
from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.changes.diff import Edit
from review_lsp.core.text import Span

Kind = Literal["format", "repeat", "move"]
REORDERED = "imports reordered"  # the key of that edit


class Piece(NamedTuple):
    """Characters of the baseline, and those that stand for them in the current text."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def flipped(self) -> "Piece":
        return Piece(self.new_start, self.new_end, self.old_start, self.old_end)


class Move(Struct, frozen=True, array_like=True):
    """A definition that moved."""

    name: str
    old_owner: str  # the class or namespace that held it, or ""
    new_owner: str
    extent: Piece
    old_slot: int  # where it goes in the baseline of the file that it came to
    new_slot: int  # where it goes back in the current text of the file that it left
    # The first and last lines of a class or namespace around it that the other side lacks, as (start, end).
    old_frame: tuple[tuple[int, int], ...] = ()
    new_frame: tuple[tuple[int, int], ...] = ()
    new_head: str = ""  # the first line of `new_frame`, unless the definition stood under the same before
    differs: tuple[Edit, ...] = ()  # the lines at its two ends whose difference no group explains

    def flipped(self) -> "Move":
        slots, frames = (self.new_slot, self.old_slot), (self.new_frame, self.old_frame)
        return Move(self.name, self.new_owner, self.old_owner, self.extent.flipped(), *slots, *frames)


class Place(Struct, frozen=True, array_like=True):
    source: str  # the file whose baseline has the lines `old`
    old: Span
    path: str  # the file whose current text has the lines `new`; not `source` in code that moved
    new: Span
    pieces: tuple[Piece, ...] = ()
    move: Move | None = None
    renamed_from: str = ""  # for a whole file that moved: its old path. The spans are then empty.


class Line(NamedTuple):
    path: str
    line: int  # in the current text, from zero


class Group(Struct, frozen=True):
    id: str  # names the edit, not its places, so it holds while they come and go
    kind: Kind
    places: tuple[Place, ...]
    edits: tuple[tuple[str, str], ...] = ()  # for a repeat: the text before and after, on one line
    kept: tuple[Line, ...] = ()  # for a repeat: where the old form still stands
    aliases: tuple[str, ...] = ()  # the ids that an earlier listing may have given it
    callee: str = ""  # for an added argument: the function, if it is the same in all places
    clashes: tuple[tuple[str, str], ...] = ()  # for a rename: the new name, and a file in which it was in use

    @property
    def paths(self) -> list[str]:
        return sorted({path for place in self.places for path in (place.source, place.path)})

    @property
    def example(self) -> Place:
        """A short place, with text on both sides if there is one."""
        if self.kind == "move":
            return self.places[0]
        return min(
            self.places, key=lambda place: abs(place.old.end - place.old.start + place.new.end - place.new.start - 2)
        )

    @property
    def old_form(self) -> str:
        """The text to look for in other files; "" if it would say nothing."""
        if self.callee:
            return f"{self.callee}("
        before, after = self.edits[0] if self.edits else ("", "")
        return before if any(map(str.isalpha, before)) and after and "…" not in before else ""


class Grouping(Struct, frozen=True):
    groups: tuple[Group, ...] = ()  # in reading order: moves, repeats by size, formatting
    explained: dict[str, tuple[str, ...]] = {}  # the id of each hunk that holds nothing else, and those of its groups

    def find(self, id: str) -> Group | None:
        by_id = (group for group in self.groups if group.id == id)
        return next(by_id, None) or next((group for group in self.groups if id in group.aliases), None)

    @property
    def moves(self) -> list[Place]:
        """The definitions that moved."""
        return [place for group in self.groups for place in group.places if place.move]


def group_id(*names: str) -> str:
    return blake2b("\0".join(("group", *names)).encode(errors="surrogatepass"), digest_size=6).hexdigest()


def route(old_path: str, path: str) -> tuple[str, str]:
    """The two paths without the end that they share."""
    old, new = old_path.split("/"), path.split("/")
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)
