"""Branches, commits and how they came to be."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git.repository import Repository

TRUNKS = ("main", "master", "trunk", "develop")
HOMES = ("origin", "upstream")  # the remotes whose trunk is the project's; work may be pushed to any other's
OPERATIONS = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
# Any other entry of a reflog may have made its commit: scripts and git libraries write what they like there.
_ONLY_MOVES = re.compile(
    r"(checkout|reset|clone|branch):|initial pull|am --abort"
    r"|(merge|pull|rebase|cherry-pick)\b((?!: ).)*(: fast-forward( \(.*\))?$|\((start|finish|abort|reset)\): )",
    re.IGNORECASE,
)


class Head(NamedTuple):
    branch: str  # empty when detached; during a rebase, the branch being rebased
    commit: str  # empty before the first commit
    busy: bool  # a merge, rebase or the like is under way
    merging: tuple[str, ...]  # the commits being merged in
    on_trunk: bool
    trunk: str  # its short name; empty if there is none
    targets: tuple[str, ...]  # the commits of the trunk or, on the trunk, of its upstream
    branches: frozenset[str]


class ReflogEntry(NamedTuple):
    """An entry of a reflog."""

    commit: str
    time: int
    message: str

    @property
    def checkout(self) -> tuple[str, str] | None:
        found = re.match(r"checkout: moving from (\S+) to (\S+)", self.message)
        return (found[1], found[2]) if found else None

    @property
    def made_commit(self) -> bool:
        return not _ONLY_MOVES.match(self.message)

    @property
    def took_in(self) -> str:
        """The branch that was merged in, reset to or renamed."""
        found = re.match(r"merge (\S+):|reset: moving to (\S+)|Branch: renamed refs/heads/(\S+) to", self.message)
        return found[found.lastindex or 0] if found else ""


def read_head(repository: Repository, trunk: str = "") -> Head:
    """`trunk` is the name to try first."""
    chosen = [trunk] if trunk else []
    patterns = ["refs/heads", *(f"refs/remotes/*/{name}" for name in ("HEAD", *chosen, *TRUNKS))]
    listing = repository.start("for-each-ref", "--format=%(refname) %(objectname) %(upstream) %(symref)", *patterns)
    symbolic = repository.text("symbolic-ref", "-q", "HEAD", ok=(0, 1))
    rows = (line.split(" ") for line in listing.output().decode(errors="replace").splitlines())
    refs = {name: (commit, upstream, target) for name, commit, upstream, target in rows}
    commits = {name: row[0] for name, row in refs.items()} | {row[2]: row[0] for row in refs.values() if row[2]}

    ref = symbolic or _state(repository, "rebase-merge/head-name") or _state(repository, "rebase-apply/head-name")
    branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ""
    defaults = {name.split("/")[2]: row[2].split("/", 3)[-1] for name, row in refs.items() if name.endswith("/HEAD")}
    names = (*chosen, *(defaults.get(remote, "") for remote in HOMES), *TRUNKS, *defaults.values())
    places = ("refs/heads", *(f"refs/remotes/{remote}" for remote in HOMES))
    trunk = next((n for n in names if any(f"{place}/{n}" in commits for place in places)), "")
    local = f"refs/heads/{trunk}"
    upstream = refs[local][1] if local in refs else ""
    if upstream and upstream not in commits:
        commits[upstream] = find_commit(repository, upstream)
    on_trunk = bool(trunk) and branch == trunk
    everywhere = [upstream, *(f"{place}/{trunk}" for place in places)]
    targets = [name for name in everywhere if upstream and name != local] if on_trunk else everywhere
    return Head(
        branch=branch,
        commit=commits.get(symbolic, "") if symbolic else find_commit(repository, "HEAD"),
        busy=any(os.path.exists(os.path.join(repository.git_dir, name)) for name in OPERATIONS),
        merging=tuple(_state(repository, "MERGE_HEAD").split()),
        on_trunk=on_trunk,
        trunk=trunk,
        targets=tuple(dict.fromkeys(commits[name] for name in targets if commits.get(name))),
        branches=frozenset(name.removeprefix("refs/heads/") for name in refs if name.startswith("refs/heads/")),
    )


def _state(repository: Repository, name: str) -> str:
    try:
        with open(os.path.join(repository.git_dir, name), encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except FileNotFoundError:
        return ""


def find_commit(repository: Repository, revision: str) -> str:
    """The commit that `revision` names, or nothing."""
    return repository.text("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1, 128))


def require_commit(repository: Repository, revision: str) -> str:
    if commit := find_commit(repository, revision):
        return commit
    raise ReviewError(
        _("git knows no commit “{revision}”.").format(revision=revision),
        hint=_("Check the name, fetch it, or choose another scope with `review-lsp scope auto`."),
    )


def empty_tree(repository: Repository) -> str:
    return repository.run("hash-object", "-t", "tree", "--stdin", stdin=b"").decode().strip()


def parent_of(repository: Repository, commit: str) -> str:
    """The first parent, or the empty tree for a root commit."""
    header = repository.text("cat-file", "commit", commit).partition("\n\n")[0]
    parent = re.search(r"^parent (\w+)", header, re.MULTILINE)
    if parent and not find_commit(repository, parent[1]):
        raise _too_shallow()
    return parent[1] if parent else empty_tree(repository)


def merge_base(repository: Repository, commit: str, others: Sequence[str]) -> str:
    """The newest ancestor that `commit` shares with any of `others`; nothing if they are unrelated."""
    if commit in others:
        return commit
    base = repository.text("merge-base", commit, *others, ok=(0, 1))
    if not base and os.path.exists(os.path.join(repository.common_dir, "shallow")):
        raise _too_shallow()
    return base


def newest(repository: Repository, commits: Sequence[str]) -> str:
    """One of `commits` that is no ancestor of another."""
    return repository.text("merge-base", "--independent", *commits).split()[0]


def _too_shallow() -> ReviewError:
    return ReviewError(
        _("This shallow clone lacks the commit that the review starts from."),
        hint=_("Run `git fetch --unshallow`, or use `--scope working`."),
    )


def ancestors(repository: Repository, commit: str, count: int) -> list[str]:
    """`commit` and its first parents, newest first."""
    return repository.text("rev-list", "--first-parent", f"--max-count={count}", commit, "--").split()


def commits_between(repository: Repository, old: Iterable[str], new: str) -> dict[str, list[str]]:
    """The commits that `new` has and `old` lack, oldest first, each with its parents."""
    listed = repository.text(
        "rev-list", "--ignore-missing", "--topo-order", "--reverse", "--parents", new, "--not", *old, "--"
    )
    return {commit: parents for commit, *parents in map(str.split, listed.splitlines())}


def creation_time(repository: Repository, branch: str, born: ReflogEntry) -> float:
    """A reflog counts whole seconds. Its file may tell more, if it has not been written since."""
    with suppress(OSError):
        if (
            int(written := os.path.getmtime(os.path.join(repository.common_dir, "logs/refs/heads", branch)))
            == born.time
        ):
            return written
    return born.time


def reflog(repository: Repository, ref: str) -> list[ReflogEntry]:
    """Newest first."""
    listed = repository.text(
        "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--", ok=(0, 128)
    )
    rows = re.finditer(r"^(\w+) \S*@\{(\d+)\} (.*)$", listed, re.MULTILINE)
    moves = [ReflogEntry(row[1], int(row[2]), row[3]) for row in rows]
    return moves[:-1] if moves and not moves[-1].message else moves  # `git worktree add` starts with a blank one
