"""Getting started: `setup nvim` and `demo`."""

import re
import shlex
from pathlib import Path

import pytest

from tests.editors.terminal import terminal, tool
from tests.repo import COMMAND, numbered

INSTALLED = ".local/share/nvim/site/pack/review-lsp/start/review-lsp"


def test_after_setup_neovim_needs_no_configuration_and_no_server_on_path(repo):
    repo.commit({"a.txt": numbered(3)})
    repo.write("a.txt", numbered(3, l2="two"))
    repo.write("review_lsp.py", "raise SystemExit('the folder under review was imported')")
    installer = repo.at(repo.env["HOME"])
    installer.run("setup", "nvim")
    stale = Path(repo.env["HOME"], INSTALLED, "plugin/stale.lua")
    stale.touch()
    installer.run("setup", "nvim")
    assert not stale.exists()
    (repo.bin / "review-lsp").unlink()
    with terminal(repo, tool("nvim"), "a.txt") as editor:
        editor.sees("▌ two", "line 2")
        editor.command("help :Review")
        editor.sees("completes verbs")


def test_setup_leaves_a_plugin_that_it_did_not_install(repo):
    own = Path(repo.env["HOME"], INSTALLED, "mine.lua")
    repo.write(own, "-- my fork")
    assert "was not installed by this command" in repo.refused("setup", "nvim")
    assert own.exists()


def test_without_a_terminal_the_demo_prints_a_review_and_steps_that_work(repo, tmp_path):
    repo.git("config", "--global", "commit.gpgsign", "true")
    printed = repo.run("demo", env={"TMPDIR": str(tmp_path)})
    assert "10 unreviewed hunks in 5 files" in printed and "test-skipped" in printed
    (_cd, folder), *steps = (
        shlex.split(line, comments=True) for line in printed.split("Try this next:\n")[1].splitlines()
    )
    outputs = [repo.at(folder).process(*step).stdout for step in steps]
    assert "Catch KeyError only." in outputs[-1] and "except Exception" in outputs[-1]


def test_the_demo_refuses_a_folder_that_holds_anything(repo):
    assert "is not empty" in repo.refused("demo", ".")


def test_the_demo_opens_in_neovim(repo, tmp_path):
    (repo.bin / "nvim").symlink_to(tool("nvim"))
    with terminal(repo, *COMMAND, "demo", tmp_path / "demo", width=80) as editor:
        editor.sees("10 unreviewed", "quantity must be positive", "Error swallowed")
        editor.type("]r")
        editor.sees("Hunk ")
        editor.type(" ra")
        editor.sees("9 unreviewed")


def test_the_demo_prints_if_neovim_is_too_old(repo, tmp_path):
    repo.write(repo.bin / "nvim", "#!/bin/sh\necho NVIM v0.10.4\n")
    (repo.bin / "nvim").chmod(0o755)
    with terminal(repo, "sh", "-c", shlex.join([*COMMAND, "demo", str(tmp_path / "demo")]) + "; cat") as shell:
        shell.sees("Try this next")


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_the_documented_lines_attach_the_server_with_no_plugin(repo, tmp_path, release):
    page = (Path(__file__).parents[2] / "README.md").read_text()
    (tmp_path / "init.lua").write_text(re.search(r"(?s)```lua\n(.*?)```", page)[1])
    repo.commit({"a.txt": numbered(20)})
    repo.write("a.txt", numbered(20, l3="three", l12="twelve"))
    with terminal(repo, tool("nvim", release), "--clean", "-u", tmp_path / "init.lua", "a.txt") as editor:
        editor.until(lambda: editor.screen.count("+1 -1") == 2)
        editor.type("GA!\x1b")
        editor.until(lambda: editor.screen.count("+1 -1") == 3)
        repo.run("accept", repo.hunks()[0]["id"])
        editor.until(lambda: editor.screen.count("+1 -1") == 2)
