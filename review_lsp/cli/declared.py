"""The declared commands, as terminal commands."""

import inspect
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from review_lsp.cli.options import current_actor, current_review, json_option, scope_option
from review_lsp.cli.readers import READERS
from review_lsp.cli.terminal import plain, print_json, say
from review_lsp.commands import all_commands
from review_lsp.commands.binding import Binding
from review_lsp.commands.context import Context, Job
from review_lsp.commands.declaration import REQUIRED, Command, Option, Parameter
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Created, Result
from review_lsp.review.state.review import Review


class TerminalContext(Context):
    typed = True

    def __init__(self, scope: str | None = None) -> None:
        super().__init__(current_actor())
        self._scope = scope

    def load_review(self) -> Review:
        return current_review(self._scope)

    def confirm(self, question: str, yes: str) -> bool:
        # A "y" from a pipe was written before anyone saw the question.
        if not sys.stdin.isatty():
            raise ReviewError(question, hint=_("Run this in a terminal, or pass --yes."))
        return click.confirm(plain(question), err=True)

    def job(self, name: str, title: str) -> AbstractContextManager[Job]:
        from review_lsp.cli.turns import Console

        console = Console()
        if name == "submit":
            console.outlive_terminal()
        return nullcontext(console)

    def open_url(self, url: str) -> None:
        import webbrowser

        webbrowser.open(url)


class DeclaredGroup(click.Group):
    """Beside its own commands, a group has the declared ones whose words begin with its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*super().list_commands(ctx), *declared_names(self.name or "")})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, cmd_name) or find_declared(f"{self.name} {cmd_name}")


def declared_names(group: str = "") -> list[str]:
    words = (command.cli.rpartition(" ") for command in all_commands() if command.cli)
    return [name for its_group, _space, name in words if its_group == group]


def find_declared(words: str) -> click.Command | None:
    return next((adapt(command) for command in all_commands() if command.cli == words), None)


def adapt(command: Command, show: Callable[[Any, bool], None] | None = None) -> click.Command:
    """`show(result, as_json)` prints a result that has more to it than a message."""
    if inspect.signature(command.handler).return_annotation is Created:
        show = _show_id
    binding = Binding(command, READERS)

    def run(scope: str | None = None, as_json: bool = False, **values: Any) -> None:
        given = {name: value for name, value in values.items() if value is not None}
        result = binding.run(TerminalContext(scope), given)
        if result is None:
            raise click.Abort
        if show:
            show(result, as_json)
        else:
            _show_message(result)

    readers = [inspect.getdoc(reader) or "" for reader in binding.readers.values()]
    adapted = click.Command(
        (command.cli or "").rpartition(" ")[2],
        callback=run,
        params=[_click_parameter(each) for each in binding.parameters if each.terminal],
        help="\n\n".join([command.help, *readers]),
    )
    if command.scoped:
        scope_option(adapted)
    if show:
        json_option(adapted)
    return adapted


def _click_parameter(parameter: Parameter) -> click.Parameter:
    name, terminal = parameter.name, parameter.terminal
    if isinstance(terminal, Option):
        kind = int if parameter.type in (int, int | None) else None
        flags = [*terminal.flags.split(), name]
        return click.Option(
            flags,
            is_flag=parameter.type is bool or None,
            type=kind,
            required=parameter.default is REQUIRED,
            metavar=terminal.metavar,
            help=terminal.help,
        )
    assert terminal
    return click.Argument(
        [name],
        metavar=terminal.metavar,
        required=parameter.default is REQUIRED,
        nargs=-1 if terminal.metavar.endswith("...") else 1,
        type=click.Path(readable=False) if "PATH" in terminal.metavar else None,
    )


def _show_message(result: Result) -> None:
    if result.text:
        click.echo(plain(result.text), nl=False)
    if result.message:
        say(result.message, *result.notes)


def _show_id(result: Created, as_json: bool) -> None:
    if as_json:
        print_json({"id": result.id})
    else:
        say(result.id or "")
