"""Branches, commits and how they came to be."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from review_lsp.core.errors import ReviewError
from review_lsp.core.history.reflogs import ReflogEntry
from review_lsp.core.language import _
from review_lsp.core.paths import decode_path
from review_lsp.git import jj
from review_lsp.git.repository import Repository

TRUNKS = ("main", "master", "trunk", "develop")
HOMES = ("origin", "upstream")  # the remotes whose trunk is the project's; work may be pushed to any other's
OPERATIONS = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")


class Head(NamedTuple):
    branch: str  # empty when detached; during a rebase, the branch being rebased
    commit: str  # empty before the first commit
    busy: bool  # a merge, rebase or the like is under way
    merging: tuple[str, ...]  # the commits being merged in
    on_trunk: bool
    trunk: str  # its short name; empty if there is none
    targets: tuple[str, ...]  # the commits of the trunk or, on the trunk, of its upstream
    branches: frozenset[str]
    change: str = ""  # under jj, which keeps HEAD detached: the name of the line of work that is checked out

    @property
    def review_name(self) -> str:
        return self.change or self.branch


class Commit(NamedTuple):
    time: int
    email: str  # the committer's
    parents: list[str]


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
    targets = everywhere
    if on_trunk:
        targets = [name for name in everywhere if name != local] if upstream else []
    commit = commits.get(symbolic, "") if symbolic else find_commit(repository, "HEAD")
    trunk_tips = [commits[name] for name in everywhere if commits.get(name)]
    return Head(
        branch=branch,
        commit=commit,
        busy=any(os.path.exists(os.path.join(repository.git_dir, name)) for name in OPERATIONS),
        merging=tuple(_state(repository, "MERGE_HEAD").split()),
        on_trunk=on_trunk,
        trunk=trunk,
        targets=tuple(dict.fromkeys(commits[name] for name in targets if commits.get(name))),
        branches=frozenset(name.removeprefix("refs/heads/") for name in refs if name.startswith("refs/heads/")),
        change=jj.review_name(repository, commit, trunk_tips) if jj.is_used(repository) else "",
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
    """Like `find_commit`, but a branch comes before a tag of the same name, and an unknown name is an error."""
    name = re.split(r"[~^@]", revision)[0]
    names = [f"refs/heads/{revision}", revision] if name and name != "HEAD" else [revision]
    for candidate in names:
        if commit := find_commit(repository, candidate):
            return commit
    raise ReviewError(
        _("git knows no commit “{revision}”.").format(revision=revision),
        hint=_("Check the name, fetch it, or choose another scope with `review-lsp scope auto`."),
    )


def empty_tree(repository: Repository) -> str:
    return repository.run("hash-object", "-t", "tree", "--stdin", stdin=b"").decode().strip()


def is_empty_tree(name: str) -> bool:
    return name in (hashlib.new(kind, b"tree 0\0").hexdigest() for kind in ("sha1", "sha256"))


def parent_of(repository: Repository, commit: str) -> str:
    """The first parent, or the empty tree for a root commit."""
    header = repository.text("cat-file", "commit", commit).partition("\n\n")[0]
    parent = re.search(r"^parent (\w+)", header, re.MULTILINE)
    if parent and not find_commit(repository, parent[1]):
        raise too_shallow()
    return parent[1] if parent else empty_tree(repository)


def merge_base(repository: Repository, commit: str, others: Sequence[str]) -> str:
    """The newest ancestor that `commit` shares with any of `others`; nothing if they are unrelated."""
    if commit in others:
        return commit
    base = repository.text("merge-base", commit, *others, ok=(0, 1))
    if not base and is_shallow(repository):
        raise too_shallow()
    return base


def newest(repository: Repository, commits: Sequence[str]) -> str:
    """One of `commits` that is no ancestor of another."""
    return repository.text("merge-base", "--independent", *commits).split()[0]


def is_shallow(repository: Repository) -> bool:
    return os.path.exists(os.path.join(repository.common_dir, "shallow"))


def too_shallow() -> ReviewError:
    return ReviewError(
        _("This shallow clone lacks the commit that the review starts from."),
        hint=_("Run `git fetch --unshallow`, or use `--scope working`."),
    )


def first_parents(repository: Repository, commit: str, count: int) -> dict[str, int]:
    """`commit` and its first parents, newest first, each with its time."""
    listed = repository.text("rev-list", "--first-parent", "--timestamp", f"--max-count={count}", commit, "--")
    return {name: int(time) for time, name in map(str.split, listed.splitlines())}


def read_commits(repository: Repository, old: Iterable[str], new: Iterable[str], *options: str) -> dict[str, Commit]:
    """The commits that any of `new` has and all of `old` lack, oldest first."""
    asked = "".join([*(f"{commit}\n" for commit in new if commit), *(f"^{commit}\n" for commit in old if commit)])
    listed = repository.run(
        *("rev-list", "--ignore-missing", "--topo-order", "--reverse", "--no-commit-header"),
        *("--format=%H%x00%ct%x00%ce%x00%P", "--stdin", *options, "--"),
        stdin=asked.encode(),
    )
    rows = (decode_path(line).split("\0") for line in listed.split(b"\n") if line)
    return {commit: Commit(int(time or 0), email.lower(), parents.split()) for commit, time, email, parents in rows}


def commits_between(repository: Repository, old: Iterable[str], new: str) -> dict[str, list[str]]:
    """The commits that `new` has and `old` lack, oldest first, each with its parents."""
    return {name: commit.parents for name, commit in read_commits(repository, old, [new]).items()}


def unpublished(repository: Repository, old: Iterable[str], new: Iterable[str]) -> set[str]:
    """The commits between `old` and `new` that no remote is known to have."""
    last_fetch = [line.split()[0] for line in _state(repository, "FETCH_HEAD").splitlines() if "\t" in line]
    return set(read_commits(repository, [*old, *last_fetch], new, "--not", "--remotes"))


def subjects(repository: Repository, commits: Iterable[str]) -> dict[str, str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    options = ("--ignore-missing", "--no-walk", "--no-commit-header", "--format=%H %s", "--stdin")
    listed = repository.run("rev-list", *options, stdin=asked).decode(errors="replace")
    return {commit: subject for commit, _space, subject in (line.partition(" ") for line in listed.split("\n"))}


def renames(repository: Repository, commits: Iterable[str]) -> dict[str, str]:
    """The files that these commits renamed: each old path with its new one."""
    options = ("--stdin", "--no-commit-id", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    listed = repository.run("diff-tree", *options, stdin="".join(f"{commit}\n" for commit in commits).encode())
    fields = [decode_path(field) for field in listed.split(b"\0")]
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def edited_in_merge(repository: Repository, commit: str) -> set[str]:
    """The files in which a merge of two parents differs from what git would have made of them."""
    options = ("--no-walk", "--remerge-diff", "--name-only", "-z", "--format=", "--no-show-signature")
    listed = repository.run("log", *options, "--no-renames", "--no-color", "--ignore-submodules=none", commit, "--")
    return {decode_path(raw) for raw in listed.split(b"\0") if raw}


def own_email(repository: Repository) -> str:
    """The address that a commit made now would carry."""
    found = re.search(r"<(.*)>", repository.text("var", "GIT_COMMITTER_IDENT", ok=(0, 128)))
    return found[1].lower() if found else ""


def creation_time(repository: Repository, branch: str, born: ReflogEntry) -> float:
    """A reflog counts whole seconds, so this rounds up, unless the time of the reflog's file tells more."""
    with suppress(OSError):
        written = os.path.getmtime(os.path.join(repository.common_dir, "logs/refs/heads", branch))
        if int(written) == born.time:
            return written
    return born.time + 1


def reflog(repository: Repository, ref: str) -> list[ReflogEntry]:
    """Newest first."""
    entries = [entry for _ref, entry in _read_reflogs(repository, ref)]
    return entries[:-1] if entries and not entries[-1].message else entries  # `git worktree add` starts with a blank


def all_reflogs(repository: Repository) -> dict[str, list[ReflogEntry]]:
    """Those of all branches, remote ones included, and of each worktree's HEAD. Oldest first."""
    logs: dict[str, list[ReflogEntry]] = {}
    for ref, entry in reversed(_read_reflogs(repository, "--exclude=refs/stash", "--exclude=refs/*/HEAD", "--all")):
        logs.setdefault(ref, []).append(entry)
    return logs


def before_reflog(repository: Repository, ref: str, entries: int) -> str:
    """Where `ref` stood before the oldest of its reflog's `entries`; nothing if that entry created it."""
    return find_commit(repository, f"{ref}@{{{entries}}}" if entries else ref)


def _read_reflogs(repository: Repository, *refs: str) -> list[tuple[str, ReflogEntry]]:
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gD <%ge> %gs")
    listed = repository.text("log", *options, *refs, "--", ok=(0, 128))
    rows = re.findall(r"^(\w+) (\S*)@\{(\d+)\} <(.*?)> (.*)$", listed, re.MULTILINE)
    return [(ref, ReflogEntry(commit, int(time), text, email.lower())) for commit, ref, time, email, text in rows]


def unpushed(repository: Repository, commit: str) -> dict[str, list[str]]:
    """The commits up to `commit` that no remote is known to have, each with its parents."""
    listed = repository.text("rev-list", "--parents", commit, "--not", "--remotes", "--")
    return {name: parents for name, *parents in map(str.split, listed.splitlines())}
