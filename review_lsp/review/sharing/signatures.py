"""Authors, as records name them."""

import re

from review_lsp.core.actors import Actor
from review_lsp.core.remarks.comments import Author
from review_lsp.core.sharing.records import NAME_LIMIT, Signature
from review_lsp.git.repository import Repository
from review_lsp.review.state.authors import author_of


def own_signature(repository: Repository, actor: Actor) -> Signature:
    """Where git's settings have no name or address, that of a commit made now."""
    author = author_of(repository, actor)
    identity = repository.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).decode(errors="replace")
    name, email = found.groups() if (found := re.match(r"(.*) <(.*)>", identity)) else ("", "")
    return signature_of(Author("person", author.name or name, author.email or email))


def signature_of(author: Author) -> Signature:
    name, email = author.name[:NAME_LIMIT], author.email[:NAME_LIMIT]
    return Signature("person" if author.kind == "person" else "agent", name, email)


def author_from(signature: Signature) -> Author:
    return Author(signature.kind, signature.name, signature.email, local=False)
