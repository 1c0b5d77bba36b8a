"""A review in memory: baselines and current texts, and verdicts on their groups."""

from msgspec import msgpack

from review_lsp.core.changes.hunks import compare
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.renames import find_renames
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.groups import title
from review_lsp.core.groups.finding import find_groups
from review_lsp.core.groups.planning import plan_accept, plan_reject


class Cache(dict):
    def get_many(self, kind, inputs, shape, compute):
        keys = {name: msgpack.encode((kind, each)) for name, each in inputs.items()}
        self.update({key: msgpack.encode(compute(name)) for name, key in keys.items() if key not in self})
        return {name: msgpack.decode(self[key], type=shape) for name, key in keys.items()}


class Review:
    def __init__(self, old, new):
        self.old, self.new, self.cache = dict(old), dict(new), Cache()

    def changes(self):
        old, new = ({path: _version(text) for path, text in side.items()} for side in (self.old, self.new))
        renames = find_renames({p: old[p] for p in old if p not in new}, {p: new[p] for p in new if p not in old})
        pairs = [(path, renames.get(path, path)) for path in sorted({*old, *new} - set(renames.values()))]
        changes = [compare(path, was, old.get(was), new.get(path), Numbering.fresh(was, "")) for path, was in pairs]
        return [change for change in changes if change.hunks]

    def grouping(self, *wanted):
        grouping = find_groups(self.changes(), self.cache)
        return grouping if all(map(grouping.find, wanted)) else find_groups(self.changes(), self.cache, wanted)

    def ids(self):
        return [group.id for group in self.grouping().groups]

    def titles(self):
        return [title(group) for group in self.grouping().groups]

    def accept(self, *ids, **options):
        changes, plan = self._plan(plan_accept, ids, options)
        for change in changes:
            text = self.old.pop(change.old_path, None)
            path = change.path if change.path in plan.renames else change.old_path
            _store(self.old, path, plan.versions, change.path, text)
        return plan

    def reject(self, *ids, **options):
        changes, plan = self._plan(plan_reject, ids, options)
        for change in changes:
            text = self.new.pop(change.path, None)
            path = change.old_path if change.path in plan.renames else change.path
            _store(self.new, path, plan.versions, change.path, text)
        return plan

    def accept_all(self):
        return self.accept(*self.ids())

    def _plan(self, plan, ids, options):
        changes, grouping = self.changes(), self.grouping(*ids)
        groups = [grouping.find(id) for id in ids]
        assert all(groups), "an id did not hold"
        return changes, plan(changes, groups, **options)


def _version(text):
    return Version(FILE, text.encode(errors="surrogateescape"))


def _store(side, path, versions, key, unchanged):
    text = unchanged
    if key in versions:
        text = versions[key] and versions[key].data.decode(errors="surrogateescape")
    if text is not None:
        side[path] = text
