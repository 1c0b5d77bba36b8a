"""Clones of one remote, whose commands run in this process."""

import json
import os

from tests.repo import Repo


class Clone:
    def __init__(self, repo, person):
        self.repo = repo
        self._person = person

    def __call__(self, *args, **options):
        os.chdir(self.repo.root)  # the `person` fixture goes back afterwards
        return self._person(*args, **options)

    def json(self, *args):
        return json.loads(self(*args, "--json"))

    def comment(self, place, text):
        return self("comment", "add", place, text).strip()

    def comments(self):
        return {comment["text"]: comment for comment in self.json("comment", "list", "--all")["comments"]}

    def hunks(self):
        return [hunk for file in self.json("diff")["files"] for hunk in file["hunks"]]


class Team:
    """A bare remote with the branches of `repo`. Clones start on the one that `repo` is on."""

    def __init__(self, repo, person, name="remote"):
        self._person = person
        self.remote = Repo(repo.root.parent / f"{name}.git", repo.env)
        repo.git("clone", "-q", "--bare", "--no-local", ".", str(self.remote.root))
        self.remote.git("symbolic-ref", "HEAD", "refs/heads/main")
        self._branch = repo.git("branch", "--show-current").strip()

    def clone(self, name, email=None, options=()):
        repo = Repo(self.remote.root.with_suffix("") / name, self.remote.env)
        identity = ("-c", f"user.name={name}", "-c", f"user.email={email or name.lower() + '@example.invalid'}")
        self.remote.git("clone", "-q", "--no-local", "-b", self._branch, *identity, *options, ".", str(repo.root))
        return Clone(repo, self._person)

    def logs(self):
        return self.remote.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/review-lsp").splitlines()


def accept_elsewhere(repo, path, email):
    """Give `repo` a remote, to which another clone has synced its acceptance of the same change to `path`."""
    team = Team(repo, None)
    repo.git("remote", "add", "origin", str(team.remote.root))
    other = team.clone("Ada", email).repo
    other.write(path, repo.read(path))
    other.run("accept", path)
    other.run("sync")
