"""Other people's branches, on remotes."""

import re
from typing import NamedTuple

from review_lsp.git import history
from review_lsp.git.repository import Repository


class RemoteBranch(NamedTuple):
    remote: str
    name: str

    @property
    def ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.name}"


def is_valid_name(repository: Repository, name: str) -> bool:
    normal = repository.text("check-ref-format", "--normalize", f"refs/heads/{name}", ok=(0, 1))
    return normal == f"refs/heads/{name}" and name != "HEAD" and not name.startswith("-")


def newest(repository: Repository, count: int) -> list[str]:
    """Local and remote branches, by their last commit."""
    options = ("--sort=-committerdate", f"--count={count}", "--format=%(refname:lstrip=2)")
    names = repository.text("for-each-ref", *options, "refs/heads", "refs/remotes").splitlines()
    return [name for name in names if not name.endswith("/HEAD")]


def remotes(repository: Repository) -> list[str]:
    """The project's own come first."""
    return sorted(repository.text("remote").splitlines(), key=lambda name: name not in history.HOMES)


def upstream_of(repository: Repository, branch: str) -> RemoteBranch | None:
    remote, ref = (repository.text("config", f"branch.{branch}.{key}", ok=(0, 1)) for key in ("remote", "merge"))
    return RemoteBranch(remote, ref.removeprefix("refs/heads/")) if ref and remote not in ("", ".") else None


def track(repository: Repository, branch: str, upstream: RemoteBranch) -> None:
    repository.run("config", f"branch.{branch}.remote", upstream.remote)
    repository.run("config", f"branch.{branch}.merge", f"refs/heads/{upstream.name}")


def learn_trunk(repository: Repository, remote: str) -> None:
    """Fetch the remote's default branch, and record it as `git clone` does."""
    found = re.match(r"ref: refs/heads/(\S+)\tHEAD", repository.text("ls-remote", "--symref", "--", remote, "HEAD"))
    if found and fetch(repository, trunk := RemoteBranch(remote, found[1]), ""):
        repository.run("symbolic-ref", RemoteBranch(remote, "HEAD").ref, trunk.ref)


def fetch(repository: Repository, branch: RemoteBranch, trunk: str) -> str:
    """The branch's commit, or nothing if the remote has no such branch.

    The trunk comes too: its new commits would otherwise count as the branch's.
    """
    wanted = {f"refs/heads/{name}": RemoteBranch(branch.remote, name).ref for name in (branch.name, trunk) if name}
    there = set(repository.text("ls-remote", "--", branch.remote, *wanted).split())
    if f"refs/heads/{branch.name}" not in there:
        return ""
    refspecs = [f"+{source}:{target}" for source, target in wanted.items() if source in there]
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    repository.run("fetch", *options, "--", branch.remote, *refspecs)
    return history.require_commit(repository, branch.ref)
