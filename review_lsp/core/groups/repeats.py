"""Gathering the same edit from all its places."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.candidates import LEAST
from review_lsp.core.groups.comparing import applied, keeps_parsing, passing
from review_lsp.core.groups.differences import Found
from review_lsp.core.groups.model import Group, Place, group_id
from review_lsp.core.groups.texts import File

Site = tuple[Found, ...]  # the parts of one edit in one statement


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
            together[key if any(start < 0 for _path, start in statements) else statements].append(key)
    edits_by_keys = [list(zip(*(same[key] for key in keys), strict=True)) for keys in together.values()]
    for keys, sites in zip(together.values(), parsing(edits_by_keys, files, cache), strict=True):
        ids = sorted(group_id("repeat", key) for key in keys)
        if len(sites) >= LEAST or (sites and set(ids) & set(wanted)):
            pairs = tuple((found.difference.before, found.difference.after) for found in sites[0])
            callees = {site[0].difference.callee for site in sites}
            callee = callees.pop() if len(callees) == 1 else ""
            members = [found for site in sites for found in site]
            clashes = tuple(sorted({(each.after, path) for _source, path, each in members if each.clashes}))
            places = tuple(map(_place, sites))
            yield Group(ids[0], "repeat", places, pairs, (), tuple(ids[1:]), callee, clashes), members


def _place(site: Sequence[Found]) -> Place:
    places = [found.place for found in site]
    old, new = sorted(place.old for place in places), sorted(place.new for place in places)
    pieces = tuple(sorted(piece for place in places for piece in place.pieces))
    return replace(places[0], old=old[0]._replace(end=old[-1].end), new=new[0]._replace(end=new[-1].end), pieces=pieces)


def parsing(edits: Sequence[Sequence[Site]], files: Mapping[str, File], cache: Cache) -> list[list[Site]]:
    """For each edit, the sites where it can be made by itself without breaking the syntax."""
    shares: dict[tuple[int, str, str], list[Site]] = defaultdict(list)
    for number, sites in enumerate(edits):
        for site in sites:
            shares[number, site[0].source, site[0].path].append(site)

    def compute(name: tuple[int, str, str]) -> list[int]:
        old, new, sites = files[name[1]].old, files[name[2]].new, shares[name]

        def check(some: list[int]) -> bool:
            return keeps_parsing(old, applied(old, new, [found.difference for at in some for found in sites[at]]))

        return sorted(passing(range(len(sites)), check))

    inputs = {
        name: (files[name[1]].old.key, files[name[2]].new.key, [_place(site).pieces for site in sites])
        for name, sites in shares.items()
        if not all(found.difference.is_rename for site in sites for found in site)
    }
    checked = cache.get_many("edits that parse", inputs, list[int], compute)
    good: list[list[Site]] = [[] for _sites in edits]
    for name, sites in shares.items():
        good[name[0]] += [sites[at] for at in checked[name]] if name in checked else sites
    return good
