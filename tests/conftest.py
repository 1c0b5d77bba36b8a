import os

import pytest
from hypothesis import settings

from tests.repo import Repo, scratch_environment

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
