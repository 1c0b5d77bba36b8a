"""The declared commands that agents may use, as tools."""

import inspect
from collections.abc import Callable
from typing import Any

from review_lsp.commands import all_commands
from review_lsp.commands.binding import Binding, Readers
from review_lsp.commands.comments import CommentId
from review_lsp.commands.context import Context
from review_lsp.review.state.actors import identify
from review_lsp.review.state.review import Review


class ToolContext(Context):
    def __init__(self, opened: Callable[[], Review]) -> None:
        super().__init__(identify("mcp"))
        self._opened = opened

    def load_review(self) -> Review:
        return self._opened()


def declared_tools(opened: Callable[[], Review]) -> list[Callable[..., str]]:
    readers: Readers = {CommentId: _read_comment_id}
    return [_tool(Binding(command, readers), opened) for command in all_commands() if command.for_agents]


def _read_comment_id(context: Context, *, comment: str) -> str:
    return comment


def _tool(binding: Binding, opened: Callable[[], Review]) -> Callable[..., str]:
    def tool(**values: Any) -> str:
        result = binding.run(ToolContext(opened), values)
        assert result  # nobody is asked, so nobody declines
        return "\n".join([result.message, *result.notes])

    tool.__name__, tool.__doc__ = binding.command.name, binding.command.help
    parameters = [
        inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type)
        for each in binding.parameters
    ]
    vars(tool)["__signature__"] = inspect.Signature(parameters)  # the library makes the tool's schema from it
    return tool
