"""A small review to try things on."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import click

from review_lsp.cli.changes import diff
from review_lsp.cli.neovim import SERVER, plugin_source
from review_lsp.cli.terminal import say
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git.creation import create_repository
from review_lsp.review.doctor import diagnose_neovim
from review_lsp.system.programs import find_program

# The person's own configuration stays out, so that the demo's keys do what it says.
_START = """lua local demo = vim.json.decode(vim.env.REVIEW_LSP_DEMO)
vim.opt.runtimepath:prepend(demo.plugin)
vim.g.mapleader = ' '
vim.o.number = true
require('review-lsp').setup({ cmd = demo.server, keys = true })
vim.o.showtabline, vim.o.laststatus, vim.o.tabline = 2, 3, demo.tips
vim.o.statusline = "%f %m%=%{v:lua.require'review-lsp'.statusline()} "
"""


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--print", "printed", is_flag=True, help="Print the review even if Neovim is installed.")
@click.pass_context
def demo(context: click.Context, folder: Path | None, printed: bool) -> None:
    """Make a sample repository with an agent-like change in FOLDER (by default a temporary one), and review it."""
    root = _make_sample(folder or Path(tempfile.mkdtemp(prefix="review-lsp-demo-")))
    os.chdir(root)
    say(_("An agent was asked to add coupons to a shop. Its change is in {folder}.").format(folder=root))
    neovim = find_program("nvim")
    if neovim and not printed and sys.stdin.isatty() and sys.stdout.isatty() and diagnose_neovim().state == "ok":
        tips = _("]r next · Space, then ra accept, rx reject, rc comment, rs submit, rr more")
        demo = json.dumps({"plugin": str(plugin_source()), "server": SERVER, "tips": " " + tips})
        arguments = [neovim, "--clean", "--cmd", _START.replace("\n", " "), "shop/cart.py"]
        context.exit(subprocess.call(arguments, env=os.environ | {"REVIEW_LSP_DEMO": demo}))
    context.invoke(diff)
    say("\n" + _("Try this next:"))
    click.echo(f"  cd {shlex.quote(str(root))}")
    for command, purpose in (
        ("accept shop/coupons.py", _("a file, or a hunk by the id after @@")),
        ("reject tests/test_cart.py", _("puts the old text back")),
        ("undo", _("takes that back")),
        ('comment add shop/cart.py:24 "Catch KeyError only."', ""),
        ("submit --print", _("without --print, it goes to your agent")),
    ):
        say(f"  review-lsp {command:27}  # {purpose}" if purpose else f"  review-lsp {command}")


def _make_sample(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise ReviewError(
            _("{folder} is not empty.").format(folder=folder), hint=_("Name a new folder, or none for a temporary one.")
        )
    sample = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    _write(folder, sample["before"])
    repository = create_repository(str(folder), "Work out what a cart costs")
    _write(folder, sample["after"])
    return Path(repository.root)


def _write(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(text.encode())
