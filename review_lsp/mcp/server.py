"""The MCP server. It offers no verdict: only a person accepts, approves, rejects, resolves or deletes."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from review_lsp import __version__
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.paging import text_page
from review_lsp.core.language import ENGLISH, use_language
from review_lsp.mcp.batches import BatchTools
from review_lsp.mcp.checks import CheckTools
from review_lsp.mcp.declared import declared_tools
from review_lsp.mcp.reviewing import ReviewTools
from review_lsp.review.batches.resuming import resume
from review_lsp.review.opening import open_review
from review_lsp.review.state.review import Review

INSTRUCTIONS = "A person reviews your changes with review-lsp. When they say that there are comments, call take_batch."
REVIEW = """\
Work through the person's review of your changes, with the review-lsp tools:

1. Call take_batch with wait_seconds=50. If no batch comes, call it again, up to ten times in a row; then stop.
2. Do what the batch asks.
3. Call report_outcomes with an outcome for each comment, and go back to step 1."""


def serve(folder: str) -> None:
    use_language(ENGLISH)  # a model reads all of it
    # Opened for each call: the branch may change, and an agent starts its servers outside repositories too.
    opened = functools.partial(_open, folder)
    batch, review, check = BatchTools(opened), ReviewTools(opened), CheckTools(opened)
    server: MCPServer[None] = MCPServer("review-lsp", instructions=INSTRUCTIONS, version=__version__, log_level="ERROR")
    reading = [batch.read_batch, review.list_comments, review.read_diff, check.read_check]
    writing = [batch.take_batch, batch.report_outcomes, *declared_tools(opened), review.add_findings, check.start_check]
    tool: Any
    for tool in (*writing, *reading):
        hints = ToolAnnotations(
            read_only_hint=tool in reading, destructive_hint=False, open_world_hint=tool == check.start_check
        )
        server.add_tool(_explaining(tool), description=inspect.getdoc(tool), annotations=hints, structured_output=False)
    server.prompt("review", description="Act on the person's review comments, round after round.")(lambda: REVIEW)
    try:
        server.run()
    finally:
        check.cancel.set()


def _open(folder: str) -> Review:
    return resume(open_review(folder))


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    if not inspect.iscoroutinefunction(tool):
        return _as_tool_error()(tool)

    @functools.wraps(tool)
    async def call(**arguments: Any) -> Any:
        with _as_tool_error():
            return await tool(**arguments)

    return call


@contextmanager
def _as_tool_error() -> Iterator[None]:
    """The library hides the words of any other exception from the model."""
    try:
        yield
    except ReviewError as error:
        raise ToolError(text_page(str(error))[0]) from None
