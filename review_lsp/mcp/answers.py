"""What tools give back. It is for a model, so it stays English."""

from typing import Annotated

import msgspec
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from review_lsp.core.handover.paging import json_pages

Page = Annotated[int, Field(ge=1, description="A long answer has `next_page`: call again with that for the rest.")]


def as_json(value: object, page: int = 1) -> str:
    pages = json_pages(msgspec.json.decode(msgspec.json.encode(value)))
    if page > len(pages):
        raise ToolError(f"The last page is {len(pages)}.")
    position = {"page": page, "pages": len(pages)} if len(pages) > 1 else {}
    if page < len(pages):
        position["next_page"] = page + 1
    return msgspec.json.encode(position | pages[page - 1]).decode()
