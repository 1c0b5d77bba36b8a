"""`setup`: make an agent or an editor know of review-lsp."""

import sys

import click

from review_lsp.agents.discovery import KNOWN
from review_lsp.cli.terminal import say
from review_lsp.core.language import _, listed

# Not by name, since an agent's PATH may lack it. -P keeps the folder under review off the import path.
PROGRAM = (sys.executable, "-P", "-m", "review_lsp")


@click.command()
@click.argument("target", type=click.Choice([*KNOWN, "nvim", "vscode", "git"], case_sensitive=False))
@click.option("--remove", is_flag=True, help="Take out again all that it added.")
def setup(target: str, remove: bool) -> None:
    """Give an agent the hooks and the MCP server, install an editor's plugin, or add git's pre-push hook here."""
    if target == "git":
        from review_lsp.cli.git_hook import set_up_git

        set_up_git(remove=remove)
    elif target == "nvim":
        _set_up_neovim(remove=remove)
    elif target == "vscode":
        _set_up_vscode(remove=remove)
    else:
        _set_up_agent(target, remove=remove)


def _set_up_neovim(*, remove: bool) -> None:
    from review_lsp.cli import neovim

    if not remove:
        say(_("Installed the Neovim plugin in {path}.").format(path=neovim.install_plugin()))
        return
    message = _("Removed review-lsp from {path}.") if neovim.remove_plugin() else _("review-lsp is not in {path}.")
    say(message.format(path=neovim.plugin_destination().parent))


def _set_up_vscode(*, remove: bool) -> None:
    from review_lsp.cli import vscode

    if remove:
        say(_("Removed the extension with {program}.").format(program=vscode.remove_extension()))
    else:
        program = vscode.install_extension()
        say(_("Installed the extension with {program}. Reload any open window.").format(program=program))


def _set_up_agent(agent: str, *, remove: bool) -> None:
    from review_lsp.agents import registration

    changed = registration.unregister(agent) if remove else registration.register(agent, PROGRAM)
    if remove:
        message = _("Removed review-lsp from {path}.") if changed else _("review-lsp is not in {path}.")
    elif changed and not registration.HAS_HOOKS:
        message = _("Registered review-lsp in {path}. Restart {agent}, then ask it to take the review batch.")
    elif changed:
        message = _("Registered review-lsp in {path}. Restart {agent}; Submit then sends your review to it.")
    else:
        message = _("review-lsp is already registered in {path}.")
    say(message.format(path=listed(map(str, changed or [registration.settings_file(agent)])), agent=agent))
    if changed and not remove and agent == "codex" and registration.HAS_HOOKS:
        say(_("Codex runs the hooks only once you trust them, which it asks at its next start."))
