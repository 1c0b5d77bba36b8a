"""A batch: what the person handed to an agent for one turn, and what came of it."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.handover.outcomes import Outcome
from review_lsp.core.handover.usage import Usage
from review_lsp.core.text import Span

Route = Literal["driven", "pulled", "pasted", "typed"]  # typed: no batch, but a prompt that the person gave the agent
State = Literal["waiting", "starting", "sent", "unknown", "done", "failed", "cancelled", "released"]

Change = Literal["here", "elsewhere", "nothing"]
OPEN: tuple[State, ...] = ("waiting", "starting", "sent", "unknown")  # its comments are claimed


class Item(Struct, omit_defaults=True):
    """One comment of a batch."""

    revision: int
    path: str | None = None  # where it was when the batch left
    span: Span | None = None
    outcome: Outcome | None = None
    code_changed: bool | None = None
    changed_elsewhere: bool = False  # not at its code, but where the agent said, or in its file

    @property
    def change(self) -> Change | None:
        """What the turn changed for it, if that is known."""
        if self.code_changed is None:
            return None
        return "here" if self.code_changed else "elsewhere" if self.changed_elsewhere else "nothing"


class Batch(Struct, omit_defaults=True):
    id: str
    review: int
    worktree: str
    created: float
    route: Route
    state: State
    agent: str
    note: str
    items: dict[str, Item]  # by comment id
    rejections: int = 0
    left_out: int = 0
    conversation: str = ""
    session: str = ""  # of the open agent that it is for, whose hooks deliver and end it
    continues: str = ""  # the batch whose rest it is, where one hook's answer could not hold all
    overlapped: bool = False  # another agent worked in the worktree during the turn
    searched: bool = False  # the agent's history was read, and did not have it
    commit: str = ""  # HEAD when it left; empty if it never did
    unrecorded: tuple[str, ...] = ()  # files and folders that were there, but not in the record of the tree
    recorded: bool = False  # the tree after the turn is on record
    end_known: bool = False  # that record was made when the turn ended, so it holds no later edits
    last_entry: int | None = None  # of the journal, when it left: later writes are the person's
    shared: tuple[str, ...] = ()  # files in which the person's edits cannot be told from the turn's
    fingerprints: dict[str, str] = {}  # of the sensitive files, when it left
    sensitive: tuple[str, ...] = ()  # those that the turn changed
    files: int = 0  # that the turn changed
    unasked: int = 0  # hunks of the turn that are at no comment's code
    redone: tuple[str, ...] = ()  # the files in which the turn made a rejected change again
    usage: Usage = Usage()
    conversation_cost: float = 0  # agents give the cost as a running total
    problem: str = ""
    reverted_by: int = 0  # the journal entry that took its turn back, which may have been undone since

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def had_turn(self) -> bool:
        return bool(self.commit) and (self.state != "released" or self.files > 0)

    @property
    def unanswered(self) -> list[str]:
        return [key for key, item in self.items.items() if item.outcome is None]
