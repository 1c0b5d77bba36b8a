import json

import pytest
from click.testing import CliRunner

from review_lsp.cli.main import cli


class Person:
    """Runs commands in this process: several times quicker than `repo.run`."""

    def __call__(self, *args, code=0, stdin=None):
        done = CliRunner().invoke(cli, args, input=stdin, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    def hunks(self, *args):
        return [hunk for file in json.loads(self("diff", "--json", *args))["files"] for hunk in file["hunks"]]

    def lines(self, *args):
        """What is unreviewed, such as ["-old", "+new"]."""
        signs = {"removed": "-", "added": "+"}
        return [sign + line for hunk in self.hunks(*args) for side, sign in signs.items() for line in hunk[side]]

    def comments(self, *args):
        return [comment["text"] for comment in json.loads(self("comment", "list", "--json", *args))["comments"]]


@pytest.fixture
def person(repo, in_process, monkeypatch):
    monkeypatch.chdir(repo.root)
    return Person()
