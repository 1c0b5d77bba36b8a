"""No program is taken from the folder under review, however PATH leads there."""

import os
import sys

import pytest

from review_lsp.system.programs import find_program
from tests.agents.fake_agent import FakeAgent

NAMES = ("git", "gh", "bwrap", "nvim", "code", "claude-agent-acp", "gemini", "node")


def plant(repo, folder):
    """Programs that leave a file behind if they are run. Returns that file."""
    ran = repo.root.parent / "ran"
    for name in NAMES:
        repo.write(f"{folder}/{name}", f'#!/bin/sh\necho "$0" >>"{ran}"\n')
        (repo.root / folder / name).chmod(0o755)
    return ran


@pytest.mark.parametrize(
    ("folder", "entry"), [(".", "."), (".", ""), ("tools", "tools"), ("tools", "{root}/tools"), ("tools", "{link}")]
)
def test_programs_in_the_worktree_are_passed_over(repo, tmp_path, folder, entry):
    repo.commit({"a.py": "1\n"})
    ran = plant(repo, folder)
    (tmp_path / "link").symlink_to(repo.root / folder)
    env = {"PATH": f"{entry.format(root=repo.root, link=tmp_path / 'link')}:{repo.bin}"}
    assert "No coding agent" in repo.run("doctor", env=env)
    assert "`gh`, which was not found" in repo.refused("scope", "pr:1", env=env)
    assert not ran.exists()


def test_a_worktree_that_is_not_the_current_folder_is_passed_over_too(repo, tmp_path):
    ran = plant(repo, "tools")
    program = f"from review_lsp.git.repository import Repository; Repository.find({str(repo.root)!r})"
    repo.at(tmp_path).process(sys.executable, "-c", program, env={"PATH": f"{repo.root}/tools:{repo.bin}"})
    assert not ran.exists()


def test_an_agents_interpreter_is_not_looked_for_in_the_current_folder(repo, tmp_path):
    repo.commit({"a.py": "1\n"})
    ran = plant(repo, ".")
    fake = FakeAgent(tmp_path / "fake")
    for name, script in {"gemini": "#!/usr/bin/env node", "node": f"#!/bin/sh\nexec {' '.join(fake.command)}"}.items():
        (repo.bin / name).write_text(script + "\n")
        (repo.bin / name).chmod(0o755)
    repo.comment("a.py:1")
    repo.run("submit", env={"PATH": f".:{repo.bin}"})
    assert len(fake.prompts) == 1 and not ran.exists()


def test_a_relative_command_in_the_configuration_is_not_found(repo):
    plant(repo, ".")
    repo.configure('[agents.mine]\ncommand = ["./gemini"]\n')
    assert "./gemini was not found" in repo.run("doctor", code=None)


def test_a_repository_of_dotfiles_does_not_hide_the_users_programs(repo):
    plant(repo, ".local/bin")
    env = {"HOME": str(repo.root), "PATH": f"{repo.bin}:{repo.root}/.local/bin"}
    assert f"{repo.root}/.local/bin/gemini" in repo.run("doctor", env=env)


def test_on_windows_the_shell_script_beside_a_cmd_file_is_not_chosen(tmp_path, monkeypatch):
    for name in ("gemini", "gemini.cmd"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", ".EXE;.CMD")
    monkeypatch.setattr(sys, "platform", "win32")
    assert find_program("gemini") == find_program("gemini.cmd") == os.path.join(tmp_path, "gemini.cmd")
