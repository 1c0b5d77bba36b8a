import subprocess

import pytest

from tests.agents.fake_agent import FakeAgent
from tests.repo import COMMAND, numbered


@pytest.fixture
def work(repo):
    """A repository in which an agent has changed lines 5 and 25 of a.py."""
    repo.commit({"a.py": numbered(30), "b.py": numbered(5)})
    repo.write("a.py", numbered(30, l5="five", l25="twenty-five"))
    return repo


@pytest.fixture
def fake(repo, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    return fake


@pytest.fixture
def background(repo):
    """Starts `review-lsp`, and ends it with the test."""
    started = []

    def start(*args):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*COMMAND, *args], cwd=repo.root, env=repo.env, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
