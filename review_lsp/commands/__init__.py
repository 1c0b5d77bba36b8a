"""Every verb, declared once. Each front end adapts these declarations."""

from collections.abc import Iterator
from importlib import import_module

from review_lsp.commands.declaration import Command, declared_in

# The everyday ones come first, so that the terminal need not import the rest.
_MODULES = (
    "verdicts",
    "comments",
    "findings",
    "reviewing",
    "shipping",
    "batches",
    "checks",
    "since",
    "sharing",
    "pull_requests",
)


def all_commands() -> Iterator[Command]:
    for name in _MODULES:
        yield from declared_in(import_module(f"{__name__}.{name}"))
