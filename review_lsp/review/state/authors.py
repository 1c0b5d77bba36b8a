"""Naming the author of what is written."""

from review_lsp.core.actors import Actor
from review_lsp.core.remarks.comments import Author
from review_lsp.git.repository import Repository


def author_of(repository: Repository, actor: Actor) -> Author:
    """It may run git for the person's name, so call it only to write, and outside a transaction."""
    if actor.is_agent:
        return Author("agent", "agent")
    if not {"user.name", "user.email"} <= repository.settings.keys():
        repository.forget_settings()  # the person may have set them since
    return Author("person", repository.settings.get("user.name", ""), repository.settings.get("user.email", ""))
