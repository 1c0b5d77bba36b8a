"""A command is a function. Its keyword parameters are its arguments, and its docstring is its help."""

import inspect
import re
from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from review_lsp.core.result import Result

REQUIRED = inspect.Parameter.empty
Handler = Callable[..., Result | None]  # None: the person declined


class Argument(NamedTuple):
    """Annotates a parameter that is positional in the terminal. A `metavar` that ends in ... takes several values."""

    metavar: str


class Option(NamedTuple):
    """Annotates a parameter that is an option in the terminal."""

    flags: str  # such as "-m --message"
    help: str
    metavar: str | None = None


class Parameter(NamedTuple):
    name: str
    type: Any
    default: Any
    terminal: Argument | Option | None  # None: the terminal does not offer it


class Command(NamedTuple):
    handler: Handler
    cli: str | None
    scoped: bool
    waits: bool
    needs_path: bool
    for_agents: bool

    @property
    def name(self) -> str:
        return self.handler.__name__.rstrip("_")

    @property
    def verb(self) -> str:
        """The name in LSP: `accept_file` is `acceptFile`."""
        return re.sub("_(.)", lambda found: found[1].upper(), self.name)

    @property
    def help(self) -> str:
        return inspect.getdoc(self.handler) or ""


def command(
    cli: str | None = None,
    *,
    scoped: bool = False,
    waits: bool = False,
    needs_path: bool = False,
    for_agents: bool = False,
) -> Callable[[Handler], Command]:
    """Declare a command for editors and the page.

    cli         its words in the terminal, such as "batch undo"
    scoped      the terminal offers --scope with it
    waits       it waits for a person or an agent, so other commands must not queue behind it
    needs_path  an editor must name a file or folder
    for_agents  it is an MCP tool too
    """
    return lambda handler: Command(handler, cli, scoped, waits, needs_path, for_agents)


def declared_in(module: ModuleType) -> list[Command]:
    return [value for value in vars(module).values() if isinstance(value, Command)]


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """All but the first, which is the context."""
    parameters = []
    for each in list(inspect.signature(function).parameters.values())[1:]:
        kind, terminal = (
            get_args(each.annotation) if get_origin(each.annotation) is Annotated else (each.annotation, None)
        )
        parameters.append(Parameter(each.name, kind, each.default, terminal))
    return parameters
