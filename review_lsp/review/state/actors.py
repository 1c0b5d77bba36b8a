"""Telling the person from an agent."""

import os

from review_lsp.core.actors import Actor, FrontEnd
from review_lsp.core.settings.agent_config import DRIVEN


def identify(front_end: FrontEnd) -> Actor:
    """Who is using this process."""
    is_agent = front_end == "mcp" or bool(os.environ.get(DRIVEN))
    return Actor("agent" if is_agent else "person", front_end)
