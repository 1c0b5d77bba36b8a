"""`setup`: make an agent or an editor know of review-lsp."""

import sys

import click

from review_lsp.agents.discovery import KNOWN
from review_lsp.cli.terminal import say
from review_lsp.core.language import _

# Not by name, since an agent's PATH may lack it. -P keeps the folder under review off the import path.
MCP_SERVER = (sys.executable, "-P", "-m", "review_lsp", "mcp")


@click.command()
@click.argument("target", type=click.Choice([*KNOWN, "nvim", "git"], case_sensitive=False))
@click.option("--remove", is_flag=True, help="Take out again all that it added.")
def setup(target: str, remove: bool) -> None:
    """Register the MCP server with an agent, install the Neovim plugin, or add a pre-push hook to this repository."""
    if target == "git":
        from review_lsp.cli.git_hook import set_up_git

        set_up_git(remove=remove)
        return
    if remove:
        raise click.UsageError(_("--remove goes only with git."))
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
