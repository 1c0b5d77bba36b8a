"""Git's ignore rules, and what other rules would ignore in their place."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from review_lsp.core.paths import decode_path, encode_path
from review_lsp.core.text import BOM
from review_lsp.git.creation import create_empty_repository
from review_lsp.git.repository import Process, Repository

IGNORE_FILE = ".gitignore"
_PATTERNS_ALLOWED = {"GIT_LITERAL_PATHSPECS": "0"}


def is_ignore_file(path: str) -> bool:
    return path == IGNORE_FILE or path.endswith("/" + IGNORE_FILE)


def outside_files(repository: Repository) -> dict[str, str]:
    """The files of rules that are not in the worktree, by git's name for each. The later one wins."""
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
    chosen = os.path.expanduser(repository.settings.get("core.excludesfile", default))
    return {
        "core.excludesFile": os.path.normpath(os.path.join(repository.root, chosen)),
        ".git/info/exclude": os.path.join(repository.common_dir, "info", "exclude"),
    }


def read_patterns(file: str) -> list[str]:
    with suppress(OSError), open(file, "rb") as rules:
        return parse_patterns(rules.read())
    return []


def parse_patterns(data: bytes) -> list[str]:
    lines = (line.removesuffix(b"\r").partition(b"\0")[0] for line in data.removeprefix(BOM).split(b"\n"))
    return [decode_path(line) for line in map(_trimmed, lines) if line and not line.startswith(b"#")]


def _trimmed(line: bytes) -> bytes:
    """Without spaces at its end, unless a backslash keeps one."""
    bare = line.rstrip(b" ")
    return line[: len(bare) + 1] if bare.endswith(b"\\") else bare


def escaped(path: str) -> str:
    return re.sub(r"[\\*?[]", r"\\\g<0>", path)


def from_root(patterns: Mapping[str, Sequence[str]]) -> list[str]:
    """The patterns of several .gitignore files as one list that means the same at the root."""
    combined = []
    for path in sorted(patterns, key=lambda path: (path.count("/"), path)):  # the deeper file wins
        folder = escaped(posixpath.dirname(path))
        for pattern in patterns[path]:
            negation, glob = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
            if not folder:
                combined.append(pattern)
            elif glob.strip("/"):
                below = glob.removeprefix("/") if "/" in glob.removesuffix("/") else f"**/{glob}"
                combined.append(f"{negation}/{folder}/{below}")
    return combined


def tracked_ignore_files(repository: Repository) -> list[str]:
    return _paths(repository.run("ls-files", "-z", "--", f":(glob)**/{IGNORE_FILE}", env=_PATTERNS_ALLOWED))


def ignored(repository: Repository, paths: Collection[str], *, tracked_too: bool = False) -> set[str]:
    """Those of `paths` that git ignores. They need not exist."""
    if not paths:
        return set()
    options = ["--no-index"] if tracked_too else []
    process = repository.start("check-ignore", "-z", "--stdin", *options, feed=True, env=_PATTERNS_ALLOWED)
    return _check(process, paths)


def ignored_by(patterns: Sequence[str], paths: Collection[str], folders: Collection[str] = ()) -> set[str]:
    """Those of `paths` that `patterns` alone would ignore. `folders` says which of them are folders."""
    if not paths:
        return set()
    import tempfile

    # In an empty repository, since git cannot be told to leave out a repository's own rules.
    with tempfile.TemporaryDirectory() as empty:
        create_empty_repository(empty)
        rules = os.path.join(empty, ".git", "rules")
        with open(rules, "wb") as file:
            file.write(encode_path("\n".join(patterns)))
        for folder in folders:
            os.makedirs(os.path.join(os.fsencode(empty), encode_path(folder)), exist_ok=True)
        command = ("-c", f"core.excludesFile={rules}", "check-ignore", "-z", "--stdin")
        return _check(Process(empty, *command, feed=True, env=_PATTERNS_ALLOWED), paths)


def _check(process: Process, paths: Collection[str]) -> set[str]:
    asked = b"".join(b"./%b\0" % encode_path(path) for path in paths)  # "./", or a colon could start pathspec magic
    # Git gives up at a path behind a link. The rest then count as not ignored.
    return {path.removeprefix("./") for path in _paths(process.output(asked, ok=(0, 1, 128)))}


def _paths(listed: bytes) -> list[str]:
    return [decode_path(raw) for raw in listed.split(b"\0") if raw]
