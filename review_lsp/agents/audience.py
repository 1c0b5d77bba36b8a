"""The link between a working agent and the person: progress, permission requests and cancellation."""

import threading
from collections.abc import Callable
from typing import Literal

from msgspec import Struct, field

from review_lsp.core.language import _, ngettext


class Progress(Struct, frozen=True):
    """`text` and `thought` are pieces of a stream; `tool` and `notice` are whole lines."""

    kind: Literal["text", "thought", "tool", "notice"]
    text: str


class PermissionOption(Struct, frozen=True):
    id: str
    label: str
    kind: str  # allow_once, allow_always, reject_once or reject_always


class PermissionRequest(Struct, frozen=True):
    agent: str
    title: str
    kind: str  # ACP's kind of tool: edit, execute, fetch and so on
    paths: tuple[str, ...]
    command: str  # what would run, if anything
    choices: tuple[PermissionOption, ...]
    diff: tuple[str, ...] = ()  # what an edit would change, as the lines of a unified diff
    remarks: tuple[str, ...] = ()  # the call's other arguments, such as a URL, and the agent's words about it
    root: str = ""  # the worktree

    def choice(self, kind: str) -> str | None:
        return next((choice.id for choice in self.choices if choice.kind == kind), None)

    @property
    def heading(self) -> str:
        return _("{agent} asks: {title}").format(agent=self.agent, title=self.title)

    @property
    def details(self) -> list[str]:
        """They are not masked: the person must see exactly what they allow."""
        return [detail for detail in (self.command, *self.paths, *self.remarks) if detail not in self.title]

    def question(self, most_diff_lines: int | None = None) -> list[str]:
        """All of it as plain lines."""
        diff = list(self.diff[:most_diff_lines])
        if rest := len(self.diff) - len(diff):
            diff.append(ngettext("… and {count} more line", "… and {count} more lines", rest).format(count=rest))
        return [self.heading, *self.details, *diff, _("In {folder}").format(folder=self.root)]


class Audience(Struct, frozen=True):
    progress: Callable[[Progress], None] = lambda progress: None
    # Runs on a thread of its own and may block. Gives a choice's id, or None to refuse.
    # If it is None, nobody can be asked, and only edits inside the worktree are allowed.
    permit: Callable[[PermissionRequest], str | None] | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    # The open question was answered elsewhere, or its turn has ended: `permit` should return.
    withdrawn: threading.Event = field(default_factory=threading.Event)
    leave: threading.Event = field(default_factory=threading.Event)  # stop following, and let the turn go on
    in_process: bool = False  # this process does nothing else, so the turn needs none of its own

    def notice(self, text: str) -> None:
        self.progress(Progress("notice", text))
