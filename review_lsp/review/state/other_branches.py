"""Reviewing someone else's branch in a worktree of its own, where language servers and agents work as usual."""

import os
import re

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.git import branches, history, worktrees
from review_lsp.git.branches import RemoteBranch
from review_lsp.git.history import Head
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.store.database import Store
from review_lsp.system.folders import data_folder

_OFFERED = 20


def offered(repository: Repository, head: Head) -> list[str]:
    names = branches.newest(repository, _OFFERED)
    return [name for name in names if {name, name.partition("/")[2]}.isdisjoint((head.branch, head.trunk))]


def worktree_for(repository: Repository, store: Store, name: str, trunk: str) -> Repository:
    """`name` is BRANCH or REMOTE/BRANCH. A worktree that the person made for it themselves is left as it is.

    `trunk` is the one that the settings name, if any.
    """
    with store.lock("pull-requests"):
        branch, source, head = _find(repository, name, _head_with_trunk(repository, trunk))
        key = digest(os.fsencode(branch))[:8]
        root = root_for(repository, re.sub(r"[^\w-]+", "-", branch)[:60] + f"-{key}")
        worktree = worktrees.holding(repository, branch)
        if worktree and worktree.root != os.path.realpath(root):
            return worktree
        if worktree is None:
            is_new = not history.find_commit(repository, f"refs/heads/{branch}")
            worktrees.add(repository, root, branch, head)
            if source and is_new:
                branches.track(repository, branch, source)
            worktree = Repository.find(root)
        if source:
            opened = f"refs/review-lsp/pull/branch-{key}/head"  # a plain `git fetch` also moves the remote's branch
            behind = _("{branch} has new commits, but its worktree has work that they would replace.")
            update(worktree, history.find_commit(repository, opened), head, behind.format(branch=name))
            repository.run("update-ref", opened, head)
    return worktree


def _head_with_trunk(repository: Repository, trunk: str) -> Head:
    """With no trunk to compare it with, a branch would look as if it had no changes."""
    head = history.read_head(repository, trunk)
    if not head.trunk and (remotes := branches.remotes(repository)):
        branches.learn_trunk(repository, remotes[0])
        head = history.read_head(repository, trunk)
    if not head.trunk:
        raise ReviewError(
            _("The trunk is not known, so there is nothing to compare the branch with."),
            hint=_("Name it with the setting `trunk`."),
        )
    return head


def _find(repository: Repository, name: str, head: Head) -> tuple[str, RemoteBranch | None, str]:
    """The local branch's name, the remote's branch if there is one, and the newest commit."""
    remotes = branches.remotes(repository)
    if name in head.branches:
        source = branches.upstream_of(repository, name)
        if source and source.name == name and (commit := branches.fetch(repository, source, head.trunk)):
            return name, source, commit
        return name, None, history.require_commit(repository, f"refs/heads/{name}")
    named = [RemoteBranch(each, name.removeprefix(f"{each}/")) for each in remotes if name.startswith(f"{each}/")]
    for source in named or [RemoteBranch(each, name) for each in remotes]:
        if branches.is_valid_name(repository, source.name) and (
            commit := branches.fetch(repository, source, head.trunk)
        ):
            # The person's own branch of that name is not this one, and a fork's `main` is not the trunk.
            is_taken = source.name in (*head.branches, *history.TRUNKS, head.trunk)
            if is_taken and branches.upstream_of(repository, source.name) != source:
                return f"{source.remote}-{source.name}", source, commit
            return source.name, source, commit
    raise ReviewError(
        _("There is no branch {branch}, here or on a remote.").format(branch=name),
        hint=_("`git branch --all` lists them."),
    )


def update(worktree: Repository, was: str, head: str, refusal: str) -> None:
    """Move from the commit `was` to `head`, unless that would replace work that was done in the worktree."""
    here = history.require_commit(worktree, "HEAD")
    shared = history.merge_base(worktree, here, [head])
    if here == head or (shared == head and here != was):  # it may be ahead, by commits not pushed yet
        return
    diverged = ReviewError(
        refusal,
        hint=_("In {root}, commit that work and run `git rebase {commit}`.").format(
            root=worktree.root, commit=head[:12]
        ),
    )
    if here not in (was, shared):
        raise diverged
    try:
        worktrees.move_to(worktree, head)
    except GitFailed:
        raise diverged from None


def root_for(repository: Repository, name: str) -> str:
    """Not under .git, where agents may not write."""
    return os.path.join(data_folder(), "worktrees", digest(os.fsencode(repository.common_dir))[:12], name)
