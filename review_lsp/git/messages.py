"""Commit messages."""

from review_lsp.git.repository import Repository


def read_messages(repository: Repository, old: str, new: str) -> list[tuple[str, str]]:
    """The commits that `new` has and `old` lacks, oldest first, each with its message. Merges are left out."""
    options = ("--no-merges", "--topo-order", "--reverse", "--no-commit-header", "--encoding=UTF-8")
    listed = repository.run("rev-list", *options, "--format=%x00%H%n%B", new, f"^{old}", "--")
    entries = (entry.partition("\n") for entry in listed.decode(errors="replace").split("\0")[1:])
    return [(commit, message.strip()) for commit, _line_end, message in entries]
