"""The base of the `auto` scope: it follows the trunk, but never past unapproved commits made here."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import Version
from review_lsp.git import blobs, history, trees
from review_lsp.git.history import Head, ReflogEntry
from review_lsp.git.repository import Repository
from review_lsp.git.trees import TreeEntry
from review_lsp.store import baselines, reviews
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin, ReviewRecord
from review_lsp.store.texts import StoredVersion

SPARES = 10  # ancestors recorded with the pin


class Base(NamedTuple):
    commit: str  # or the empty tree
    held: Mapping[str, Version | None] = {}  # files as they would be in `commit` without the commits made here


def auto_base(repository: Repository, store: Store, record: ReviewRecord, head: Head) -> Base:
    natural = _natural(repository, head)
    pin = record.pin
    if pin and pin.commits[:1] == ((natural,) if natural else ()):
        return Base(natural or history.empty_tree(repository))
    own, dropped = set[str](), set[str]()
    start = next((commit for commit in pin.commits if history.find_commit(repository, commit)), "") if pin else ""
    if pin and natural:
        commits = history.commits_between(repository, [start] if start else [], natural)
        approved = baselines.approved_commits(store, commits)
        own = _own(repository, head, pin, commits) - approved
        arrived = [commit for commit in commits if commit in own and commit not in pin.own]
        if head.on_trunk and arrived and (entry := _accepted_elsewhere(repository, store, record, arrived)):
            baselines.approve_commits(store, entry, arrived)
            own.difference_update(arrived)
        # A reset or a rebase may take approved commits away. Their text stays in the base until the next approval.
        if start and head.branch and natural not in approved and not any(start in up for up in commits.values()):
            dropped = baselines.approved_commits(store, history.commits_between(repository, [natural], start))
    if own or dropped:
        start = start if dropped else _last_clean(commits, own) or start
        base = _without(repository, start, natural, own, dropped)
    else:
        base, start = Base(natural), natural
    # Half-way through a rebase, HEAD is nowhere that the review should remember.
    if not (pin and head.busy):
        moved = Pin(tuple(history.ancestors(repository, start, SPARES)) if start else (), tuple(sorted(own)))
        if moved != pin:
            record.pin = moved
            reviews.set_pin(store, record.id, moved)
    return base if base.commit else Base(history.empty_tree(repository))


def inherited_pin(repository: Repository, head: Head, pin: Pin | None, moves: list[ReflogEntry]) -> Pin | None:
    """A new branch's pin: what was under review on its parent still is."""
    if pin is None:
        return None
    later = history.commits_between(repository, pin.commits, head.commit)
    made = {*pin.own, *(move.commit for move in moves if move.made_commit)}
    return Pin(pin.commits, tuple(sorted(made & later.keys())))


def _natural(repository: Repository, head: Head) -> str:
    if not (head.commit and head.targets):
        return head.commit
    if not head.merging:
        return history.merge_base(repository, head.commit, head.targets) or head.commit
    # While a merge is under way, the working tree already holds what it brings.
    bases = (history.merge_base(repository, target, (head.commit, *head.merging)) for target in head.targets)
    return history.newest(repository, [base for base in bases if base] or [head.commit])


def _own(repository: Repository, head: Head, pin: Pin, commits: Collection[str]) -> set[str]:
    """Those of `commits` made in this worktree: on this branch, on one that it took in or, for the trunk, on any."""
    moves = history.reflog(repository, "HEAD")
    seen = {move.commit for move in moves}
    whole = bool(moves) and moves[-1].message.startswith(("commit (initial)", "clone:"))
    if not moves or (pin.commits and seen <= set(commits) and not whole):
        return set(commits)  # the reflog does not reach back to the pin, so any of them may be
    own, branch, ours = set(pin.own), head.branch, {head.branch}
    anywhere = head.on_trunk or not head.targets or not head.branch
    for move, earlier in zip_longest(moves, moves[1:]):
        if move.checkout:
            made_from_it = branch in ours and earlier and earlier.commit == move.commit
            branch = move.checkout[0]
            ours |= {branch} - {head.trunk} if made_from_it else set()
        elif anywhere or branch in ours:
            ours |= {move.took_in} - {head.trunk}
            own.update([move.commit] * move.made_commit)
    return own.intersection(commits)


def _accepted_elsewhere(
    repository: Repository, store: Store, record: ReviewRecord, commits: Sequence[str]
) -> int | None:
    """The last of the entries by which another branch's review accepted exactly what these commits change."""
    before: dict[str, TreeEntry | None] = {}
    after: dict[str, TreeEntry | None] = {}
    for changes in trees.commit_changes(repository, commits).values():
        before = {path: old for path, (old, _new) in changes.items()} | before
        after |= {path: new for path, (_old, new) in changes.items()}
    known = baselines.accepted_elsewhere(store, record.id, after)
    if not after or {path for path, _old, _new in known} != after.keys():
        return None
    attributes = blobs.read_attributes(repository, after)

    def kept(entries: Mapping[str, TreeEntry | None]) -> dict[str, StoredVersion]:
        versions = _checked_out(repository, attributes, entries)
        return {path: StoredVersion(version.mode, version.digest) for path, version in versions.items()}

    old, new = kept(before), kept(after)
    found = [known.get((path, old.get(path), new.get(path)), 0) for path in after]
    return max(found) if all(found) else None


def _checked_out(
    repository: Repository, attributes: Mapping[str, blobs.Attributes], entries: Mapping[str, TreeEntry | None]
) -> Mapping[str, Version]:
    return blobs.check_out(repository, {path: entry for path, entry in entries.items() if entry}, attributes)


def _last_clean(commits: dict[str, list[str]], own: set[str]) -> str:
    """The newest of `commits` that holds none of the `own` ones."""
    tainted = set(own)
    for commit, parents in commits.items():
        if tainted.intersection(parents):
            tainted.add(commit)
    return next((commit for commit in reversed(commits) if commit not in tainted), "")


def _without(repository: Repository, start: str, natural: str, own: set[str], dropped: set[str]) -> Base:
    """`natural` less the `own` commits, and with those of `start` that were `dropped`."""
    later = history.commits_between(repository, [start] if start else [], natural)
    theirs = [commit for commit in later if commit not in own]
    if not theirs:
        return Base(start)

    # Others' commits lie among ours: replay just theirs on the files that ours touched.
    changes = trees.commit_changes(repository, [*later, *dropped])
    paths = {path for commit in own | dropped for path in changes[commit]}
    attributes = blobs.read_attributes(repository, paths)
    versions = partial(_checked_out, repository, attributes)
    first = versions(trees.entries(repository, start, paths)) if start else {}
    held = {path: first.get(path) for path in paths}
    for commit in theirs:
        shared = {path: difference for path, difference in changes[commit].items() if path in paths}
        before = versions({path: difference.old for path, difference in shared.items()})
        after = versions({path: difference.new for path, difference in shared.items()})
        for path in shared:
            held[path] = carry(before.get(path), after.get(path), held[path]).version
    return Base(natural, held)
