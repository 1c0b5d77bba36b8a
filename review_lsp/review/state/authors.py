"""Naming the author of what is written."""

from review_lsp.core.actors import Actor
from review_lsp.core.remarks.comments import Author
from review_lsp.git.repository import Repository


def author_of(repository: Repository, actor: Actor) -> Author:
    """It runs git for the person's name, so call it only to write, and outside a transaction."""
    if actor.is_agent:
        return Author("agent", "agent")
    found = repository.run("config", "-z", "--get-regexp", r"^user\.(name|email)$", ok=(0, 1))
    pairs = (item.partition("\n") for item in found.decode(errors="replace").split("\0"))
    settings = {name: value for name, _newline, value in pairs}
    return Author("person", settings.get("user.name", ""), settings.get("user.email", ""))
