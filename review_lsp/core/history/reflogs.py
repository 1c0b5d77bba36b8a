"""What reflogs say about how each commit reached the repository."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

Parents = Mapping[str, Sequence[str]]  # some commits, oldest first, each with its parents
Origin = Literal["fetched", "local", "unknown"]

_ONLY_MOVES = re.compile(
    r"""
      (checkout|reset|clone|branch): | initial\ pull | am\ --abort
    | (merge|pull|rebase|cherry-pick)\b ((?!:\ ).)*
      (:\ fast-forward(\ \(.*\))?$ | \((start|finish|abort|reset)\):\ )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_COMMITTING = re.compile(r"(commit|merge|pull|rebase|cherry-pick|revert|am)\b")
_FETCH = re.compile(r"(fetch|pull|remote update|clone)\b|initial pull")
_FROM_ITSELF = re.compile(r"(fetch|pull)( -\S+)* \.[ :]")  # as in `git pull . topic`
_FROM_A_FOLDER = re.compile(r"(fetch|pull)( -\S+)*+ ([^\s:]*[/\\]|\.|file:|[A-Za-z]:[/\\])")  # `git pull ../agent`


class ReflogEntry(NamedTuple):
    commit: str
    time: int
    message: str
    email: str = ""  # of whoever ran git

    @property
    def checkout(self) -> tuple[str, str] | None:
        found = re.match(r"checkout: moving from (\S+) to (\S+)", self.message)
        return (found[1], found[2]) if found else None

    @property
    def may_have_made_commit(self) -> bool:
        """Scripts and git libraries write what they like in a reflog, so any unknown message counts."""
        return not _ONLY_MOVES.match(self.message)

    @property
    def took_in(self) -> str:
        """The branch that was merged in, reset to or renamed."""
        found = re.match(r"merge (\S+):|reset: moving to (\S+)|Branch: renamed refs/heads/(\S+) to", self.message)
        return found[found.lastindex or 0] if found else ""


class Reflogs(NamedTuple):
    entries: Mapping[str, Sequence[ReflogEntry]]  # by ref, oldest first
    earlier: Collection[str]  # where refs stood before their oldest entry


def ancestry(parents: Parents, tips: Iterable[str], known: Collection[str] = ()) -> set[str]:
    """`tips` and their ancestors among `parents`. The walk stops at `known` commits."""
    found: set[str] = set()
    waiting = list(tips)
    while waiting:
        commit = waiting.pop()
        if commit in parents and commit not in found and commit not in known:
            found.add(commit)
            waiting += parents[commit]
    return found


def descendants(parents: Parents, roots: Iterable[str]) -> set[str]:
    """`roots`, and the commits among `parents` that build on them."""
    found = set(roots)
    for commit, its_parents in parents.items():
        if found.intersection(its_parents):
            found.add(commit)
    return found


def find_origins(
    parents: Parents, reflogs: Reflogs, from_others: Collection[str], ours: Collection[str] = ()
) -> dict[str, Origin]:
    """A commit was fetched if a fetch reached it before anything else here did.

    A pull from a folder does not fetch `ours`, the commits under our own address: it is an agent's worktree or clone.
    Where the reflogs do not tell, it was fetched if it is among `from_others`: on a remote, and committed by
    somebody else.
    """
    made, pushed = set[str](), set[str]()
    fetched_at: dict[str, int] = {}
    local_at: dict[str, int] = {}
    for ref, entries in _joined(reflogs.entries).items():
        reached: set[str] = set()
        for entry in entries:
            new = ancestry(parents, [entry.commit], reached)
            reached |= new
            fetched = new if _is_fetch(entry) else set()
            if _FROM_A_FOLDER.match(entry.message):
                fetched = fetched.difference(ours)
            if not ref.startswith("refs/remotes/") and _made_commit(entry):
                made.add(entry.commit)
                # A pull that merges makes one commit, and fetches the other side.
                fetched = fetched & ancestry(parents, parents.get(entry.commit, ())[1:])
            if entry.message == "update by push":
                pushed |= new
            for commit in new:
                times = fetched_at if commit in fetched else local_at
                times[commit] = min(entry.time, times.get(commit, entry.time))
    clones = [entry.commit for log in reflogs.entries.values() for entry in log if entry.message.startswith("clone:")]
    unlogged = ancestry(parents, reflogs.earlier) - ancestry(parents, clones)

    def origin(commit: str) -> Origin:
        if commit in made:
            return "local"
        if commit in unlogged:
            return "fetched" if commit in from_others else "unknown"
        if commit in fetched_at:
            # Reflogs count whole seconds. Within one, only a push suggests that the commit was here first.
            lead = fetched_at[commit] - local_at.get(commit, fetched_at[commit])
            is_local = lead > 0 or (lead == 0 and commit in pushed and commit not in from_others)
            return "local" if is_local else "fetched"
        if commit in from_others and commit not in pushed:
            return "fetched"
        return "local" if commit in local_at else "unknown"

    return {commit: origin(commit) for commit in parents}


def _joined(logs: Mapping[str, Sequence[ReflogEntry]]) -> dict[str, Sequence[ReflogEntry]]:
    """The logs, with those of remote branches that were only fetched as one: there may be thousands."""
    joined = {}
    fetches: list[ReflogEntry] = []
    for ref, entries in logs.items():
        if ref.startswith("refs/remotes/") and all(map(_is_fetch, entries)):
            fetches += entries
        else:
            joined[ref] = entries
    return joined | {"refs/remotes/": sorted(fetches, key=lambda entry: entry.time)}


def _is_fetch(entry: ReflogEntry) -> bool:
    return bool(_FETCH.match(entry.message)) and not _FROM_ITSELF.match(entry.message)


def _made_commit(entry: ReflogEntry) -> bool:
    return bool(_COMMITTING.match(entry.message)) and entry.may_have_made_commit


def made_on_branch(head_log: Sequence[ReflogEntry], branch: str, trunk: str) -> set[str]:
    """The commits made on `branch`, on those that it started from and on those that it took in, but not on the trunk.

    `head_log` is the worktree's reflog, newest first.
    """
    made: set[str] = set()
    ours = {branch}
    for entry, earlier in zip_longest(head_log, head_log[1:]):
        if entry.checkout:
            started_from_it = branch in ours and earlier and earlier.commit == entry.commit
            branch = entry.checkout[0]
            if started_from_it and branch != trunk:
                ours.add(branch)
        elif branch in ours:
            if entry.took_in != trunk:
                ours.add(entry.took_in)
            if entry.may_have_made_commit:
                made.add(entry.commit)
    return made
