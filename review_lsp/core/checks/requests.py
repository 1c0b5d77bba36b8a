"""A request in words, such as "the auth module", resolved to a scope and files."""

import posixpath

from msgspec import Struct

from review_lsp.core.checks.replies import Unreadable, as_text, closing_object
from review_lsp.core.secrets import mask


class Resolution(Struct, frozen=True):
    scope: str | None  # None keeps the review's own
    paths: tuple[str, ...]  # files or folders; none means all
    reason: str


def read_resolution(reply: str) -> Resolution:
    answer = closing_object(reply, "files")
    paths = tuple(posixpath.normpath(as_text(path)) for path in answer["files"])
    scope = as_text(answer.get("scope")).strip()
    scope = "" if scope == "current" else scope
    # A model's choice must not fetch anything, nor read outside the repository.
    if scope.startswith("pr:") or "://" in scope:
        raise Unreadable("a pull request is not a scope to choose here")
    for path in (*paths, posixpath.normpath(scope.removeprefix("folder:"))):
        if posixpath.isabs(path) or path.split("/")[0] == "..":
            raise Unreadable(f"{path} is outside the repository")
    return Resolution(scope or None, paths, mask(as_text(answer.get("reason"))))
