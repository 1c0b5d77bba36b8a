"""Searching the files that git tracks."""

from collections import defaultdict
from collections.abc import Collection

from review_lsp.core.paths import decode_path
from review_lsp.git.repository import Repository
from review_lsp.git.trees import INDEX, WORKTREE

_PLAIN = ("--no-color", "--no-line-number", "--no-column", "--no-textconv", "--no-recurse-submodules", "--full-name")


def files_with(repository: Repository, side: str, texts: Collection[str]) -> list[str]:
    """The text files that hold one of the single-line `texts`, in the working tree, the index or a commit."""
    where = {WORKTREE: [], INDEX: ["--cached"]}.get(side, [side])
    options = ("-l", "-z", "-I", "--fixed-strings", "--no-color", "--no-recurse-submodules")
    listed = repository.run("grep", *options, "-f", "-", *where, "--", stdin="\n".join(texts).encode(), ok=(0, 1))
    return [decode_path(raw).removeprefix(f"{side}:") for raw in listed.split(b"\0") if raw]


def find_words(repository: Repository, tree: str, words: Collection[str]) -> dict[str, list[str]]:
    """For each of these whole words that occurs, the text files that hold it."""
    where, prefix = ("--cached", b"") if tree == INDEX else (tree, tree.encode() + b":")
    pattern = "|".join(word.replace("$", r"\$") for word in words)
    # A partial clone would fetch each missing file. git skips them instead, and then exits with 128.
    listed = repository.run(
        *("grep", *_PLAIN, "-I", "-z", "-o", "-w", "-E", "-f", "-", where, "--"),
        stdin=pattern.encode(),
        ok=(0, 1, 128),
        env={"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"},
    )
    found = defaultdict(list)
    for line in sorted(set(listed.split(b"\n"))):
        path, _separator, word = line.partition(b"\0")
        if word:
            found[word.decode(errors="replace")].append(decode_path(path.removeprefix(prefix)))
    return dict(found)
