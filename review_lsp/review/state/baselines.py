"""Baselines: the base, plus all that the person accepted."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from review_lsp.core.changes.merge import adopt, carry, strays
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.git import blobs, history
from review_lsp.review.state.sides import Sides
from review_lsp.store import baselines, texts
from review_lsp.store.baselines import Accepted, Numbered
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion

CHECKOUTS = 10  # how far back to look for the one that took accepted text away


class FileVersions(NamedTuple):
    base: Version | None
    baseline: Version | None
    current: Version | None


class Baselines:
    def __init__(self, store: Store, review: int, scope: str, sides: Sides, *, settled: bool) -> None:
        self.store = store
        self.review = review
        self.scope = scope
        self.sides = sides
        self._settled = settled  # no rebase or merge is under way
        self._carried: dict[str, tuple[tuple[object, ...], Version | None]] = {}
        self._numbered: dict[str, Numbered] = {}

    def accepted_paths(self) -> list[str]:
        return baselines.accepted_paths(self.store, self.review, self.scope)

    def pairs(
        self, paths: Collection[str], current: Mapping[str, Version | None] | None = None
    ) -> dict[str, FileVersions]:
        self.sides.attributes(paths)  # in one go
        old = self.sides.old(paths)
        new = self.sides.current(paths) if current is None else current
        accepted = baselines.accepted(self.store, self.review, self.scope, paths)
        pairs: dict[str, FileVersions] = {}
        absorbed: list[int] = []
        vanished: dict[str, Accepted] = {}
        for path in paths:
            now = new[path]
            baseline = base = self.sides.conformed(path, old[path], now, old[path])
            if rows := accepted.get(path):
                own = rows[0] if rows[0].scope == self.scope else None
                if own and not own.absorbed:
                    baseline = self._carry(path, own, old[path], absorbed)
                    baseline = self.sides.conformed(path, baseline, now, old[path])
                    if baseline != now == base:
                        vanished[path] = own
                for row in rows:
                    # Absorbed text counts again only if the base comes back, as after `git reset`.
                    if row is not own or (row.absorbed and _is(row.base, old[path])):
                        before, after = (self.sides.conformed(path, v, now, old[path]) for v in self._load(row))
                        baseline = adopt(before, after, baseline, now)
            pairs[path] = FileVersions(base, baseline, now)
        for path in self._taken_along(vanished, pairs):
            pairs[path] = pairs[path]._replace(baseline=pairs[path].base)
            absorbed.append(vanished[path].id)
        if absorbed and self._settled:
            baselines.mark_absorbed(self.store, absorbed)
        return pairs

    def _taken_along(self, vanished: Mapping[str, Accepted], pairs: Mapping[str, FileVersions]) -> set[str]:
        """Accepted text that was committed on another branch left with the checkout back. Nobody reverted it."""
        found: set[str] = set()
        for time, left, entered in self._checkouts if vanished else ():
            paths = [path for path, row in vanished.items() if int(row.time) <= time and path not in found]
            there, here = self.sides.versions(left, paths), self.sides.versions(entered, paths)
            for path in paths:
                base, baseline, _now = pairs[path]
                before, after = (self.sides.conformed(path, v[path], baseline, base) for v in (there, here))
                if strays(baseline, base, after) and not strays(baseline, base, before):
                    found.add(path)
        return found

    @cached_property
    def _checkouts(self) -> list[tuple[int, str, str]]:
        """When HEAD last went from which commit to which."""
        moves = pairwise(history.reflog(self.sides.repository, "HEAD"))
        return [(move.time, earlier.commit, move.commit) for move, earlier in moves if move.checkout][:CHECKOUTS]

    def _carry(self, path: str, row: Accepted, base: Version | None, absorbed: list[int]) -> Version | None:
        known = self._carried.get(path)
        if known is None or known[0] != (row, base):
            if _is(row.base, base):
                carried = texts.version(self.store, row.version)
            else:
                before, after = (self.sides.conformed(path, v, base, base) for v in self._load(row))
                carried, clean = carry(before, after, base)
                if clean and carried == base:
                    absorbed.append(row.id)
            known = self._carried[path] = (row, base), carried
        return known[1]

    def _load(self, row: Accepted) -> tuple[Version | None, Version | None]:
        return texts.version(self.store, row.base), texts.version(self.store, row.version)

    def numberings(self, versions: Mapping[str, Version | None]) -> dict[str, Numbering]:
        """The numbering of these baselines, carried over from the last one seen at each path."""
        keys = {path: version.key for path, version in versions.items() if version}
        missing = {path: key for path, key in keys.items() if (n := self._numbered.get(path)) is None or n.key != key}
        if missing:
            found = baselines.numberings(self.store, self.review, missing)
            unseen = {
                path: v
                for path, v in versions.items()
                if v and path in missing and (path not in found or found[path].key != v.key)
            }
            if unseen:
                found |= self._number(unseen, found)
            self._numbered |= found
        return {
            path: self._numbered[path].numbering if path in keys else Numbering.fresh(path, "") for path in versions
        }

    def _number(self, unseen: dict[str, Version], latest: dict[str, Numbered]) -> dict[str, Numbered]:
        in_git = blobs.find_texts(
            self.sides.repository, [latest[p].key for p in unseen if p in latest and not latest[p].text]
        )
        numberings = {}
        for path, version in unseen.items():
            if last := latest.get(path):
                text = texts.get(self.store, last.text) if last.text else in_git[last.key]
                numberings[path] = last.numbering.carried(text, text_of(version), version.key)
            else:
                numberings[path] = Numbering.fresh(path, version.key)
        return self.set_numberings({path: (unseen[path], numbering) for path, numbering in numberings.items()})

    def set_numberings(self, numberings: Mapping[str, tuple[Version, Numbering]]) -> dict[str, Numbered]:
        marks = self.sides.attributes(numberings)

        def kept(path: str, version: Version) -> str | None:
            """git's own copy will do, unless a filter lies between."""
            return None if version.oid and not marks[path].filtered else texts.put(self.store, text_of(version))

        with self.store.transaction(durable=False):
            numbered = {
                path: Numbered(version.key, kept(path, version), numbering)
                for path, (version, numbering) in numberings.items()
            }
            baselines.add_numberings(self.store, self.review, numbered)
        self._numbered |= numbered
        return numbered


def _is(kept: StoredVersion | None, version: Version | None) -> bool:
    return kept == (version and (version.mode, version.digest))
