"""What a command knows of the front end that gave it."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from review_lsp.agents.audience import Audience
from review_lsp.core.actors import Actor
from review_lsp.core.errors import CannotAsk
from review_lsp.core.language import _
from review_lsp.review.state.review import Review


class Job:
    """Long work, as the person follows it. This one has nobody watching."""

    def __init__(self) -> None:
        self.cancel = threading.Event()
        self.leave = threading.Event()  # the window is closing

    def audience(self, root: str) -> Audience:
        """For an agent that works in the worktree `root`, which is empty for this one."""
        return Audience(cancel=self.cancel, leave=self.leave)

    def report(self, message: str, percentage: int | None = None) -> None:
        """Show how far the work has come."""

    def end(self, message: str) -> None:
        """Show how it ended."""


class Context(ABC):
    typed = False  # the person typed the command out, so it was no slip of the mouse

    def __init__(self, actor: Actor, path: str = "") -> None:
        self.actor = actor
        self.path = path  # the file or folder that the command was given on; empty for the whole worktree

    @abstractmethod
    def load_review(self) -> Review:
        """The review as it is now. Call it again after waiting."""

    @cached_property
    def review(self) -> Review:
        return self.load_review()

    @property
    def paths(self) -> list[str]:
        return [self.path] if self.path else []

    @property
    def file(self) -> str | None:
        """`path`, unless it is a folder."""
        full = self.review.repository.absolute(self.path)
        return None if os.path.isdir(full) and not os.path.islink(full) else self.path

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        """Blocks until the person answers. None if they dismiss the question."""
        raise CannotAsk

    def confirm(self, question: str, yes: str) -> bool:
        return self.choose(question, [yes, _("Cancel")]) == 0

    def job(self, name: str, title: str) -> AbstractContextManager[Job]:
        return nullcontext(Job())

    def open_url(self, url: str) -> None:  # noqa: B027 (a page has a link instead)
        """Show a web page to the person."""

    def switch_to(self, review: Review) -> None:  # noqa: B027
        """Follow the scope to another review, if the front end shows only one."""
