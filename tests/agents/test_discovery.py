import pytest

from review_lsp.agents.discovery import choose, installed
from review_lsp.core.errors import ReviewError
from review_lsp.core.settings.agent_config import AgentConfig


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    for name in ("gemini", "opencode"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_known_agents_need_no_configuration(tmp_path):
    assert [agent.name for agent in installed({})] == ["gemini", "opencode"]
    assert choose(None, {}).config.command == (str(tmp_path / "gemini"), "--acp")


def test_the_users_own_come_first_and_keep_their_family():
    agent = choose(None, {"fast": AgentConfig(("opencode", "acp"), model="a", effort="low")}, model="b")
    assert (agent.name, agent.family, agent.config.model, agent.config.effort) == ("fast", "opencode", "b", "low")


def test_a_program_in_the_repository_is_not_picked_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".::")
    with pytest.raises(ReviewError, match="submit --print"):
        choose(None, {})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("codex", "npm install"),
        ("nobody", "no agent called"),
        ("empty", "no command"),
        ("gone", "nowhere was not found"),
    ],
)
def test_a_missing_agent_names_the_next_step(name, words):
    with pytest.raises(ReviewError, match=words):
        choose(name, {"empty": AgentConfig(), "gone": AgentConfig(("nowhere",))})
