"""Adding our check to git's pre-push hook, beside any hook that is there."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from review_lsp.git.repository import Repository

# Git names the refs on standard input, which the rest of the hook must get too.
_BLOCK = """\
# review-lsp: begin
review_lsp_refs=$(cat) || exit 1
if [ -n "$review_lsp_refs" ]; then
printf '%s\\n' "$review_lsp_refs" | {command} || exit 1
exec <<REVIEW_LSP_REFS
$review_lsp_refs
REVIEW_LSP_REFS
fi
# review-lsp: end
"""
_OURS = re.compile(rb"# review-lsp: begin\n.*?# review-lsp: end\n", re.DOTALL)
_SHELL = re.compile(rb"#!.*\b(ba|da|k|z)?sh\b.*\n")
_EMPTY = b"#!/bin/sh\n"
_EARLIER = "pre-push.before-review-lsp"
_RUNS_EARLIER = _EMPTY + f'exec "$(dirname "$0")/{_EARLIER}" "$@"\n'.encode()


def pre_push_file(repository: Repository) -> Path:
    return Path(repository.root, repository.text("rev-parse", "--git-path", "hooks"), "pre-push")


def add_pre_push(repository: Repository, command: Sequence[str]) -> None:
    """A shell script is extended in place, since hook managers rely on its name. Any other is moved aside and run."""
    file = pre_push_file(repository)
    script = _OURS.sub(b"", file.read_bytes()) if file.exists() else _EMPTY
    is_off = file.exists() and not file.stat().st_mode & 0o100
    if is_off or file.is_symlink() or not _SHELL.match(script):
        file.rename(file.with_name(_EARLIER))
        script = _EMPTY if is_off else _RUNS_EARLIER
    first, rest = script.split(b"\n", 1)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(first + b"\n" + _BLOCK.format(command=shlex.join(command)).encode() + rest)
    file.chmod(file.stat().st_mode | 0o111)


def remove_pre_push(repository: Repository) -> bool:
    """Returns whether our check was there."""
    file = pre_push_file(repository)
    script, count = _OURS.subn(b"", file.read_bytes()) if file.exists() else (b"", 0)
    if count and script not in (_EMPTY, _RUNS_EARLIER):
        file.write_bytes(script)
    elif count and file.with_name(_EARLIER).exists():
        file.with_name(_EARLIER).replace(file)
    elif count:
        file.unlink()
    return bool(count)
