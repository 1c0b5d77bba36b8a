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

# The commands that the terminal presents in its own way, by module. The function has the command's name, or that and
# `_command`. All others come from their declarations. A module is imported only when its command runs.
MODULES = {
    "cli.changes": ("status", "diff", "groups", "scope", "reviews"),
    "cli.log": ("log",),
    "cli.comments": ("comment",),
    "cli.findings": ("finding",),
    "cli.batches": ("submit", "batch", "run-turn"),
    "cli.checks": ("check", "explain", "tour"),
    "cli.runs": ("runs",),
    "cli.criteria": ("criteria", "init"),
    "cli.imports": ("import",),
    "cli.verification": ("verify",),
    "cli.setup": ("setup",),
    "cli.git_hook": ("pre-push",),
    "cli.demo": ("demo",),
    "cli.upkeep": ("doctor", "purge", "completion"),
    "lsp.command": ("server",),
    "mcp.command": ("mcp",),
    "web.command": ("web",),
}
# These end within moments, as the declared ones do. All others need the garbage collector.
BRIEF = ("cli.changes", "cli.log", "cli.comments", "cli.findings")
SECTIONS = {
    "Every day": ("status", "diff", "accept", "reject", "comment", "submit", "approve", "undo", "redo", "web"),
    "Findings": ("finding", "check", "explain", "tour", "verify", "import", "runs", "criteria", "init"),
    "The review": (
        "scope",
        "step",
        "groups",
        "batch",
        "log",
        "reviews",
        "ignores",
        "export",
        "preview",
        "stage",
        "commit",
        "sync",
        "merge",
    ),
    "With others": ("open", "fetch", "publish"),
    "Set-up": ("setup", "demo", "doctor", "completion", "purge", "server", "mcp"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _sections().values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        home = next((module for module, names in MODULES.items() if cmd_name in names), None)
        if home is None:
            from review_lsp.cli.declared import find_declared

            return find_declared(cmd_name)
        module = import_module(f"review_lsp.{home}")
        if home not in BRIEF:
            gc.freeze()
            gc.set_threshold(20_000)  # at the default of 700, each keystroke collects several times and frees little
            gc.enable()
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(module, f"{name}_command", None) or getattr(module, name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _sections().items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            if commands:
                with formatter.section(title):
                    formatter.write_dl(
                        [(name.ljust(10), each.get_short_help_str(200)) for name, each in commands.items()]
                    )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the reader has seen enough
            ctx.exit(0)
        except OSError as error:
            _fail(ctx, ReviewError(f"{error}.", hint=_("Fix the cause and run the command again.")))
        except (KeyboardInterrupt, click.Abort):
            _fail(ctx, ReviewError(_("Stopped."), hint=_("`review-lsp status` shows where the review stands.")))
        except ReviewError as error:
            _fail(ctx, error)


def _sections() -> dict[str, tuple[str, ...]]:
    from review_lsp.cli.declared import declared_names

    placed = {name for names in SECTIONS.values() for name in names}
    return SECTIONS | {"More": tuple(name for name in declared_names() if name not in placed)}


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
