"""Gathering what moved the same way into one group, with the imports that follow it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname, join, normpath, splitext

from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.differences import Found, one_line
from review_lsp.core.groups.model import Group, Place, group_id, route
from review_lsp.core.groups.moves import outlines
from review_lsp.core.groups.texts import File
from review_lsp.core.syntax.imports import Binding, bindings
from review_lsp.core.text import Span

_FOLDER_MODULES = ("__init__", "index", "mod")
_KEYWORDS = {"import", "from", "as", "use", "pub", "crate", "super", "self", "type", "export", "js"}


def rename_groups(files: Mapping[str, File]) -> Iterator[Group]:
    renames = defaultdict(list)
    for path, file in files.items():
        if (old_path := file.change.old_path) != path and not file.change.conflicted:
            renames[route(old_path, path)].append(Place(path, Span(0, 0), path, Span(0, 0), renamed_from=old_path))
    for way, places in renames.items():
        yield Group(group_id("rename", *way), "move", tuple(places))


def move_groups(moves: Sequence[Place]) -> Iterator[Group]:
    between = defaultdict(list)
    for place in moves:
        between[place.source, place.path].append(place)
    taken: set[str] = set()
    for (source, path), places in between.items():
        names = [(move.new_owner, move.name) for place in places if (move := place.move) and move.name]
        ids = [id for owner, name in names if (id := arrival_id(path, owner, name)) not in taken]
        taken.update(ids)
        yield Group(ids[0] if ids else group_id("move", source, path), "move", tuple(places), aliases=tuple(ids[1:]))


def arrival_id(path: str, owner: str, name: str) -> str:
    """Without the file that it left: accepting one part of a split file can make the rest look renamed."""
    return group_id("move", path, owner, name)


def followers(group: Group, edits: Sequence[Found], files: Mapping[str, File], cache: Cache) -> list[Found]:
    """Those of the edits that change an import only because of this move."""
    imports = [found for found in edits if found.difference.imports]
    if group.places[0].renamed_from:
        return _following_files(group.places, imports, files)
    needed = _needed_by_definitions(group.places, imports, files, cache)
    return list(dict.fromkeys(_following_definitions(group.places, imports, files) + needed))


def _following_files(places: Sequence[Place], imports: list[Found], files: Mapping[str, File]) -> list[Found]:
    modules = defaultdict(set)  # by the words that their paths lost and gained
    for place in places:
        old, new = _module(place.renamed_from, files[place.path]), _module(place.path, files[place.path])
        modules[frozenset(old) - set(new), frozenset(new) - set(old)].update(new[-1:])
    modules.pop((frozenset(), frozenset()), None)

    def follows(found: Found) -> bool:
        edit = found.difference
        names = modules.get((frozenset(_words(edit.before)), frozenset(_words(edit.after))), ())
        return any(word in names for word in edit.imports.split())

    return list(filter(follows, imports))


def _following_definitions(places: Sequence[Place], imports: list[Found], files: Mapping[str, File]) -> list[Found]:
    source, target = files[places[0].source], files[places[0].path]
    if source is target:
        return []
    names = {place.move.name for place in places if place.move and not place.move.old_owner}
    old, new = _module(source.change.old_path, source), _module(target.path, target)
    expected = {*names, *old, *new, *_KEYWORDS}
    source_lines = {one_line(line) for line in source.old.text.split("\n")}

    def follows(found: Found) -> bool:
        edit = found.difference
        before, after, words = set(_words(edit.before)), set(_words(edit.after)), set(edit.imports.split())
        if found.path == target.path and not before and edit.after in source_lines:
            return edit.after.startswith(tuple(_KEYWORDS))  # an import that the moved code needs
        # A name leaves the imports of its old module, joins those of its new one, or both.
        module = new if after else old
        is_about_move = before | after <= names or words <= expected
        return bool(names & (words | before)) and set(module[-1:]) <= words and is_about_move and bool(before | after)

    return list(filter(follows, imports))


def _needed_by_definitions(
    places: Sequence[Place], imports: list[Found], files: Mapping[str, File], cache: Cache
) -> list[Found]:
    """What the moved code uses comes to its new file, as it was known in the old one, and may leave that."""
    source, target = files[places[0].source], files[places[0].path]
    own = [each for each in imports if each.source == each.path and each.path in (source.path, target.path)]
    own = [each for each in own if each.difference.unbound or each.difference.bound]
    if source is target or not own:
        return []
    texts = {"old": source.old, "new": target.new}
    known = cache.get_many(
        "imports",
        {side: text.key for side, text in texts.items()},
        list[Binding],
        lambda side: [b for each in bindings(texts[side].code or [], source.language).values() for b in each],
    )
    had = {_resolved(each, source.change.old_path) for each in known["old"]}
    has = {_resolved(each, target.path) for each in known["new"]}
    extents = [place.move.extent for place in places if place.move and place.move.name]
    used = set(_words(" ".join(source.old.text[extent.old_start : extent.old_end] for extent in extents)))
    left = used - set(_words(source.new.text))
    defined = {member.name for member in outlines([source.old], cache)[source.old]}
    home = _module(source.path, source)

    def came(binding: Binding) -> bool:
        module = [word for word in _words(binding.module) if word not in _KEYWORDS]
        is_from_source = binding.item in defined and module[-1:] == home[-1:] and set(module) <= set(home)
        return binding.name in used and (is_from_source or _resolved(binding, target.path) in had)

    def went(binding: Binding) -> bool:
        is_public = binding.module.startswith(("pub", "export"))
        return binding.name in left and not is_public and _resolved(binding, source.change.old_path) in has

    def follows(found: Found) -> bool:
        edit = found.difference
        if found.path == target.path:
            return not edit.unbound and all(map(came, edit.bound))
        return not edit.bound and all(map(went, edit.unbound))

    return list(filter(follows, own))


def _resolved(binding: Binding, path: str) -> tuple[str, str]:
    """Equal in two files only if it means the same in both."""
    module = binding.module.replace(" ", "")
    if relative := re.fullmatch(r"(.*“)(\..*)", module):
        module = relative[1] + normpath(join(dirname(path), relative[2]))
    elif module.startswith("from."):
        module += dirname(path)
    elif {"super", "self"} & set(binding.module.split()):
        module += path
    return module, binding.item


def _module(path: str, file: File) -> list[str]:
    words = _words(path.rpartition("/")[0] if file.language == "go" else splitext(path)[0])
    return words[:-1] if words and words[-1] in _FOLDER_MODULES else words


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
