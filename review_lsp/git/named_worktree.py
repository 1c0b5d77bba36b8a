"""The worktree that GIT_DIR and GIT_WORK_TREE name together, as for dotfiles. It has no `.git`."""

import os
from pathlib import PurePath

# Git's own names are cleared, since they would aim at this worktree from any other. Agents' commands inherit these.
_KEPT = {"GIT_DIR": "REVIEW_LSP_GIT_DIR", "GIT_WORK_TREE": "REVIEW_LSP_GIT_WORK_TREE"}


def remember() -> None:
    if all(os.environ.get(name) for name in _KEPT):
        os.environ.update({kept: os.path.realpath(os.environ.pop(name)) for name, kept in _KEPT.items()})


def root() -> str:
    """Empty if none is named."""
    remember()
    return os.environ.get(_KEPT["GIT_WORK_TREE"], "")


def holds(folder: str) -> bool:
    """Whether it is the worktree of `folder`. A repository further down is its own, as it is without the variables."""
    real, top = PurePath(os.path.realpath(folder)), root()
    if not (top and real.is_relative_to(top)):
        return False
    below = (each for each in (real, *real.parents) if each.is_relative_to(top) and each != PurePath(top))
    return not any(os.path.lexists(each / ".git") for each in below)


def environment() -> dict[str, str]:
    """What aims git at it."""
    return {name: os.environ.get(kept, "") for name, kept in _KEPT.items()}
