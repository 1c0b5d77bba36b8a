"""What tools give back. It is for a model, so it stays English."""

import msgspec
from mcp.server.mcpserver.exceptions import ToolError

ANSWER_LIMIT = 200_000  # characters


def as_json(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    if len(text) > ANSWER_LIMIT:
        raise ToolError(f"The answer would be over {ANSWER_LIMIT} characters. Ask about fewer paths.")
    return text
