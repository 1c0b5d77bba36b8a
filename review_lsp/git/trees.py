"""Which paths trees and the index hold, and where they differ. Plumbing only: no setting changes its output."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from review_lsp.core.paths import decode_path, included
from review_lsp.git import ignores
from review_lsp.git.repository import Repository

INDEX = ":index"  # stands in for a tree's id
WORKTREE = ":worktree"

_RAW = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
MOST_ARGUMENTS = 200  # past this many paths, listing all and filtering is faster, and fits any command line


class TreeEntry(NamedTuple):
    mode: int
    oid: str


class Difference(NamedTuple):
    old: TreeEntry | None
    new: TreeEntry | None


class TreeStatus(NamedTuple):
    """The paths that may differ between two sides."""

    differing: dict[str, Difference]  # on the working tree's side, `new` has no id
    untracked: list[str]
    conflicted: set[str]
    unchecked: dict[str, bool]  # files that git was told not to look at; True if they may be left out (sparse)
    ignored_rule_files: set[str]  # .gitignore files that git obeys, although it ignores them


def survey(repository: Repository, old: str, new: str, paths: Sequence[str] = ()) -> TreeStatus:
    spec = _pathspec(paths)
    if new not in (INDEX, WORKTREE):
        return TreeStatus(_differences(repository.run("diff-tree", "-r", *_RAW, old, new, *spec)), [], set(), {}, set())
    staged = ("--cached", "--ita-invisible-in-index") if new == INDEX else ()
    others: tuple[str, ...] = ()
    if not staged and repository.lists_untracked:
        others = ("--others", "--exclude-standard", f"--exclude=!{ignores.IGNORE_FILE}", *_not_metadata(repository))
    differing = repository.start("diff-index", *staged, *_RAW, old, *spec)
    listed = repository.run("ls-files", "-z", "-v", "--cached", *others, *spec)
    found = TreeStatus(_differences(differing.output()), [], set(), {}, set())
    for tag, raw in re.findall(rb"\0([^H\0]) ([^\0]*)", b"\0" + listed):
        path = decode_path(raw.removesuffix(b"/"))  # a nested repository ends in a slash
        if tag == b"?":
            found.untracked.append(path)
        elif tag in b"Mm":
            found.conflicted.add(path)
        elif not staged:
            found.unchecked[path] = tag in b"Ss"
    ignored_rule_files = ignores.ignored(repository, [path for path in found.untracked if ignores.is_ignore_file(path)])
    untracked = [path for path in found.untracked if path not in ignored_rule_files]
    return found._replace(untracked=untracked, ignored_rule_files=ignored_rule_files)


def untracked_with(repository: Repository, patterns: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The untracked files, if `patterns` were the only ignore rules."""
    if not repository.lists_untracked:
        return []
    excludes = (*(f"--exclude={pattern}" for pattern in patterns), *_not_metadata(repository))
    listed = repository.run("ls-files", "-z", "--others", *excludes, *_pathspec(paths))
    return [decode_path(raw.removesuffix(b"/")) for raw in listed.split(b"\0") if raw]


def ignored(repository: Repository) -> list[str]:
    """The files that git ignores; a folder stands for all that is in it."""
    if not repository.lists_untracked:  # then anything may have been there, without git knowing of it
        return [repository.path_of(name) for name in os.listdir(repository.root)]
    # Not `ls-files --directory`, which also names a folder that merely holds nothing else yet.
    asked = ("--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal")
    listed = repository.run("status", *asked, "--ignore-submodules=all").split(b"\0")
    return [decode_path(raw[3:].removesuffix(b"/")) for raw in listed if raw.startswith(b"!! ")]


def staged_changes(repository: Repository, head: str, paths: Sequence[str] = ()) -> dict[str, Difference]:
    return _differences(
        repository.run("diff-index", "--cached", "--ita-invisible-in-index", *_RAW, head, *_pathspec(paths))
    )


def intents(repository: Repository, head: str, paths: Sequence[str]) -> set[str]:
    """The new files that the index only announces."""
    asked = ("diff-index", "--cached", "--ita-visible-in-index", "--diff-filter=A", *_RAW, head, *_pathspec(paths))
    announced = set(_differences(repository.run(*asked)))
    return announced and announced - staged_changes(repository, head, paths).keys()


def entries(repository: Repository, tree: str, paths: Collection[str]) -> dict[str, TreeEntry]:
    """What a tree, or the index, holds at exactly these paths."""
    if not paths:
        return {}
    if tree == INDEX:
        listed = repository.run("ls-files", "-z", "--stage", *_pathspec(paths))
        rows = re.findall(rb"(\d+) (\w+) [02]\t([^\0]*)\0|[^\0]*\0", listed)  # in a conflict, our side
    else:
        rows = re.findall(
            rb"(\d+) \w+ (\w+)\t([^\0]*)\0", repository.run("ls-tree", "-r", "-z", tree, *_pathspec(paths))
        )
    wanted = set(paths)
    return {
        path: TreeEntry(int(mode, 8), oid.decode()) for mode, oid, raw in rows if (path := decode_path(raw)) in wanted
    }


def every_path(repository: Repository, tree: str, paths: Sequence[str] = ()) -> list[str]:
    command = ("ls-files", "-z") if tree == INDEX else ("ls-tree", "-r", "-z", "--name-only", tree)
    listed = repository.run(*command, *_pathspec(paths))
    return [decode_path(raw) for raw in listed.split(b"\0") if raw]


def commit_changes(repository: Repository, commits: Sequence[str]) -> dict[str, dict[str, Difference]]:
    """What each commit changed. For a merge: the files that differ from every parent, against the first."""
    listed = repository.run(
        "diff-tree", "--stdin", "-r", "-c", "--root", *_RAW, stdin="\n".join([*commits, ""]).encode()
    )
    changes: dict[str, dict[str, Difference]] = {commit: {} for commit in commits}
    fields, commit = iter(listed.split(b"\0")[:-1]), ""
    for field in fields:
        if field.startswith(b":"):
            changes[commit][decode_path(next(fields))] = _difference(field)
        else:
            commit = field.decode()
    return changes


def _not_metadata(repository: Repository) -> list[str]:
    """Git leaves out only a folder named `.git`."""
    folders = [".jj"] if os.path.isdir(os.path.join(repository.root, ".jj", "working_copy")) else []
    if repository.is_named and repository.git_dir.startswith(os.path.join(repository.root, "")):
        folders.append(repository.path_of(os.path.relpath(repository.git_dir, repository.root)))
    return [f"--exclude=/{ignores.escaped(folder)}/" for folder in folders]


def _pathspec(paths: Collection[str]) -> tuple[str, ...]:
    """It may match more than a filter that excludes."""
    return ("--",) if "" in paths or len(paths) > MOST_ARGUMENTS else ("--", *included(paths))


def _differences(listed: bytes) -> dict[str, Difference]:
    fields = listed.split(b"\0")
    return {decode_path(path): _difference(head) for head, path in zip(fields[::2], fields[1::2], strict=False)}


def _difference(head: bytes) -> Difference:
    words = head.lstrip(b":").decode().split()
    sides = len(words) // 2
    old, new = int(words[0], 8), int(words[sides - 1], 8)
    return Difference(TreeEntry(old, words[sides]) if old else None, TreeEntry(new, words[-2]) if new else None)
