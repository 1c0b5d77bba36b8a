"""A run of AI review. It is stored as it goes, so that other processes can watch it."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct, field

from review_lsp.core.checks.criteria import Criterion
from review_lsp.core.checks.presets import LeftOut
from review_lsp.core.checks.reports import Dropped, Verdict
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import N_, _
from review_lsp.core.remarks.findings import SEVERITIES
from review_lsp.core.retelling import retold
from review_lsp.core.settings.check_config import Preset
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.state.review import Review
from review_lsp.store import runs

WorkState = Literal["waiting", "running", "done", "failed", "cancelled"]
RunState = Literal["planned", "running", "complete", "incomplete", "cancelled", "interrupted"]
Stage = Literal["resolve", "match", "partition", "review"]

WORDS = {
    "waiting": N_("waiting"),
    "running": N_("running"),
    "done": N_("done"),
    "failed": N_("failed"),
    "cancelled": N_("cancelled"),
    "planned": N_("planned"),
    "complete": N_("complete"),
    "incomplete": N_("incomplete"),
    "interrupted": N_("interrupted"),
    "resolve": N_("resolve"),
    "match": N_("match"),
    "partition": N_("partition"),
    "review": N_("review"),
    "correct": N_("looks correct"),
    "incorrect": N_("has defects"),
}


class Work(Struct, kw_only=True):
    """One question to one agent."""

    state: WorkState = "waiting"
    model: str | None = None  # the one asked for
    cached: bool = False
    usage: Usage = Usage()
    seconds: float = 0
    error: str = ""


class Reported(Struct, frozen=True):
    finding: Finding  # where it was when it was reported
    code: str  # the lines that it quotes, masked


class Task(Work, kw_only=True):
    number: int  # from 1
    criterion: str
    files: tuple[str, ...]
    focus: str = ""
    reason: str = ""  # why the partitioner made it a task
    reported: tuple[Reported, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    verdict: Verdict | None = None
    summary: str = ""


class Matched(Struct):
    criterion: Criterion
    files: tuple[str, ...]
    partitioner: Work | None = None  # None: one task a file


class Run(Struct, kw_only=True):
    id: str = field(default_factory=lambda: "r" + os.urandom(3).hex())
    started: float = field(default_factory=time.time)
    ended: float | None = None
    state: RunState = "running"
    scope: str
    paths: tuple[str, ...] = ()
    preset: Preset = "balanced"
    agent: str = ""
    request: str = ""
    resolver: Work | None = None
    resolution: str = ""  # why the resolver chose that scope and those paths
    criteria: list[Matched] = []
    tasks: list[Task] = []
    left_out: list[LeftOut] = []
    notices: list[str] = []
    error: str = ""  # what stopped the whole run

    @property
    def complete(self) -> bool:
        return self.state == "complete"

    @property
    def progress(self) -> tuple[int, int]:
        """Tasks that ran to their end, and all."""
        return sum(task.state in ("done", "failed") for task in self.tasks), len(self.tasks)

    @property
    def work(self) -> list[Work]:
        return [*filter(None, [self.resolver, *(matched.partitioner for matched in self.criteria)]), *self.tasks]

    @property
    def pipeline(self) -> list[tuple[Stage, WorkState]]:
        """The stages that this run has, in order."""
        partitioners = [matched.partitioner for matched in self.criteria if matched.partitioner]
        matching: WorkState = "done" if self.criteria or self.complete else "waiting"
        stages: list[tuple[Stage, WorkState]] = [("resolve", self.resolver.state)] if self.resolver else []
        stages += [("match", matching), ("partition", _overall(partitioners) if partitioners else matching)]
        return [*stages, ("review", _overall(self.tasks) if self.tasks else "done" if self.complete else "waiting")]

    @property
    def usage(self) -> Usage:
        return sum((work.usage for work in self.work), Usage())

    def tasks_of(self, matched: Matched) -> list[Task]:
        return [task for task in self.tasks if task.criterion == matched.criterion.name]

    def usage_of(self, matched: Matched) -> Usage:
        return sum((work.usage for work in (matched.partitioner, *self.tasks_of(matched)) if work), Usage())

    @property
    def reported(self) -> list[Reported]:
        """Worst first, duplicates merged, without those that the person had dismissed."""
        merged: dict[str, Reported] = {}
        for each in sorted((each for task in self.tasks for each in task.reported), key=lambda r: rank(r.finding)):
            merged.setdefault(each.finding.id, each)
        return [each for each in merged.values() if not each.finding.dismissed]

    @property
    def dropped(self) -> list[Dropped]:
        return list(dict.fromkeys(dropped for task in self.tasks for dropped in task.dropped))

    @property
    def verdict(self) -> Verdict | None:
        """The model's claim. Only a complete run that dropped no finding can find a change correct."""
        if any(task.verdict == "incorrect" for task in self.tasks):
            return "incorrect"
        is_whole = self.complete and not self.dropped
        return "correct" if is_whole and {task.verdict for task in self.tasks} == {"correct"} else None

    def stop(self, state: RunState) -> None:
        self.state = state
        for work in self.work:
            if work.state in ("waiting", "running"):
                work.state = "cancelled"


def rank(finding: Finding) -> tuple[object, ...]:
    return SEVERITIES.index(finding.claim.severity), finding.path, finding.shown_at


def _overall(works: Iterable[Work]) -> WorkState:
    states = {work.state for work in works}
    if len(states) == 1:
        return states.pop()
    return "running" if states & {"waiting", "running"} else "failed" if "failed" in states else "cancelled"


def list_runs(review: Review, limit: int = runs.KEPT) -> list[Run]:
    """Newest first."""
    return [run for key in runs.keys(review.store, review.id, limit) if (run := _read(review, key))]


def read_run(review: Review, key: str | None = None) -> Run:
    """The run with that id, or the latest."""
    for each in [key.strip().lower()] if key else runs.keys(review.store, review.id, 1):
        if run := _read(review, each):
            return run
    if key:
        hint = _("`review-lsp runs list` shows the ids.")
        raise ReviewError(_("This review has no run {id}.").format(id=key), hint=hint)
    raise ReviewError(_("This review has no runs yet."), hint=_("Start one with `review-lsp check`."))


def _read(review: Review, key: str) -> Run | None:
    run = _load(review, key)
    # Loaded again, because it may have ended in good order between the first look and the test of its lock.
    if run and run.state == "running" and not review.store.is_locked(key):
        run = _load(review, key)
        if run and run.state == "running":
            run.stop("interrupted")
    return run


def _load(review: Review, key: str) -> Run | None:
    if (stored := runs.get(review.store, review.id, key)) is None:
        return None
    run = msgspec.json.decode(stored[0], type=Run)
    run.tasks = [msgspec.json.decode(body, type=Task) for body in stored[1]]
    run.error, run.notices = retold(run.error), list(map(retold, run.notices))
    for work in run.work:
        work.error = retold(work.error)
    return run


@contextlib.contextmanager
def recording(review: Review, run: Run) -> Iterator[Callable[..., None]]:
    """Gives a function that stores some tasks, or with none the rest of `run`. The lock shows that it is alive."""

    def save(*tasks: Task) -> None:
        if tasks:
            runs.put_tasks(review.store, run.id, {task.number: msgspec.json.encode(task) for task in tasks})
        else:
            runs.put(review.store, review.id, run.id, msgspec.json.encode(msgspec.structs.replace(run, tasks=[])))

    lock = review.store.lock(run.id)
    try:
        with lock:
            save()
            runs.forget_old(review.store, review.id)
            try:
                yield save
            finally:
                run.ended = time.time()
                save(*run.tasks)
                save()
    finally:
        with contextlib.suppress(OSError):
            os.unlink(lock.lock_file)
