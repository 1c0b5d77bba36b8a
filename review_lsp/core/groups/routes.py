"""Gathering what moved the same way into one group, with the imports that follow it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import splitext

from review_lsp.core.groups.model import Group, Place, group_id
from review_lsp.core.groups.repeats import Found
from review_lsp.core.groups.texts import File
from review_lsp.core.text import Span

_FOLDER_MODULES = ("__init__", "index", "mod")


def move_groups(files: Mapping[str, File], moves: Sequence[Place]) -> Iterator[Group]:
    renames = defaultdict(list)
    for path, file in files.items():
        if (old_path := file.change.old_path) != path and not file.change.conflicted:
            renames[route(old_path, path)].append(Place(path, Span(0, 0), path, Span(0, 0), renamed_from=old_path))
    for way, places in renames.items():
        aliases = tuple(group_id("move", place.renamed_from, place.path) for place in places)
        yield Group(group_id("rename", *way), "move", tuple(places), aliases=aliases)
    between = defaultdict(list)
    for place in moves:
        between[place.source, place.path].append(place)
    for (source, path), places in between.items():
        # Accepting one part of a split file can make the rest look like a renamed file.
        alias = group_id("move", files[source].change.old_path, path)
        yield Group(group_id("move", source, path), "move", tuple(places), aliases=(alias,))


def route(old_path: str, path: str) -> tuple[str, str]:
    """The two paths without the end that they share."""
    old, new = old_path.split("/"), path.split("/")
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


class Followers:
    """Tells the imports that changed only to follow a group's move."""

    def __init__(self, group: Group, files: Mapping[str, File]) -> None:
        self.ways = set()
        for place in group.places:
            old = _module(place.renamed_from or files[place.source].change.old_path)
            new = _module(place.path)
            if files[place.path].language == "go":  # it imports folders
                old, new = old[:-1], new[:-1]
            name = place.move.name if place.move else "".join(new[-1:])
            self.ways.add((frozenset(old) - set(new), frozenset(new) - set(old), name))

    def __contains__(self, found: Found) -> bool:
        edit = found.difference
        before, after, words = frozenset(_words(edit.before)), frozenset(_words(edit.after)), edit.imports.split()
        return bool(before or after) and any((before, after) == way[:2] and way[2] in words for way in self.ways)


def _module(path: str) -> list[str]:
    words = _words(splitext(path)[0])
    return words[:-1] if words and words[-1] in _FOLDER_MODULES else words


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
