import json
import shutil

import pytest

from tests.agents.fake_agent import FakeAgent
from tests.agents.real_agents import TOOLS
from tests.repo import MACHINE_PATH, missing


class Reviewed:
    """A repository with one changed file, and a scripted agent to review it."""

    def __init__(self, repo, fake):
        self.repo, self.fake = repo, fake
        self.configure()
        repo.commit({"cart.py": "def total(cart):\n    check(cart)\n    return sum(cart)\n"})
        repo.write("cart.py", "def total(cart):\n    return sum(cart) / 0\n")
        self.answers(self.report())

    def configure(self, check=""):
        self.repo.configure(f"{self.fake.config_toml()}[check]\n{check}\n")

    def answers(self, *replies):
        self.fake.script(*([{"say": r if isinstance(r, str) else json.dumps(r)}] for r in replies))

    def check(self, *args, code=0):
        return json.loads(self.repo.run("check", "--format", "json", *args, code=code))

    def criterion(self, name, front='globs: ["**/*.py"]', home=".review-lsp"):
        """Written and accepted."""
        self.accept(f"{home}/criteria/{name}.md", f"---\ndescription: About {name}\n{front}\n---\nBody of {name}.\n")

    def accept(self, path, text):
        self.repo.write(path, text)
        self.repo.run("accept", path)

    @staticmethod
    def finding(**fields):
        return {"path": "cart.py", "quote": "return sum(cart) / 0", "severity": "high", "title": "By zero"} | fields

    @staticmethod
    def report(*findings):
        return {"findings": findings}


@pytest.fixture
def ai(repo, tmp_path):
    program = shutil.which("bwrap", path=f"{TOOLS}:{MACHINE_PATH}") or missing("bubblewrap")
    (repo.bin / "bwrap").symlink_to(program)
    return Reviewed(repo, FakeAgent(tmp_path / "fake"))
