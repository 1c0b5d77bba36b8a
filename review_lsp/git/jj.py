"""What jj knows of a repository that it shares with git."""

import os
import subprocess
from collections.abc import Sequence

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git.repository import Repository
from review_lsp.system.programs import find_program

REVIEW_PREFIX = "jj:"  # no git branch can have a colon in its name
_ID_LENGTH = 12


def is_used(repository: Repository) -> bool:
    return os.path.isdir(os.path.join(repository.root, ".jj")) and find_program("jj") is not None


def state_file(repository: Repository) -> str:
    """It is written whenever the working copy's change may have become another."""
    return os.path.join(repository.root, ".jj", "working_copy", "checkout")


def review_name(repository: Repository, head: str, trunk: Sequence[str]) -> str:
    """Names the line of work that is checked out, by its first change. Empty if git has moved HEAD since jj ran."""
    on_trunk = " | ".join(["root()", *(f"present(commit_id({commit}))" for commit in trunk)])
    parents = 'if(current_working_copy, parents.map(|parent| parent.commit_id()).join(" "))'
    template = f'{parents} ++ " " ++ change_id.short({_ID_LENGTH})'
    rows = [row.split() for row in _log(repository, f"@ | roots(({on_trunk})..@)", template)]
    parent = rows[0][0] if rows[0][0].strip("0") else ""  # jj's root commit is none of git's
    return REVIEW_PREFIX + rows[-1][-1] if parent == head else ""


def is_elsewhere(repository: Repository, name: str) -> bool:
    """Whether the change that this review is named for still exists, apart from what is checked out."""
    return bool(_log(repository, f"change_id({name.removeprefix(REVIEW_PREFIX)}) ~ ::@", "commit_id"))


def other_tips(repository: Repository, name: str) -> tuple[str, list[str]]:
    """The working copy's commit, and the ends of its line of work that lie beyond it or beside it."""
    tips = f"heads(change_id({name.removeprefix(REVIEW_PREFIX)})::)"
    return _log(repository, "@", "commit_id")[0], _log(repository, f"{tips} ~ @", "commit_id")


def _log(repository: Repository, revisions: str, template: str) -> list[str]:
    """One line for each revision, newest first."""
    options = ("--ignore-working-copy", "--no-pager", "--color=never", "--no-graph")
    command = [find_program("jj") or "", "log", *options, "-r", revisions, "-T", f'{template} ++ "\\n"']
    done = subprocess.run(
        command,
        cwd=repository.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise ReviewError(
            _("jj log failed ({cause}).").format(cause=done.stderr.strip().partition("\n")[0].rstrip(".")),
            hint=_("Run `jj status`, or update jj, then try again."),
        )
    return done.stdout.splitlines()
