"""From the values that a front end receives to a command's typed arguments."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import msgspec

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import REQUIRED, Command, Parameter, parameters_of
from review_lsp.core.result import Result

# Front ends point at code in their own ways: by a range, by PATH:LINE, by what a page drew. So each has a reader for
# types such as `Selection` and `Target`: a function of the context and of that front end's own parameters.
Readers = Mapping[object, Callable[..., object]]


class Binding:
    """A command as one front end takes it."""

    def __init__(self, command: Command, readers: Readers) -> None:
        self.command = command
        self._readers = readers

    @cached_property
    def _declared(self) -> list[Parameter]:
        return parameters_of(self.command.handler)

    @cached_property
    def readers(self) -> dict[str, Callable[..., object]]:
        """By the name of the parameter that each one reads."""
        return {each.name: self._readers[each.type] for each in self._declared if each.type in self._readers}

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The command's own, with each reader's in place of the one that it reads."""
        parameters: list[Parameter] = []
        for each in self._declared:
            parameters += parameters_of(self.readers[each.name]) if each.name in self.readers else [each]
        return parameters

    @cached_property
    def shape(self) -> type[msgspec.Struct]:
        """The parameters as a JSON object."""
        fields: list[Any] = [
            (each.name, each.type) if each.default is REQUIRED else (each.name, each.type, each.default)
            for each in self.parameters
        ]
        return msgspec.defstruct(self.command.name, fields, kw_only=True)

    def arguments(self, context: Context, values: Mapping[str, Any]) -> dict[str, Any]:
        def given(parameters: list[Parameter]) -> dict[str, Any]:
            return {each.name: values[each.name] for each in parameters if each.name in values}

        read = {name: reader(context, **given(parameters_of(reader))) for name, reader in self.readers.items()}
        return given(self._declared) | read

    def run(self, context: Context, values: Mapping[str, Any]) -> Result | None:
        return self.command.handler(context, **self.arguments(context, values))
