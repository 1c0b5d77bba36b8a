"""Searching the files that git tracks."""

from review_lsp.core.paths import decode_path
from review_lsp.git.repository import Repository
from review_lsp.git.trees import INDEX, WORKTREE


def files_with(repository: Repository, side: str, text: str) -> list[str]:
    """The text files that hold `text`, in the working tree, the index or a commit."""
    where = {WORKTREE: [], INDEX: ["--cached"]}.get(side, [side])
    options = ("-l", "-z", "-I", "--fixed-strings", "--no-color", "--no-recurse-submodules")
    listed = repository.run("grep", *options, "-e", text, *where, "--", ok=(0, 1))
    return [decode_path(raw).removeprefix(f"{side}:") for raw in listed.split(b"\0") if raw]
