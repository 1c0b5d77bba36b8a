"""The base of the `auto` scope: the trunk, without the commits that stay in review."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import Version
from review_lsp.core.history.evidence import Decision
from review_lsp.core.history.reflogs import Parents, descendants
from review_lsp.core.history.reverting import revert
from review_lsp.git import blobs, history, trees
from review_lsp.git.history import Head
from review_lsp.git.repository import Repository
from review_lsp.git.trees import TreeEntry
from review_lsp.store.reviews import Blob, Pin, Revert


class Base(NamedTuple):
    commit: str  # or the empty tree
    held: Mapping[str, Version | None] = {}  # files as they would be in `commit` without the commits that stay


def auto_base(repository: Repository, pin: Pin | None) -> Base:
    if not (pin and pin.base):
        raise history.too_shallow()
    return reverted(repository, pin.base, pin.reverts)


def trunk_commit(repository: Repository, head: Head) -> str:
    """The newest commit that HEAD shares with the trunk or, on the trunk, with its upstream. Or else HEAD."""
    if not (head.commit and head.targets):
        if head.commit and not head.on_trunk and history.is_shallow(repository):
            raise history.too_shallow()
        return head.commit
    if not head.merging:
        return history.merge_base(repository, head.commit, head.targets) or head.commit
    # While a merge is under way, the working tree already holds what it brings.
    bases = (history.merge_base(repository, target, (head.commit, *head.merging)) for target in head.targets)
    return history.newest(repository, [base for base in bases if base] or [head.commit])


def reverted(repository: Repository, commit: str, reverts: Sequence[Revert]) -> Base:
    if not reverts:
        return Base(commit)
    at_tip = trees.entries(repository, commit, {one.path for one in reverts})
    read = _Blobs(repository, reverts, at_tip)
    tips = {one.path: read.version(one.path, at_tip.get(one.path)) for one in reverts}
    held = dict(tips)
    for one in reverts:
        held[one.path] = revert(read.version(one.path, one.made), read.target(one), held[one.path], tips[one.path])
    return Base(commit, held)


def plan_reverts(
    repository: Repository, tip: str, landed: Parents, staying: Sequence[Decision], dropped: Sequence[str]
) -> tuple[Revert, ...]:
    """What takes the `staying` commits out of `tip`, and puts the `dropped` ones back. Both come oldest first."""
    ordinary = [decision.commit for decision in staying if len(landed[decision.commit]) < 2]
    changes = trees.commit_changes(repository, [*ordinary, *dropped])
    tainted = descendants(landed, [decision.commit for decision in staying])
    reverts: list[Revert] = []
    for decision in reversed(staying):
        if decision.commit in ordinary:
            reverts += [
                Revert(path, new, old)
                for path, (old, new) in changes[decision.commit].items()
                if not decision.paths or path in decision.paths
            ]
        else:
            reverts += merge_reverts(repository, decision.commit, landed[decision.commit], tainted)
    reverts += [Revert(path, old, new) for commit in dropped for path, (old, new) in changes[commit].items()]
    ours = {decision.commit: landed[decision.commit] for decision in staying}
    return tuple(_following_renames(repository, tip, reverts, ours))


def merge_reverts(
    repository: Repository, commit: str, parents: Sequence[str], unreviewed: Collection[str] = ()
) -> list[Revert]:
    """The merge's own changes. Where its sides conflict, the base takes one that is not `unreviewed`.

    If either side would do, it takes the one whose lines the merge dropped, so that their loss shows.
    """
    paths = history.edited_in_merge(repository, commit) if len(parents) == 2 else None
    if paths == set():
        return []
    reverts: dict[str, Revert] = {}
    for first in [parent for parent in parents if parent not in unreviewed] or parents:
        others = [parent for parent in parents if parent != first]
        reverts |= {one.path: one for one in _against_automatic_merge(repository, commit, first, others, paths)}
    return list(reverts.values())


def _against_automatic_merge(
    repository: Repository, commit: str, first: str, others: Sequence[str], paths: Collection[str] | None
) -> list[Revert]:
    brought = []
    for other in others:
        fork = history.merge_base(repository, first, [other]) or history.empty_tree(repository)
        brought.append(trees.survey(repository, fork, other).differing)
    if paths is None:
        paths = set(trees.survey(repository, first, commit).differing).union(*brought)
    made, old = trees.entries(repository, commit, paths), trees.entries(repository, first, paths)
    reverts = [
        Revert(path, made.get(path), old.get(path), tuple(side[path] for side in brought if path in side))
        for path in sorted(paths)
    ]
    read = _Blobs(repository, reverts, {})
    return [one for one in reverts if read.target(one) != read.version(one.path, one.made)]


def _following_renames(repository: Repository, tip: str, reverts: list[Revert], ours: Parents) -> list[Revert]:
    """The same reverts, each aimed at the path that its file has after other people's renames."""
    present = set(trees.entries(repository, tip, {one.path for one in reverts}))
    if all(one.path in present or one.made is None for one in reverts):
        return reverts
    # A rename may lie on a line of history beside ours, and so before the review's start.
    roots = [commit for commit, parents in ours.items() if ours.keys().isdisjoint(parents)]
    since = {commit: None for root in roots for commit in history.commits_between(repository, [root], tip)}
    renames = history.renames(repository, [commit for commit in since if commit not in ours])
    present |= trees.entries(repository, tip, set(renames.values())).keys()
    followed = []
    for one in reverts:
        path, unused = one.path, dict(renames)
        while one.made and path not in present and path in unused:
            path = unused.pop(path)
        if one.old and not one.merged:
            present.add(path)
        followed.append(structs.replace(one, path=path))
    return followed


class _Blobs:
    """All versions that some reverts name, as they would be checked out."""

    def __init__(self, repository: Repository, reverts: Sequence[Revert], more: Mapping[str, TreeEntry]) -> None:
        wanted: dict[str, set[tuple[int, str]]] = {path: {entry} for path, entry in more.items()}
        for one in reverts:
            named = (one.made, one.old, *(blob for side in one.merged for blob in side))
            wanted.setdefault(one.path, set()).update(blob for blob in named if blob)
        attributes = blobs.read_attributes(repository, wanted)
        self._versions: dict[tuple[str, tuple[int, str]], Version] = {}
        # One checkout holds one version of each path.
        while batch := {path: TreeEntry(*named.pop()) for path, named in wanted.items() if named}:
            for path, version in blobs.check_out(repository, batch, attributes).items():
                self._versions[path, batch[path]] = version

    def version(self, path: str, blob: Blob) -> Version | None:
        return blob and self._versions[path, blob]

    def target(self, one: Revert) -> Version | None:
        """What the file would be without the commit's own change."""
        version = self.version(one.path, one.old)
        for before, after in one.merged:
            version = carry(self.version(one.path, before), self.version(one.path, after), version).version
        return version
