import os
import shutil

import pytest
from hypothesis import settings

from tests.repo import MACHINE_PATH, TOOLS, Repo, missing, numbered, scratch_environment

os.environ["LANGUAGE"] = "en"  # for the tests that run in this process, whatever the developer speaks
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def repo(tmp_path):
    """An empty repository on the branch main."""
    return Repo.create(tmp_path / "repo", scratch_environment(tmp_path / "env"))


@pytest.fixture
def in_process(repo, monkeypatch):
    """Gives this process the repository's environment, for tests that call use cases directly."""
    for name in os.environ.keys() - {"CI", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in repo.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def jj(repo):
    """Runs the real jj, in a repository with one commit."""
    program = shutil.which("jj", path=f"{TOOLS}/jj/bin:{MACHINE_PATH}") or missing("jj")
    (repo.bin / "jj").symlink_to(program)
    if (newer := TOOLS / "git/bin/git").exists():  # jj fetches with git 2.41 or newer
        (repo.bin / "git").unlink()
        (repo.bin / "git").symlink_to(newer)
    repo.env |= {"JJ_USER": "Test", "JJ_EMAIL": "test@example.invalid"}
    repo.commit({"a": numbered(30)})
    return lambda *args: repo.process("jj", *args).stdout.strip()
