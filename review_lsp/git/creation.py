"""Making a repository."""

from review_lsp.git.repository import Process, Repository


def create_empty_repository(folder: str) -> None:
    """Without the user's template, which could bring hooks and ignore rules."""
    Process(folder, "init", "-q", "--template=", "--initial-branch=main", allow_unsafe_options=True).output()


def create_repository(folder: str, message: str) -> Repository:
    """With all of the folder's files in one commit. It needs no identity, key, hook or template of the user's."""
    create_empty_repository(folder)
    repository = Repository.find(folder)
    identity = {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "review-lsp"), ("EMAIL", "review-lsp@example.invalid"))
    }
    repository.run("add", "--all", "--force")
    commit = repository.run("commit-tree", "--no-gpg-sign", "-m", message, repository.text("write-tree"), env=identity)
    repository.run("update-ref", "HEAD", commit.decode().strip(), env=identity)
    return repository
