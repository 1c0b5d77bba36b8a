"""Telling the person from an agent."""

import os

from review_lsp.agents.marks import is_persons_terminal, present_marks
from review_lsp.core.actors import Actor, FrontEnd
from review_lsp.core.settings.agent_config import DRIVEN


def identify(front_end: FrontEnd, *, in_browser: bool = False) -> Actor:
    """Who is using this process. An agent's marks do not count where the person's own program inherited them."""
    marks = present_marks()
    if front_end == "mcp" or os.environ.get(DRIVEN):
        is_person = False
    elif front_end == "lsp" or in_browser or not marks:
        is_person = True
    else:
        is_person = front_end == "cli" and is_persons_terminal(marks)
    return Actor("person" if is_person else "agent", front_end)
