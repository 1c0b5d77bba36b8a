"""Baselines: the base, plus all that the person accepted."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from review_lsp.core.changes.merge import Merged, adopt, carry, carry_all, strays
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.typed import with_typed
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.git import history, jj, trees
from review_lsp.review.state.sides import Sides
from review_lsp.store import baselines, texts
from review_lsp.store.baselines import Accepted
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion

CHECKOUTS = 10  # how far back to look for the one that took accepted text away


class FileVersions(NamedTuple):
    base: Version | None
    baseline: Version | None
    current: Version | None


def shows_reverts(scope: str) -> bool:
    """These scopes all end in the working tree, so text that one accepted is missed by the others if it goes."""
    return scope in ("auto", "working") or scope.startswith("branch:")


class Baselines:
    def __init__(
        self,
        store: Store,
        review: int,
        scope: str,
        sides: Sides,
        auto: Callable[[], Sides | None] = lambda: None,
        change: str = "",
    ) -> None:
        """`auto` gives the sides of the `auto` scope, if this is another. `change` is as in `Head`."""
        self.store = store
        self.review = review
        self.scope = scope
        self.sides = sides
        self._auto = auto
        self._change = change
        self._carried: dict[str, tuple[tuple[Accepted, Version | None], Merged]] = {}
        self._derived: dict[str, tuple[tuple[Numbering, str], Numbering]] = {}

    def accepted_paths(self, wanted: Callable[[str], bool] | None = None) -> list[str]:
        """The `wanted` paths whose baseline may differ from the base even where the current version does not."""
        own = list(filter(wanted, baselines.accepted_paths(self.store, self.review, self.scope)))
        if not shows_reverts(self.scope):
            return own
        recent = baselines.recent_paths(self.store, self.review, absorbed_too=self.scope != "auto")
        others = set(filter(wanted, recent)).difference(own)
        if not others:
            return own
        pairs = self.pairs(others, self.sides.old(others))
        return own + [path for path, pair in pairs.items() if pair.baseline != pair.base]

    def pairs(
        self, paths: Collection[str], current: Mapping[str, Version | None] | None = None
    ) -> dict[str, FileVersions]:
        return self._read(paths, current)[0]

    def was_accepted(self, path: str, version: Version | None) -> bool:
        """Whether the file was accepted as exactly this, now or before a later change."""
        return any(_is(kept, version) for kept in baselines.ever_accepted(self.store, self.review, path))

    def absorbed(self) -> list[int]:
        """The acceptances that need not be carried any further: the base holds them, or a branch took them along."""
        return self._read(baselines.accepted_paths(self.store, self.review, self.scope), None)[1]

    def _read(
        self, paths: Collection[str], current: Mapping[str, Version | None] | None
    ) -> tuple[dict[str, FileVersions], list[int]]:
        self.sides.attributes(paths)  # for all paths with one git process
        old = self.sides.old(paths)
        new = self.sides.tracked(paths) if current is None else self.sides.decoded(current)
        accepted = baselines.accepted(self.store, self.review, self.scope, paths)
        binding = self._binding(accepted, old)
        pairs: dict[str, FileVersions] = {}
        absorbed: list[int] = []
        vanished: dict[str, Accepted] = {}
        buffers = dict(self.sides.editor.buffers) if self.sides.editor else {}
        for path in paths:
            now, rows = new[path], accepted.get(path, [])
            baseline = base = self.sides.conformed(path, old[path], now, old[path])
            if rows and rows[0].scope == self.scope and not rows[0].absorbed:
                own, *rows = rows
                carried, clean = self._carry(path, own, old[path])
                baseline = self.sides.conformed(path, carried, now, old[path])
                if clean and carried == old[path] and not _is(own.base, carried):
                    absorbed.append(own.id)
                if baseline != now == base:
                    vanished[path] = own
            if len(steps := [row for row in rows if row.scope.startswith("commit:") and row.scope != self.scope]) > 1:
                stepped = carry_all([self._load(path, row, now, old[path]) for row in steps], baseline)
                baseline = adopt(baseline, stepped, baseline, now)
            for row in rows:
                same_base = _is(row.base, old[path])
                if row is binding.get(path):
                    before, after = self._load(path, row, now, old[path])
                    baseline = after if same_base else carry(before, after, baseline).version
                elif row.scope != self.scope or same_base:  # absorbed text counts again if its base comes back
                    baseline = adopt(*self._load(path, row, now, old[path]), baseline, now)
            for typed in buffers[path].typed if path in buffers else ():
                baseline = with_typed(baseline, typed)
            pairs[path] = FileVersions(base, baseline, now)
        for path in self._taken_along(vanished, pairs):
            pairs[path] = pairs[path]._replace(baseline=pairs[path].base)
            absorbed.append(vanished[path].id)
        if self._change:
            pairs |= self._without_other_changes(pairs)
        return pairs, absorbed

    def _without_other_changes(self, pairs: Mapping[str, FileVersions]) -> dict[str, FileVersions]:
        """`jj edit` takes a later change's text out of the files. That is no revert, since the change still has it."""
        lacking = [path for path, (base, baseline, now) in pairs.items() if strays(baseline, base, now)]
        if not (lacking and self._jj_tips[1]):
            return {}
        here, *others = (self.sides.versions(commit, lacking) for commit in (self._jj_tips[0], *self._jj_tips[1]))
        found = {}
        for path in lacking:
            base, baseline, now = pairs[path]
            held = [self.sides.conformed(path, side[path], baseline, base) for side in (here, *others)]
            if not strays(baseline, base, *held):
                found[path] = FileVersions(base, adopt(base, baseline, base, held[0]), now)
        return found

    @cached_property
    def _jj_tips(self) -> tuple[str, list[str]]:
        return jj.other_tips(self.sides.repository, self._change)

    def _binding(
        self, accepted: Mapping[str, list[Accepted]], old: Mapping[str, Version | None]
    ) -> dict[str, Accepted]:
        """The acceptances whose loss shows as a revert. Any other counts only as far as the file still has it."""
        if not shows_reverts(self.scope):
            return {}
        last = {path: rows[-1] for path, rows in accepted.items() if shows_reverts(rows[-1].scope)}
        binding = {path: row for path, row in last.items() if not row.absorbed}
        lacking = [path for path, row in last.items() if row.absorbed and not _is(row.version, old[path])]
        # If the base of `auto` has lost the text too, then somebody else took it out.
        if lacking and (auto := self._auto()):
            for path, base in auto.old(lacking).items():
                if carry(*self._load(path, last[path], base, base), base) == (base, True):
                    binding[path] = last[path]
        return binding

    def _taken_along(self, vanished: Mapping[str, Accepted], pairs: Mapping[str, FileVersions]) -> set[str]:
        """The files whose accepted text was committed on another branch. Leaving that branch is no revert."""
        found: set[str] = set()
        for time, left, entered in self._checkouts if vanished else ():
            paths = [path for path, row in vanished.items() if int(row.time) <= time and path not in found]
            there, here = self.sides.versions(left, paths), self.sides.versions(entered, paths)
            for path in paths:
                base, baseline, _now = pairs[path]
                before, after = (self.sides.conformed(path, side[path], baseline, base) for side in (there, here))
                if strays(baseline, base, after) and not strays(baseline, base, before):
                    found.add(path)
        return found

    @cached_property
    def _checkouts(self) -> list[tuple[int, str, str]]:
        """The latest checkouts: when, from which commit and to which."""
        moves = pairwise(history.reflog(self.sides.repository, "HEAD"))
        return [(move.time, earlier.commit, move.commit) for move, earlier in moves if move.checkout][:CHECKOUTS]

    def _carry(self, path: str, row: Accepted, base: Version | None) -> Merged:
        known = self._carried.get(path)
        if known is None or known[0] != (row, base):
            if _is(row.base, base):
                merged = Merged(self.sides.decode(path, texts.version(self.store, row.version)), True)
            else:
                merged = carry(*self._load(path, row, base, base), base)
            known = self._carried[path] = (row, base), merged
        return known[1]

    def _load(
        self, path: str, row: Accepted, model: Version | None, base: Version | None
    ) -> tuple[Version | None, Version | None]:
        """The two sides of an acceptance, with the line ends of `model`."""
        before, after = (self.sides.decode(path, texts.version(self.store, kept)) for kept in (row.base, row.version))
        return self.sides.conformed(path, before, model, base), self.sides.conformed(path, after, model, base)

    def numberings(self, versions: Mapping[str, Version | None]) -> dict[str, Numbering]:
        """The numbering of these baselines: as a verdict or a move of the base stored it, or derived from the base."""
        bases = self.sides.old(versions)
        wanted = {(path, v.key) for side in (versions, bases) for path, v in side.items() if v}
        stored = baselines.numberings(self.store, self.review, wanted)

        def numbering(path: str, version: Version | None) -> Numbering:
            key, base = version.key if version else "", bases[path]
            if (path, key) in stored:
                return stored[path, key]
            if not (version and base) or base.key == key:
                return Numbering.fresh(path, key)
            source = numbering(path, base), key
            if path not in self._derived or self._derived[path][0] != source:
                self._derived[path] = source, source[0].carried(text_of(base), text_of(version), key)
            return self._derived[path][1]

        return {path: numbering(path, version) for path, version in versions.items()}

    def renumber(self, old: Mapping[str, Version | None], new: Mapping[str, tuple[str, Version]]) -> None:
        """Store the numberings of new baselines, so that lines which they keep from the `old` ones keep their labels.

        `new` gives each path the path that it comes from, and its new baseline.
        """
        earlier = self.numberings({source: old[source] for source, _version in new.values()})
        numbered = {
            (path, version.key): earlier[source].carried(text_of(old[source]), text_of(version), version.key)
            for path, (source, version) in new.items()
        }
        with self.store.transaction(durable=False):
            baselines.add_numberings(self.store, self.review, numbered)

    def keep_ids(self, earlier: "Baselines") -> None:
        """After the base has moved: let the hunks that are still the same keep the ids that they had in `earlier`."""
        was, base = earlier.sides.base, self.sides.base
        moved = {*trees.survey(self.sides.repository, was.commit, base.commit).differing, *was.held, *base.held}
        paths = moved & {*self.sides.candidates(sorted(moved)), *self.accepted_paths()} if moved else set()
        pairs = {path: pair for path, pair in self.pairs(paths).items() if pair.baseline != pair.current}
        old = {path: pair.baseline for path, pair in earlier.pairs(pairs).items()}
        earlier.renumber(old, {path: (path, pair.baseline) for path, pair in pairs.items() if pair.baseline})


def _is(kept: StoredVersion | None, version: Version | None) -> bool:
    return kept == (version and (version.mode, version.digest))
