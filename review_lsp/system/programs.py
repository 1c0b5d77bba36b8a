"""Finding the programs that review-lsp starts. None is taken from a folder under review, where agents write."""

import os
import sys
from pathlib import Path

_VSCODE = (
    "code",
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",  # macOS does not put it on PATH
    "code-insiders",
    "codium",
    "code-server",
)
_reviewed: set[Path] = set()


def ignore_current_folder() -> None:
    """For this process and all that it starts, such as an agent whose first line asks `env` for `node`."""
    os.environ["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    if sys.platform == "win32":
        os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112


def distrust(folder: str) -> None:
    """From now on, pass over the entries of PATH in the worktrees that hold `folder`, such as `.venv/bin`."""
    real = Path(os.path.realpath(folder))
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for above in (real, *real.parents):
        is_worktree = any(os.path.isfile(above / name) for name in (".git", ".git/HEAD"))
        # A repository of dotfiles holds the whole home folder, and with it all that the user has installed.
        if is_worktree and not home.is_relative_to(above):
            _reviewed.add(above)


def trusted_path() -> str:
    return os.pathsep.join(filter(_is_trusted, os.get_exec_path()))


def find_program(name: str) -> str | None:
    """The absolute path of a program on PATH. An absolute `name` is the user's own choice, wherever it lies."""
    if os.path.isabs(name):
        return _executable(name)
    if os.path.dirname(name):
        return None
    for folder in os.get_exec_path():
        # One folder at a time: given a bare name, `which` looks in the current folder first on Windows.
        if (program := _executable(os.path.join(folder, name))) and _is_trusted(folder):
            return program
    return None


def find_vscode() -> str | None:
    return next(filter(None, map(find_program, _VSCODE)), None)


def _is_trusted(folder: str) -> bool:
    spellings = (Path(folder), Path(os.path.realpath(folder)))
    return os.path.isabs(folder) and not any(each.is_relative_to(root) for each in spellings for root in [*_reviewed])


def _executable(file: str) -> str | None:
    candidates = [file]
    if sys.platform == "win32":
        # npm puts a shell script with no extension beside each `.cmd`, and Windows cannot start it.
        extensions = tuple(os.environ.get("PATHEXT", ".com;.exe;.bat;.cmd").lower().strip(";").split(";"))
        if not file.lower().endswith(extensions):
            candidates = [file + extension for extension in extensions]
    return next((each for each in candidates if os.path.isfile(each) and os.access(each, os.X_OK)), None)
