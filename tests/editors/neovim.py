"""Fixtures that start a real Neovim with the plugin."""

import json
import re
from contextlib import ExitStack

import pytest

from review_lsp.cli.neovim import plugin_source
from tests.agents.fake_agent import FakeAgent
from tests.editors.terminal import terminal, tool
from tests.repo import numbered

INIT = """
vim.opt.runtimepath:prepend({plugin})
vim.g.mapleader = " "
vim.o.number, vim.o.swapfile = true, false
vim.o.statusline = "[%t:%l]%m %{{v:lua.require'review-lsp'.statusline()}}"
require("review-lsp").setup({{ keys = true }})
"""


@pytest.fixture
def nvim(repo, tmp_path):
    """Starts Neovim on some files. At the end, no Lua error may have been shown."""
    started = []
    with ExitStack() as stack:

        def start(*files, lua="", release="newest", at=repo):
            (tmp_path / "init.lua").write_text(INIT.format(plugin=json.dumps(str(plugin_source()))) + lua)
            command = [tool("nvim", release), "--clean", "-u", tmp_path / "init.lua", *files]
            started.append(stack.enter_context(terminal(at, *command)))
            started[-1].until(lambda: re.search(r":\d\]", started[-1].screen))
            return started[-1]

        yield start
        for editor in started:
            log = tmp_path / "messages"
            editor.press("Escape")
            editor.command(f"call writefile(split(execute('messages') .. '\\nend', '\\n'), '{log}')")
            editor.until(lambda log=log: log.exists() and log.read_text())
            assert "traceback" not in log.read_text()


@pytest.fixture
def change(repo):
    """Two hunks in a.txt, and one in b.txt."""
    repo.commit({"a.txt": numbered(20), "b.txt": numbered(9)})
    repo.write("a.txt", numbered(20, l3="three", l12="twelve"))
    repo.write("b.txt", numbered(9, l5="five"))


@pytest.fixture
def agent(repo, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    return fake


def follows(screen, *texts):
    """Whether `texts` stand on consecutive rows."""
    return re.search(".*\n.*".join(map(re.escape, texts)), screen)
