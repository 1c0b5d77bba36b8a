"""From changed files to their groups."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from review_lsp.core.changes.diff import Edit
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.candidates import may_hold_edits, may_hold_moves, text_hunks
from review_lsp.core.groups.comparing import compare
from review_lsp.core.groups.differences import Difference, Found
from review_lsp.core.groups.explaining import explain
from review_lsp.core.groups.imports import with_imports_joined
from review_lsp.core.groups.kept import with_kept
from review_lsp.core.groups.model import Group, Grouping, Piece, Place, group_id
from review_lsp.core.groups.moves import find_moves, outlines
from review_lsp.core.groups.planning import sound_moves
from review_lsp.core.groups.repeats import find_repeats, parsing
from review_lsp.core.groups.routes import arrival_id, followers, move_groups, rename_groups
from review_lsp.core.groups.sides import Sides
from review_lsp.core.groups.statements import Holes
from review_lsp.core.groups.texts import File

FORMAT_ID = group_id("format")


def find_groups(changes: Sequence[FileChange], cache: Cache, wanted: Collection[str] = ()) -> Grouping:
    """The groups in these changes. Through the `cache`, only files that changed since an earlier call are parsed.

    `wanted` are ids from an earlier listing. They are found even if fewer than three of their places are left, at the
    cost of parsing every file.
    """
    files = {change.path: File(change) for change in changes}
    movers = [files[path] for path in sorted(may_hold_moves(changes))]
    moves = _moves([file for file in movers if file.language and file.is_readable], files, cache)
    groups = [_with_arrivals(group, files, cache) if wanted else group for group in rename_groups(files)]
    groups += move_groups(moves)
    paths = set(files) if wanted else may_hold_edits(changes, has_moves=bool(groups))
    found = with_imports_joined(list(_differences(files, paths, moves, cache)))

    edits = [each for each in found if each.difference.kind == "edit"]
    grouped: set[Found] = set()
    following = parsing([[(each,) for each in followers(group, edits, files, cache)] for group in groups], files, cache)
    for at, (group, sites) in enumerate(zip(groups, following, strict=True)):
        imports = [each for (each,) in sites if each not in grouped]
        groups[at] = replace(group, places=group.places + tuple(each.place for each in imports))
        grouped.update(imports)
    free = [each for each in edits if each not in grouped]
    free = [each for each in free if files[each.source].old.version and files[each.path].new.version]
    repeats = list(find_repeats(free, files, cache, wanted))
    for group, members in sorted(repeats, key=lambda repeat: (-len(repeat[0].places), repeat[0].id)):
        groups.append(with_kept(group, ((path, file.new.data) for path, file in files.items())))
        grouped.update(members)
    if layout := [each for each in found if each.difference.kind == "layout"]:
        groups.append(Group(FORMAT_ID, "format", tuple(each.place for each in layout)))

    rest = [each for each in found if each.difference.kind != "layout" and each not in grouped]
    groups = [_with_differences(group, rest) if group.kind == "move" else group for group in groups]
    return Grouping(tuple(groups), explain(files, groups, rest))


def _with_arrivals(group: Group, files: Mapping[str, File], cache: Cache) -> Group:
    """A renamed file also answers to the ids of its definitions' moves."""
    (path, *others) = group.paths
    members = () if others else outlines([files[path].new], cache).get(files[path].new, ())
    return replace(group, aliases=tuple(arrival_id(path, "", member.name) for member in members))


def _moves(movers: list[File], files: Mapping[str, File], cache: Cache) -> list[Place]:
    moves = find_moves(movers, cache)
    return sound_moves(Sides(files, forward=True), moves, cache)


def _differences(files: Mapping[str, File], paths: set[str], moves: Sequence[Place], cache: Cache) -> Iterator[Found]:
    """Between the two sides of each file, and between the two ends of each move."""
    moved: dict[tuple[str, str], list[Piece]] = defaultdict(list)
    left: dict[str, list[tuple[int, int]]] = defaultdict(list)
    came: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for place in moves:
        assert place.move
        moved[place.source, place.path].append(place.move.extent)
        left[place.source].append(place.move.extent[:2])
        came[place.path] += [
            extent for extent in (place.move.extent[2:], *place.move.new_frame) if extent[0] < extent[1]
        ]
    whole = {(path, path) for path in {*paths, *left, *came} if text_hunks(files[path].change)}
    inputs = {}
    for source, path in sorted(whole | moved.keys()):
        old, new, extents = files[source].old, files[path].new, moved[source, path]
        holes = Holes(tuple(left[path]), tuple(came[path])) if source == path else None
        if files[path].is_readable and (extents or (old.version and new.version) or holes != Holes()):
            inputs[source, path] = (old.key, new.key, extents, holes)

    def compute(pair: tuple[str, str]) -> list[Difference]:
        old, new = files[pair[0]].old, files[pair[1]].new
        differences = compare(old, new, *inputs[pair][2:])
        if pair[0] not in left and pair[1] not in came:
            old.forget()
            new.forget()
        return differences

    for (source, path), differences in cache.get_many("differences", inputs, list[Difference], compute).items():
        old, new = files[source].old, files[path].new
        for difference in differences:
            # In a file that came or went, only the imports can be part of a move.
            is_usable = source != path or (old.version and new.version) or difference.imports
            yield Found(source, path, difference if is_usable else replace(difference, kind="other"))


def _with_differences(group: Group, rest: Sequence[Found]) -> Group:
    places = list(group.places)
    rest = [each for each in rest if (each.source, each.path) == (places[0].source, places[0].path)]
    for at, place in enumerate(places):
        if move := place.move:
            inside = [each.difference for each in rest if _is_inside(each.difference.pieces[0], move.extent)]
            differs = tuple(sorted({Edit(difference.old, difference.new) for difference in inside}))
            places[at] = replace(place, move=replace(move, differs=differs))
    return replace(group, places=tuple(places))


def _is_inside(piece: Piece, extent: Piece) -> bool:
    in_old = extent.old_start <= piece.old_start and piece.old_end <= extent.old_end
    return in_old and extent.new_start <= piece.new_start and piece.new_end <= extent.new_end
