"""Making worktrees and moving branches, without ever discarding work."""

import os

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import decode_path
from review_lsp.git import history
from review_lsp.git.repository import Repository

# core.hooksPath may point into the tree, and a pull request's tree is a stranger's.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def add(repository: Repository, root: str, branch: str, commit: str) -> None:
    """A branch that is left from an earlier worktree is checked out as it is."""
    known = history.find_commit(repository, f"refs/heads/{branch}")
    start = ("--force", "--", root, branch) if known else ("--no-track", "-b", branch, "--", root, commit)
    repository.run(*_NO_HOOKS, "worktree", "add", "--quiet", *start)


def move_to(worktree: Repository, commit: str) -> None:
    """Check out `commit` on the same branch. git refuses if that would overwrite an edit."""
    worktree.run(*_NO_HOOKS, "reset", "--quiet", "--keep", commit)


def holding(repository: Repository, branch: str) -> Repository | None:
    """The worktree that has `branch` checked out, or is rebasing it."""
    worktrees = map(Repository.find, repository.worktrees())
    return next((worktree for worktree in worktrees if history.read_head(worktree).branch == branch), None)


def uncommitted(worktree: Repository) -> list[str]:
    listed = worktree.run(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"
    )
    paths = (decode_path(entry[3:]).removesuffix("/") for entry in listed.split(b"\0") if entry)
    nested = set(map(os.path.realpath, worktree.worktrees()))
    return [path for path in paths if worktree.absolute(path) not in nested]


def merged_commit(repository: Repository, base: str, head: str, message: str) -> str:
    """A commit that holds both, made without touching any worktree: `head` itself, if that does."""
    if history.merge_base(repository, base, [head]) == base:
        return head
    merged = repository.text("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head, ok=(0, 1))
    tree, *conflicts = merged.rstrip("\0").split("\0")
    if conflicts or not tree:
        raise ReviewError(
            _("The merge would conflict in {paths}, so nothing was changed.").format(paths=", ".join(conflicts[:5])),
            hint=_("Merge or rebase onto the base in this worktree, review the result, then try again."),
        )
    signed = ["-S"] if repository.text("config", "--type=bool", "commit.gpgSign", ok=(0, 1)) == "true" else []
    return repository.text("commit-tree", *signed, "-p", base, "-p", head, "-m", message, tree)


def advance(repository: Repository, branch: str, old: str, new: str, checkout: Repository | None) -> None:
    if checkout:
        checkout.run("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", new)
    else:
        repository.run("update-ref", "-m", "review-lsp merge", f"refs/heads/{branch}", new, old)
