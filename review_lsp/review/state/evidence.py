"""Gathering from git and the store what is known about the commits after a review's start."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping

from review_lsp.core.changes.versions import SUBMODULE, Version
from review_lsp.core.history.evidence import Evidence, changed_lines, new_lines, repeats
from review_lsp.core.history.reflogs import Origin, Parents, Reflogs, find_origins, made_on_branch
from review_lsp.git import blobs, history, trees
from review_lsp.git.history import Commit, Head
from review_lsp.git.repository import Repository
from review_lsp.git.trees import Difference
from review_lsp.review.state.auto_base import merge_reverts
from review_lsp.store import baselines, reviews
from review_lsp.store.database import Store
from review_lsp.store.reviews import Pin

LOOK_BACK = 30 * 86400  # how far before today, and before the oldest new commit, the reflogs are read


def gather(repository: Repository, store: Store, head: Head, pin: Pin, start: str, landed: Parents) -> Evidence:
    """The evidence on the `landed` commits: those that the trunk has gained since `start`.

    The origin of each commit that is met for the first time is recorded, because reflogs expire.
    """
    commits = history.read_commits(repository, [start], [head.commit, *head.merging, *head.targets])
    recorded = baselines.origins(store, commits)
    met: dict[str, Origin] = {}
    if commits.keys() - recorded.keys() or any(recorded[commit] == "fetched" for commit in landed):
        met = _read_origins(repository, head, start, commits)
        baselines.add_origins(store, {commit: met[commit] for commit in commits if commit not in recorded})
    origins = met | recorded

    # jj keeps HEAD detached, so in the main worktree a detached HEAD stands for the trunk.
    for_branch = bool(head.targets) and not head.on_trunk and (bool(head.branch) or repository.name != ".")
    for_branch &= not head.change
    work = set(pin.own)
    if for_branch and landed:
        made = made_on_branch(history.reflog(repository, "HEAD"), head.branch, head.trunk)
        work |= {commit for commit in made & commits.keys() if origins[commit] != "fetched"}
        work |= {commit for commit in landed if origins[commit] == "unknown" and commit not in recorded}
    elif landed:
        work.update(commit for record in reviews.every(store) if record.pin for commit in record.pin.own)

    older: Collection[str] = ()
    if landed and pin.began and pin.began != start:
        older = history.commits_between(repository, [start], pin.began)
    accepted = _approved(repository, store, landed)
    evidence = Evidence(for_branch, accepted, older, work, origins, copies={}, merges={})
    undecided = [commit for commit in landed if commit not in accepted and commit not in older]
    others = [commit for commit in undecided if commit not in work and (for_branch or origins[commit] == "fetched")]
    ours = set(undecided).difference(others)

    copies = {decision.commit: decision.paths for decision in pin.decisions if decision.reason == "copy"}
    unlanded = work if for_branch else work | {commit for commit, origin in met.items() if origin == "local"}
    if theirs := [commit for commit in others if len(landed[commit]) < 2]:
        copies |= _find_copies(repository, theirs, _unlanded(repository, store, unlanded, start, landed))
        held = [commit for commit in undecided if len(landed[commit]) < 2 and (commit in ours or commit in copies)]
        copies = _find_moves(repository, theirs, held) | copies
    merges = {
        commit: tuple(revert.path for revert in merge_reverts(repository, commit, landed[commit]))
        for commit in ours
        if len(landed[commit]) > 1
    }
    return evidence._replace(copies=copies, merges=merges)


def _read_origins(repository: Repository, head: Head, start: str, commits: Mapping[str, Commit]) -> dict[str, Origin]:
    """The origins of `commits`, and of the other commits that the reflogs name."""
    since = min(time.time(), *(commit.time for commit in commits.values())) - LOOK_BACK
    logs = history.all_reflogs(repository)
    trunks = {"HEAD", *(f"refs/remotes/{remote}/{head.trunk}" for remote in history.HOMES if head.trunk)}
    earlier = [history.before_reflog(repository, ref, len(logs.get(ref, ()))) for ref in trunks if ref in logs]
    logs = {ref: [entry for entry in entries if entry.time >= since] for ref, entries in logs.items()}
    entries = [entry for log in logs.values() for entry in log]

    tips = {head.commit, *head.merging, *head.targets, *earlier, *(entry.commit for entry in entries)}
    every = history.read_commits(repository, [start], tips)
    our_emails = {history.own_email(repository), *(entry.email for entry in entries)}
    ours = {name for name, commit in every.items() if commit.email in our_emails}
    from_others = every.keys() - ours
    if from_others:
        from_others -= history.unpublished(repository, [start], tips)
    parents = {name: commit.parents for name, commit in every.items()}
    return find_origins(parents, Reflogs(logs, earlier), from_others, ours)


def _approved(repository: Repository, store: Store, landed: Parents) -> set[str]:
    """An approval covers what its commits add up to. Part of them may hold text that a later one took out again."""
    approved: set[str] = set()
    for commits in baselines.approvals(store, landed).values():
        elsewhere = commits - landed.keys()
        if not (elsewhere and history.read_commits(repository, [list(landed)[-1]], elsewhere)):
            approved |= commits
    return approved


def _unlanded(repository: Repository, store: Store, work: Collection[str], start: str, landed: Parents) -> list[str]:
    """The ordinary commits among `work` that the trunk lacks, and that nobody approved."""
    if not work:
        return []
    missing = history.read_commits(repository, [start, list(landed)[-1]], work)
    approved = baselines.approved_commits(store, missing)
    return [
        name for name, commit in missing.items() if name in work and name not in approved and len(commit.parents) < 2
    ]


def _find_copies(repository: Repository, commits: list[str], work: list[str]) -> dict[str, tuple[str, ...]]:
    """For each of `commits`, the files in which it repeats a change of the `work` commits."""
    changes, ours = _changes(repository, commits, work)
    shared = [(commit, path) for commit in changes for path in changes[commit] if path in ours]
    differences = {changes[commit][path] for commit, path in shared}.union(*(ours[path] for _commit, path in shared))
    lines = {difference: changed_lines(*sides) for difference, sides in _read(repository, differences).items()}
    copies: dict[str, tuple[str, ...]] = {}
    for commit, path in shared:
        change = changes[commit][path]
        if any(change.new == our.new or repeats(lines[change], lines[our]) for our in ours[path]):
            copies[commit] = (*copies.get(commit, ()), path)
    return copies


def _find_moves(repository: Repository, commits: list[str], work: list[str]) -> dict[str, tuple[str, ...]]:
    """For each of `commits`, the files into which it moves lines that the `work` commits added to another."""
    changes, ours = _changes(repository, commits, work)
    shared = [(commit, path) for commit in changes for path in changes[commit] if path in ours and commit not in work]
    differences = {changes[commit][path] for commit, path in shared}.union(*(ours[path] for _commit, path in shared))
    sides = _read(repository, differences)
    added = {path: set[bytes]().union(*(new_lines(*sides[our]) for our in ours[path])) for _commit, path in shared}
    moves: dict[str, tuple[str, ...]] = {}
    for commit, path in shared:
        old, new = sides[changes[commit][path]]
        if taken := added[path] & new_lines(new, old):
            renamed = history.renames(repository, [commit]).get(path)  # the base follows a rename by itself
            others = {name: change for name, change in changes[commit].items() if name not in (path, renamed)}
            read = _read(repository, others.values())
            if found := [name for name, change in others.items() if taken & new_lines(*read[change])]:
                moves[commit] = tuple(sorted({*moves.get(commit, ()), *found}))
    return moves


def _changes(
    repository: Repository, commits: list[str], work: list[str]
) -> tuple[dict[str, dict[str, Difference]], dict[str, set[Difference]]]:
    """What each of `commits` changed, and for each path the changes that `work` made to it."""
    if not work:
        return {}, {}
    changes = trees.commit_changes(repository, list(dict.fromkeys([*commits, *work])))
    ours: dict[str, set[Difference]] = defaultdict(set)
    for commit in work:
        for path, difference in changes[commit].items():
            ours[path].add(difference)
    return {commit: changes[commit] for commit in commits}, ours


def _read(
    repository: Repository, differences: Collection[Difference]
) -> dict[Difference, tuple[Version | None, Version | None]]:
    entries = list({entry for difference in differences for entry in difference if entry and entry.mode != SUBMODULE})
    versions = dict(zip(entries, blobs.read_blobs(repository, entries), strict=True))
    return {pair: (pair.old and versions.get(pair.old), pair.new and versions.get(pair.new)) for pair in differences}
