"""What the `review-lsp/…` requests and notifications carry: the command line's shapes, with what an editor needs to
draw them. docs/protocol.md and the VS Code extension's types are generated from these."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from review_lsp.core.remarks.findings import Side
from review_lsp.review import status
from review_lsp.review.batches.queue import Recipient
from review_lsp.review.batches.timeline import BatchView
from review_lsp.review.inbox import WorktreeSummary
from review_lsp.review.session.snapshots import FileEntry
from review_lsp.review.views.groups import GroupView
from review_lsp.review.views.hunks import HunkView, PartView
from review_lsp.review.views.remarks import CommentView, FindingView

OutputKind = Literal["text", "thought", "start", "tool", "notice", "end"]


class Location(Struct):
    uri: str
    path: str
    line: int
    exists: bool


class CommandResult(Struct, omit_defaults=True):
    message: str
    notes: Sequence[str]
    id: str | None = None
    text: str | None = None
    format: str | None = None
    uri: str | None = None
    location: Location | None = None


class Verified(Struct):
    title: str
    passed: bool
    stale: bool


class Status(status.Status, frozen=True, kw_only=True):
    uri: str
    running: list[str]
    verification: Verified | None
    summary: str
    short: str = ""
    overview: Sequence[str] = ()
    mode: bool = True
    on_disk: bool = True
    new_findings: int = 0
    hidden: tuple[str, ...] = ()
    elsewhere: int = 0
    error: str | None = None


class Entry(FileEntry, frozen=True):
    uri: str


class Hunk(HunkView, kw_only=True):
    line: int
    end_line: int
    label: str
    group: str | None


class Comment(CommentView, kw_only=True):
    uri: str | None
    exists: bool
    shown_line: int | None
    shown_end_line: int | None
    label: str


class Finding(FindingView, kw_only=True):
    uri: str
    shown_line: int
    shown_end_line: int
    message: str
    level: int


class Move(Struct):
    """One end of a definition that moved."""

    group: str
    side: Side
    line: int
    end_line: int
    title: str
    other_uri: str
    other_line: int  # on the other side
    differs: list[HunkView]


class FileState(Struct):
    uri: str
    version: int | None
    root: str
    path: str
    old_path: str | None
    status: str | None
    scope: str
    mode: bool
    can_reject: bool
    on_disk: bool
    shown: str
    accepted: int
    hunks: list[Hunk]
    parts: list[PartView]
    since_look: list[HunkView]
    comments: list[Comment]
    findings: list[Finding]
    groups: list[GroupView]
    moves: list[Move]


class GroupList(Struct):
    groups: list[GroupView]


class FileList(Struct):
    root: str
    scope: str
    files: list[Entry]


class SideText(Struct):
    text: str
    exists: bool


class Stop(Location):
    id: str
    index: int
    count: int


class CommentList(Struct):
    comments: list[Comment]


class FindingList(Struct):
    findings: list[Finding]


class Rejection(Struct):
    uri: str
    path: str
    line: int
    reason: str


class Queue(Struct):
    comments: list[Comment]
    rejections: list[Rejection]
    unsaved: list[str]
    prompt: str
    recipient: Recipient


class Evidence(Struct):
    batch: str
    uri: str
    path: str
    code_changed: bool | None
    before: str
    after: str
    line: int
    diff: str


class Batch(BatchView, kw_only=True):
    label: str


class BatchList(Struct):
    batches: list[Batch]


class LogEntry(Struct):
    id: int
    time: float
    verb: str
    summary: str
    state: str


class Log(Struct):
    entries: list[LogEntry]


class Agent(Struct):
    name: str
    default: bool


class AgentList(Struct):
    agents: list[Agent]


class ScopeChoice(Struct):
    scope: str
    description: str
    current: bool


class ScopeList(Struct):
    scopes: list[ScopeChoice]


class BranchList(Struct):
    branches: list[str]


class WorktreeEntry(WorktreeSummary, frozen=True, kw_only=True):
    uri: str


class WorktreeList(Struct):
    worktrees: list[WorktreeEntry]


class Suggestion(Struct):
    name: str
    command: Sequence[str]
    title: str


class SuggestionList(Struct):
    suggestions: list[Suggestion]


class Approval(Struct):
    seen: list[str]
    unseen: list[str]
    question: str
    seen_button: str
    all_button: str | None


class Seen(Struct, omit_defaults=True):
    uri: str
    version: int | None = None
    shown: str | None = None


class Attestation(Struct):
    uri: str
    since: int
    version: int


class Translations(Struct):
    messages: dict[str, str]


class DocumentUri(Struct):
    uri: str


class Output(Struct):
    root: str
    job: str
    kind: OutputKind
    text: str


NOTIFICATIONS: dict[str, type[Struct]] = {
    "statusChanged": Status,
    "fileChanged": FileState,
    "save": DocumentUri,
    "reload": DocumentUri,
    "output": Output,
}
