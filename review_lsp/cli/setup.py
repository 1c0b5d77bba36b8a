"""`setup`: make an agent or an editor know of review-lsp."""

import sys

import click

from review_lsp.agents.discovery import KNOWN
from review_lsp.cli.terminal import say
from review_lsp.core.language import _

# Not by name, since an agent's PATH may lack it. -P keeps the folder under review off the import path.
MCP_SERVER = (sys.executable, "-P", "-m", "review_lsp", "mcp")


@click.command()
@click.argument("target", type=click.Choice([*KNOWN, "nvim"], case_sensitive=False))
def setup(target: str) -> None:
    """Register the MCP server with an agent, keeping its other settings; or install the Neovim plugin."""
    if target == "nvim":
        from review_lsp.cli.neovim import install_plugin

        say(_("Installed the Neovim plugin in {path}.").format(path=install_plugin()))
        return
    from review_lsp.agents.registration import register, settings_file

    if register(target, MCP_SERVER):
        message = _("Registered review-lsp in {path}. Restart {agent}, then ask it to take the review batch.")
    else:
        message = _("review-lsp is already registered in {path}.")
    say(message.format(path=settings_file(target), agent=target))
