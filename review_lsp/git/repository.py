"""A worktree, and the one place that starts git, through GitPython."""

import os
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import PurePath
from threading import Thread
from typing import IO, cast

from review_lsp.core.errors import BadInput, NotARepository, ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import EXCLUDED, decode_path, encode_path, included
from review_lsp.git import named_worktree
from review_lsp.system.programs import distrust, find_program

# Set inside git's hooks, where they would aim every command at another repository or index.
_INHERITED = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
]
_HOOK_INDEX = os.path.realpath(os.environ["GIT_INDEX_FILE"]) if os.environ.get("GIT_INDEX_FILE") else ""
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",  # `git replace` could pass any commit off as the base
    "LANGUAGE": "en",
    "LC_ALL": os.environ.get("LC_ALL", ""),  # GitPython would give the user's hooks and filters the C locale
}
_FREE_TEXT = ("core.excludesfile", "user.name", "user.email")
_BOOLEANS = {"yes": "true", "on": "true", "1": "true", "": "true", "no": "false", "off": "false", "0": "false"}


class GitFailed(ReviewError):
    def __init__(self, command: str, stderr: bytes) -> None:
        lines = stderr.decode(errors="replace").strip().splitlines() or [""]
        self.cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
        if self.cause.endswith(":"):  # the paths follow
            self.cause += " " + ", ".join([line.strip() for line in lines if line.startswith("\t")][:5])
        super().__init__(
            _("git {command} failed ({cause}).").format(command=command, cause=self.cause.rstrip(".")),
            hint=_("Fix the cause and run the command again."),
        )


class Process:
    """A running git. Starting several before reading any lets them work side by side."""

    def __init__(
        self,
        folder: str,
        *args: str,
        feed: bool = False,
        env: Mapping[str, str] | None = None,
        allow_unsafe_options: bool = False,
    ) -> None:
        """GitPython refuses options that can name a file or a program. Allow them only if all `args` are constants."""
        self.command = args[2] if args[0] == "-c" else args[0]
        named_worktree.remember()
        for name in _INHERITED:
            os.environ.pop(name, None)  # for every program that we start, since any of them may run git
        not_found = ReviewError(_("git was not found."), hint=_("Install git and put it on PATH."))
        distrust(folder)
        if not (program := find_program("git")):
            raise not_found
        os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = program  # importing GitPython runs it
        try:
            from git import Git, GitCommandNotFound  # slow to import
        except ImportError:
            raise not_found from None
        try:
            self._handle = Git().execute(  # ends git if it is dropped while git still runs
                [program, "-C", folder, *(os.fsdecode(encode_path(arg)) for arg in args)],
                istream=subprocess.PIPE if feed else subprocess.DEVNULL,  # never the editor's pipe
                as_process=True,
                env={**_ENVIRONMENT, **(env or {})},
                allow_unsafe_options=allow_unsafe_options,
            )
        except GitCommandNotFound:
            raise not_found from None
        self.child = cast("subprocess.Popen[bytes]", self._handle.proc)

    def output(self, stdin: bytes | None = None, ok: tuple[int, ...] = (0,)) -> bytes:
        stdout, stderr = self.child.communicate(stdin)
        if self.child.returncode not in ok:
            raise GitFailed(self.command, stderr)
        return stdout


def git_version() -> str:
    return Process(".", "version").output().decode().strip()


def not_a_repository(folder: str) -> NotARepository:
    if any(os.path.isdir(each / ".jj") for each in (PurePath(folder), *PurePath(folder).parents)):
        return NotARepository(
            _("{folder} is in a jj workspace that has no .git.").format(folder=folder),
            hint=_("Review in the main workspace, after `jj git colocation enable` if that has none either."),
        )
    return NotARepository(
        _("{folder} is not inside a git worktree.").format(folder=folder),
        hint=_("Go to a repository, or make one with `git init`."),
    )


class Repository:
    """One worktree of a repository."""

    def __init__(self, root: str, git_dir: str, common_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.is_named = root == named_worktree.root()
        # `git commit -a` and `git commit PATH` give their hooks a temporary index, which is what will be committed.
        self.index_file = _HOOK_INDEX if os.path.dirname(_HOOK_INDEX) == git_dir else os.path.join(git_dir, "index")

    @classmethod
    def find(cls, folder: str) -> "Repository":
        ask = ("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        named = named_worktree.environment() if named_worktree.holds(folder) else None
        try:
            return cls(*map(os.path.realpath, os.fsdecode(Process(folder, *ask, env=named).output()).split("\n")[:3]))
        except GitFailed as failure:
            if not any(words in failure.cause for words in ("not a git repo", "in a work tree", "cannot change to")):
                raise
            raise not_a_repository(folder) from None

    @property
    def name(self) -> str:
        """Tells this worktree from the repository's others, even after it is moved."""
        return os.path.relpath(self.git_dir, self.common_dir)

    def start(
        self, *args: str, feed: bool = False, env: Mapping[str, str] | None = None, allow_unsafe_options: bool = False
    ) -> Process:
        hook = {} if self.index_file == os.path.join(self.git_dir, "index") else {"GIT_INDEX_FILE": self.index_file}
        named = named_worktree.environment() if self.is_named else {}
        env = {**named, **hook, **(env or {})}
        return Process(self.root, *args, feed=feed, env=env, allow_unsafe_options=allow_unsafe_options)

    def run(
        self, *args: str, stdin: bytes | None = None, ok: tuple[int, ...] = (0,), env: Mapping[str, str] | None = None
    ) -> bytes:
        return self.start(*args, feed=stdin is not None, env=env).output(stdin, ok)

    def text(self, *args: str, ok: tuple[int, ...] = (0,)) -> str:
        return decode_path(self.run(*args, ok=ok)).removesuffix("\n")

    @contextmanager
    def stream(self, *args: str, lines: Iterable[str]) -> Iterator[IO[bytes]]:
        """git's answers to `lines`, where they are too large to hold at once."""
        process = self.start(*args, feed=True)
        with process.child as child:
            stdin, stdout = child.stdin, child.stdout
            assert stdin and stdout
            if sys.platform == "linux":
                import fcntl

                with suppress(OSError):  # with a wider pipe git need not wait for us, but the system may refuse one
                    fcntl.fcntl(stdout, fcntl.F_SETPIPE_SZ, 2**20)

            def ask() -> None:
                with suppress(BrokenPipeError), stdin:
                    stdin.write("".join(line + "\n" for line in lines).encode())

            asking = Thread(target=ask, daemon=True)  # git answers while it is asked, and both pipes are small
            asking.start()
            with stdout:
                yield stdout
            asking.join()

    @cached_property
    def settings(self) -> dict[str, str]:
        """The settings that bear on a file's version and on which files git ignores, and the person's name."""
        core = "autocrlf|eol|filemode|symlinks|precomposeunicode|excludesfile"
        names = rf"^(core\.({core})|gui\.encoding|status\.showuntrackedfiles|user\.(name|email))$"
        settings = {}
        for item in filter(None, self.text("config", "-z", "--get-regexp", names, ok=(0, 1)).split("\0")):
            name, _newline, value = item.partition("\n")
            settings[name] = value if name in _FREE_TEXT else _BOOLEANS.get(value.lower(), value.lower())
        return settings

    @property
    def lists_untracked(self) -> bool:
        """Elsewhere the setting has no effect, or an agent could hide its new files with it."""
        return not (self.is_named and self.settings.get("status.showuntrackedfiles") == "false")

    def forget_settings(self) -> None:
        vars(self).pop("settings", None)

    def absolute(self, path: str) -> str:
        name = path if path.isascii() else os.fsdecode(encode_path(path))
        return self.root + os.sep + name.replace("/", os.sep)

    def path_of(self, name: str) -> str:
        """git's spelling of a name that the system gave, relative to the root."""
        if not name.isascii() and self.settings.get("core.precomposeunicode") == "true":  # as git sets it on macOS
            name = unicodedata.normalize("NFC", name)
        return decode_path(os.fsencode(name.replace(os.sep, "/")))

    def relative(self, path: str, folder: str = "") -> str:
        """The worktree's name for a path that is absolute, or relative to `folder` (by default the root)."""
        if "\0" in path:
            raise BadInput(_("There is no {path}.").format(path=path), hint=_("Check the path."))
        full = os.path.abspath(os.path.join(folder or self.root, path))
        parent, name = os.path.split(full)
        # The last part may be a link under review, so it is followed only where it leads into the worktree.
        parent = os.path.realpath(parent)
        inside = (parent + os.sep).startswith(os.path.join(self.root, ""))
        full = os.path.join(parent, name) if inside else os.path.realpath(full)
        if not PurePath(full).is_relative_to(self.root) or self._is_metadata(PurePath(full)):
            raise BadInput(
                _("{path} is outside the worktree.").format(path=path),
                hint=_("Name a file under {root}.").format(root=self.root),
            )
        name = os.path.relpath(full, self.root)
        return "" if name == "." else self.path_of(name)

    def _is_metadata(self, file: PurePath) -> bool:
        in_named = self.is_named and file.is_relative_to(named_worktree.environment()["GIT_DIR"])
        return in_named or not {".git", ".jj"}.isdisjoint(file.relative_to(self.root).parts)

    def path_filter(self, arguments: Iterable[str], folder: str = "") -> list[str]:
        """Like `relative`, but `:!PATH` excludes, as in git."""
        paths = []
        for argument in arguments:
            excluded = re.fullmatch(r":(?:[!^]|\(exclude\))(.+)", argument, re.DOTALL)
            if excluded and not os.path.lexists(os.path.join(folder or self.root, argument)):
                paths.append(EXCLUDED + self.relative(excluded[1], folder))
            else:
                paths.append(self.relative(argument, folder))
        return ["", *paths] if paths and not included(paths) else paths

    @property
    def has_other_worktrees(self) -> bool:
        """Without asking git. It may be true of one that was deleted."""
        return os.path.isdir(os.path.join(self.common_dir, "worktrees"))

    def worktrees(self) -> list[str]:
        """The root of each of the repository's worktrees that still exists."""
        blocks = (block.split("\0") for block in self.text("worktree", "list", "--porcelain", "-z").split("\0\0"))
        roots = (fields[0].removeprefix("worktree ") for fields in blocks if fields[0] and "bare" not in fields)
        found = [os.path.normpath(root) for root in roots if os.path.lexists(os.path.join(root, ".git"))]
        return [self.root, *found] if self.is_named and self.root not in found else found
