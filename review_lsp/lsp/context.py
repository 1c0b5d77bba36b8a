"""What a request or command is given: its argument, and the worktree and path that the argument's `uri` names."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from msgspec import Struct

from review_lsp.commands.context import Context, Job
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.errors import parse
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.session.snapshots import Listing, ReviewSnapshot
from review_lsp.review.state.review import Review


class _Anywhere(Struct):
    uri: str | None = None


class _OnPath(Struct):
    uri: str


def read_argument(argument: Any, *, needs_path: bool) -> tuple[str | None, dict[str, Any]]:
    """Its `uri`, and its fields. Lua writes an empty object as a list, and null means left out."""
    argument = {} if argument in (None, []) else argument
    if isinstance(argument, dict):
        argument = {name: value for name, value in argument.items() if value is not None}
    return parse(argument, _OnPath).uri if needs_path else parse(argument, _Anywhere).uri, argument


class RequestContext(Context):
    """Use it on an executor: its methods block."""

    def __init__(self, worktree: Worktree, path: str) -> None:
        super().__init__(worktree.actor, path)
        self.worktree = worktree
        self.client = worktree.client
        self.notes: list[str] = []  # about how the argument was read

    def load_review(self) -> Review:
        return self.worktree.review()

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        return self.client.choose(question, options)

    def job(self, name: str, title: str) -> AbstractContextManager[Job]:
        return self.worktree.jobs.run(name, title)

    def open_url(self, url: str) -> None:
        self.client.show(url, url)

    @cached_property
    def document(self) -> DocumentView:
        """The file at `path`, as the editor shows it."""
        if not self.path:
            raise BadInput(_("That needs a file."), hint=_("Give a file's URI as `uri`."))
        self.worktree.use_language_of(self.review)  # which also catches up with the disk
        return self.worktree.on_loop(self.worktree.view(self.path))

    @cached_property
    def listing(self) -> Listing:
        self.worktree.use_language_of(self.review)
        return self.worktree.session.listing(synced=False)

    @cached_property
    def snapshot(self) -> ReviewSnapshot:
        self.worktree.use_language_of(self.review)
        return self.worktree.session.snapshot(synced=False)
