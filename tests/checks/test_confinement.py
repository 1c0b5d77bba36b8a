import os

import pytest

from review_lsp.agents import confinement, disposable
from review_lsp.agents.discovery import Agent
from review_lsp.core.errors import ReviewError
from review_lsp.core.settings.agent_config import AgentConfig
from tests.agents.fake_agent import FakeAgent

CLEAN = {"say": '{"findings": []}'}
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def test_a_reviewer_works_in_a_masked_copy_without_ignored_files_hooks_or_links(ai):
    repo = ai.repo
    files = {".gitignore": "local.txt\n", "keys.py": f"key = '{TOKEN}'\n", ".claude/rules/a.md": "Rule."}
    repo.commit(files | dict.fromkeys([".claude/settings.json", "web/.gemini/settings.json", "opencode.json"], "{}"))
    repo.run("approve", "--unseen")
    repo.write("local.txt", "private")
    repo.write("cart.py", f"other = '{TOKEN}'\n")
    (repo.root / "link").symlink_to(repo.root / "local.txt")
    ai.fake.script([{"run": ["grep", "-R", "", "."]}, CLEAN])
    ai.check()
    seen = ai.fake.ran[0]["stdout"]
    names = {line.partition(":")[0].removeprefix("./") for line in seen.splitlines()}
    assert names == {*files, "cart.py", "link"}
    assert "private" not in seen
    assert TOKEN not in seen + ai.fake.prompts[0]
    assert not os.path.exists(ai.fake.received("started")[0]["cwd"])


def test_the_copy_is_of_the_scope_not_of_the_disk(ai):
    ai.repo.commit()
    ai.repo.write("cart.py", "later\n")
    ai.fake.script([{"run": ["cat", "cart.py"]}, CLEAN])
    ai.check("--scope", "commit:HEAD")
    assert "/ 0" in ai.fake.ran[0]["stdout"]


def test_a_reviewer_can_write_neither_the_checkout_nor_git_nor_the_users_settings(ai):
    repo = ai.repo
    repo.git("worktree", "add", "-q", "../other")
    config = f"{repo.env['XDG_CONFIG_HOME']}/review-lsp/config.toml"
    targets = [repo.root / "cart.py", repo.root / ".git/hooks/pre-commit", repo.root / "../other/new", config]
    ai.fake.script([*({"run": ["touch", str(target)]} for target in targets), {"write": "cart.py", "text": ""}, CLEAN])
    ai.check()
    causes = [each["stderr"].strip().rpartition(": ")[2] for each in ai.fake.ran]
    assert causes == ["Read-only file system", "No such file or directory", *["Read-only file system"] * 2]
    assert "/ 0" in repo.read("cart.py")


def test_only_reading_the_copy_and_tools_that_the_user_allows_are_permitted(ai):
    ai.criterion("docs", 'globs: ["*.py"]\ntools: [WebFetch, Bash]')
    ai.accept(".review-lsp/config.toml", '[check]\nallowed_tools = ["Bash"]\n')
    ai.configure('allowed_tools = ["WebFetch"]')
    inside, outside = ({"locations": [{"path": path}]} for path in ("cart.py", str(ai.repo.root / "cart.py")))
    calls = [{"kind": "read", **inside}, {"kind": "fetch"}, {"kind": "read", **outside}, {"kind": "edit", **inside}]
    ai.fake.script([*({"ask": call} for call in [*calls, {"kind": "execute"}]), CLEAN])
    ai.check()
    assert [each["optionId"] for each in ai.fake.received("answered")] == ["allow_once"] * 2 + ["reject_once"] * 3


def test_without_bubblewrap_an_agent_with_no_known_settings_is_refused_whatever_its_name(repo, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml("claude"))
    repo.write("cart.py", "x = 1\n")
    assert "bubblewrap" in repo.refused("check")
    assert fake.pids == []


def test_gemini_is_not_confined_by_our_policy_once_the_system_has_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(confinement, "GEMINI_POLICIES", tmp_path)
    gemini = Agent("gemini", AgentConfig(("gemini", "--acp")))
    (tmp_path / "README").touch()
    assert confinement.can_confine(gemini)
    (tmp_path / "company.toml").touch()
    assert not confinement.can_confine(gemini)
    with pytest.raises(confinement.Unconfinable, match="obeys only the policies in"):
        confinement.confine(gemini, (), (), tmp_path)


def test_no_value_of_a_secret_file_reaches_a_reviewer_even_after_a_rename(ai):
    repo, settings = ai.repo, "".join(f"SETTING_{n}=plain-value-{n}\n" for n in range(9))
    repo.commit({".env": settings, "deploy/.pgpass": "db:5432:shop:app:plain-value\n"})
    repo.run("diff")
    repo.run("approve", "--unseen")
    repo.git("mv", ".env", "notes.txt")
    repo.write("notes.txt", settings + "EXTRA=plain-value-too\n")
    repo.write("prod.env", "MODE=plain-value\n")
    ai.fake.script([{"run": ["grep", "-R", "", "."]}, CLEAN])
    ai.check()
    prompts = "".join(ai.fake.prompts)
    assert "+EXTRA=********" in prompts and "+MODE=********" in prompts
    assert "plain-value" not in prompts + ai.fake.ran[0]["stdout"]


def test_inside_a_git_hook_a_reviewer_is_not_pointed_at_the_real_index(ai):
    ai.repo.run("check", env={"GIT_INDEX_FILE": str(ai.repo.root / ".git/index")})
    assert "GIT_INDEX_FILE" not in ai.fake.received("started")[0]["env"]


def test_a_tree_past_the_limit_is_refused_and_leaves_no_copy(monkeypatch, tmp_path):
    monkeypatch.setattr(disposable, "LARGEST_COPY", 10)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(ReviewError, match="too much"), disposable.disposable_copy([("a", b"123456"), ("b", b"123456")]):
        pass
    assert not list(tmp_path.glob("review-lsp-*"))
