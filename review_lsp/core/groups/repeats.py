"""Gathering the same edit from all its places."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from review_lsp.core.groups.cache import Cache, cached
from review_lsp.core.groups.candidates import LEAST
from review_lsp.core.groups.comparing import applied, keeps_parsing, passing
from review_lsp.core.groups.differences import Difference, Found
from review_lsp.core.groups.model import Group, Line, Place, group_id
from review_lsp.core.groups.texts import File



def find_repeats(
    edits: Iterable[Found], files: Mapping[str, File], cache: Cache, wanted: Collection[str]
) -> Iterator[tuple[Group, list[Found]]]:
    same: dict[str, list[Found]] = defaultdict(list)
    for found in edits:
        same[found.difference.key].append(found)
    # Edits that are only ever made together, such as the parts of a path, read as one.
    together: dict[object, list[str]] = defaultdict(list)
    for key, founds in same.items():
        if len(founds) >= LEAST or group_id("repeat", key) in wanted:
            statements = tuple((found.path, found.difference.statement) for found in founds)
            together[key if founds[0].difference.statement < 0 else statements].append(key)
    for keys in together.values():
        ids = sorted(group_id("repeat", key) for key in keys)
        sites = list(zip(*(same[key] for key in keys), strict=True))
        sites = parsing(sites, files, cache)
        if len(sites) >= LEAST or (sites and set(ids) & set(wanted)):
            pairs = tuple((found.difference.before, found.difference.after) for found in sites[0])
            callees = {site[0].difference.callee for site in sites}
            callee = callees.pop() if len(callees) == 1 else ""
            group = Group(ids[0], "repeat", tuple(map(_place, sites)), pairs, aliases=tuple(ids[1:]), callee=callee)
            yield group, [found for site in sites for found in site]


def _place(site: Sequence[Found]) -> Place:
    places = [found.place for found in site]
    old, new = sorted(place.old for place in places), sorted(place.new for place in places)
    pieces = tuple(sorted(piece for place in places for piece in place.pieces))
    return replace(places[0], old=old[0]._replace(end=old[-1].end), new=new[0]._replace(end=new[-1].end), pieces=pieces)


def parsing(sites: Sequence[tuple[Found, ...]], files: Mapping[str, File], cache: Cache) -> list[tuple[Found, ...]]:
    """The sites where the edit can be made by itself, without breaking the syntax."""
    by_files = defaultdict(list)
    for site in sites:
        by_files[site[0].source, site[0].path].append(site)
    good = []
    for (source, path), own in by_files.items():
        differences = [[found.difference for found in site] for site in own]
        if all(difference.is_rename for site in differences for difference in site):
            good += own
        else:
            good += [own[at] for at in _parsing(files[source], files[path], differences, cache)]
    return good


def _parsing(source: File, target: File, sites: list[list[Difference]], cache: Cache) -> list[int]:
    def check(some: list[int]) -> bool:
        return keeps_parsing(source.old, applied(source.old, target.new, [d for at in some for d in sites[at]]))

    inputs = ("parsing", source.old.key, target.new.key, [[d.pieces for d in site] for site in sites])
    return cached(cache, inputs, list[int], lambda: sorted(passing(range(len(sites)), check)))


