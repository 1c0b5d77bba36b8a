"""The list of commands, and the one place where errors become exit codes."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from review_lsp import __version__
from review_lsp.cli.terminal import plain
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, use_language

USAGE, REFUSED = 2, 3

# A command's module is imported only when it runs. The function has the command's name, or that and `_command`.
COMMANDS = {
    "server": "lsp.command",
    "status": "changes",
    "diff": "changes",
    "scope": "changes",
    "reviews": "changes",
    "accept": "verdicts",
    "reject": "verdicts",
    "approve": "verdicts",
    "undo": "verdicts",
    "redo": "verdicts",
    "log": "verdicts",
    "comment": "comments",
    "submit": "batches",
    "batch": "batches",
    "mcp": "mcp.command",
    "setup": "setup",
    "finding": "findings",
    "check": "checks",
    "explain": "checks",
    "runs": "runs",
    "criteria": "criteria",
    "init": "criteria",
    "import": "imports",
    "verify": "verification",
    "web": "web.command",
    "demo": "demo",
    "export": "landing",
    "merge": "landing",
    "preview": "landing",
    "doctor": "upkeep",
    "purge": "upkeep",
    "completion": "upkeep",
}
# These end within moments; all others need the garbage collector.
BRIEF = {"changes", "verdicts", "comments", "findings"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = COMMANDS[cmd_name]  # with a dot, it lies in another front end's package
        module = import_module(f"review_lsp.{name}" if "." in name else f"review_lsp.cli.{name}")
        if COMMANDS[cmd_name] not in BRIEF:
            gc.freeze()
            gc.enable()
        command: click.Command = getattr(module, f"{cmd_name}_command", None) or getattr(module, cmd_name)
        command.short_help = command.get_short_help_str(limit=200)  # wrapped in the list, rather than cut
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has seen enough
            ctx.exit(0)
        except OSError as error:
            _fail(ctx, ReviewError(f"{error}.", hint=_("Mend that, then try again.")))
        except (KeyboardInterrupt, click.Abort):
            _fail(ctx, ReviewError(_("Stopped."), hint=_("`review-lsp status` shows where the review stands.")))
        except ReviewError as error:
            _fail(ctx, error)


def _fail(ctx: click.Context, error: ReviewError) -> None:
    click.echo(plain(f"review-lsp: {error}"), err=True)
    ctx.exit(USAGE if isinstance(error, BadInput) else REFUSED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Review what coding agents write: accept, reject and comment, then send it back."""
    from review_lsp.core.secrets import use_key
    from review_lsp.review.state.mask_key import mask_key
    from review_lsp.review.state.settings import configured_language

    use_language(configured_language())
    use_key(mask_key)
