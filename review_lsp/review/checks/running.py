"""`check`: match criteria to files, split them into tasks, and give each task to a fresh agent."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial

from msgspec import Struct, structs

from review_lsp.core import globs
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.checks import partitions, prompts
from review_lsp.core.checks.criteria import BUILT_IN, Criterion
from review_lsp.core.checks.mechanical import with_titles, without_groups
from review_lsp.core.checks.partitions import MOST_TASKS, Share
from review_lsp.core.checks.presets import LeftOut, sift
from review_lsp.core.checks.reports import Report, read_report
from review_lsp.core.checks.requests import read_resolution
from review_lsp.core.checks.subjects import Subject, portions
from review_lsp.core.errors import ReviewError
from review_lsp.core.groups import Grouping
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Match
from review_lsp.core.secrets import mask
from review_lsp.core.settings.check_config import Preset
from review_lsp.review.checks.merging import Merger
from review_lsp.review.checks.panel import Panel, Question
from review_lsp.review.checks.rubric import read_rubric
from review_lsp.review.checks.runs import Matched, Run, Task, Work, recording
from review_lsp.review.listing.changes import list_changes, require_known
from review_lsp.review.listing.groups import list_groups
from review_lsp.review.remarks.findings import findings_in
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.selection import Selection, pick


class CheckRequest(Struct, frozen=True, kw_only=True):
    """With no hunks, paths or words: all that is unreviewed in the scope."""

    hunks: tuple[str, ...] = ()  # ids
    paths: tuple[str, ...] = ()  # files or folders, from the worktree's root
    words: str = ""  # such as "the auth module": an agent chooses the scope and the files
    criteria: tuple[str, ...] = ()
    extra: str = ""  # further instructions
    preset: Preset | None = None
    agent: str | None = None
    model: str | None = None  # before the criteria's own
    dry_run: bool = False  # plan only, and store nothing. Only `words` still need an agent
    use_cache: bool = True


def check(
    review: Review,
    request: CheckRequest,
    progress: Callable[[Run], None] = lambda run: None,
    cancel: threading.Event | None = None,
) -> Run:
    """Blocks until the run has ended, so call it on a thread without an event loop.

    `progress` is called there whenever the run has changed; a task's findings are in the store by then. What keeps a
    run from starting is raised. A task that fails only makes it incomplete.
    """
    require_known(review, request.paths)
    with Panel(review, request.agent, cancel, use_cache=request.use_cache) as panel:
        return _Check(review, request, panel, progress).carry_out()


class _Check:
    def __init__(self, review: Review, request: CheckRequest, panel: Panel, progress: Callable[[Run], None]) -> None:
        self.review, self.request, self.panel, self.progress = review, request, panel, progress
        self.rubric = read_rubric(review, request.extra)
        self.criteria = self.rubric.choose(request.criteria, built_in=panel.config.built_in)
        panel.notices += self.rubric.notices
        self.run = Run(
            scope=str(review.scope),
            paths=request.paths,
            preset=request.preset or panel.config.preset,
            request=mask(request.words),
            resolver=Work() if request.words else None,
        )
        self.run.notices = panel.notices
        self.subjects: dict[str, Subject] = {}
        self.save: Callable[..., None] = lambda *tasks: None

    def carry_out(self) -> Run:
        run, dry = self.run, self.request.dry_run
        if not run.resolver:
            self._match()
        with suppress(ReviewError) if dry and not run.resolver else nullcontext():  # a plan needs no agent
            if run.resolver or run.criteria or self.request.agent:
                run.agent = self.panel.agent.name
        with nullcontext(self.save) if dry else recording(self.review, run) as self.save:
            try:
                self._changed()
                asyncio.run(self._pipeline())
            except BaseException as error:
                run.error = str(error) if isinstance(error, ReviewError) else ""
                run.stop("incomplete" if run.error else "interrupted")
                raise
            if dry:
                run.state = "planned"
            elif all(work.state == "done" for work in run.work):
                run.stop("complete")
            else:
                run.stop("cancelled" if self.panel.cancel.is_set() else "incomplete")
        self.progress(run)
        return run

    async def _pipeline(self) -> None:
        if self.run.resolver:
            await self._resolve(self.run.resolver)
        self.panel.show(self.review, list(self.subjects.values()))
        shares = await asyncio.gather(*map(self._partition, self.run.criteria))
        planned = [
            pair
            for matched, its_shares in zip(self.run.criteria, shares, strict=True)
            for pair in self._plan(matched, its_shares)
        ]
        _require_few(len(planned))
        self._changed(*self.run.tasks)
        self._changed()
        if not self.request.dry_run:
            merger = Merger(self.review, self.subjects)
            await asyncio.gather(*(self._review(task, question, merger) for task, question in planned))
            self._note_later_edits()
        elif self.run.agent:
            for task, question in planned:
                self.panel.recall(question, task)

    async def _resolve(self, work: Work) -> None:
        run = self.run
        prompt = prompts.resolve(run.request, run.scope, [change.path for change in list_changes(self.review)])
        question = Question(prompt, "files", read_resolution, None, self.panel.config.resolver_model)
        resolution = await self.panel.require(question, work, self._changed)
        if resolution.scope:
            self.review = self.review.reopened(resolution.scope)
        run.scope, run.resolution = str(self.review.scope), resolution.reason
        run.paths = () if "." in resolution.paths else resolution.paths
        self._match()
        if not run.criteria:
            raise ReviewError(
                _("The agent chose {paths} in the scope {scope}, where there is nothing to review.").format(
                    paths=", ".join(run.paths) or ".", scope=run.scope
                ),
                hint=_("Name the files yourself instead."),
            )

    def _match(self) -> None:
        run = self.run
        changes = chosen_changes(self.review, self.request.hunks, run.paths)
        if self.request.hunks:
            run.paths = tuple(change.path for change in changes)
        elif not changes:
            self.panel.notice(
                _("Nothing there is unreviewed. The scope folder:PATH takes whole files, changed or not.")
            )
        # What a person points at is reviewed, whatever the preset and the globs say.
        named = {change.path for change in changes if self.request.hunks or change.path in self.request.paths}
        pointed_at, left_out = sift([change for change in changes if change.path in named], generated=True)
        others = [change for change in changes if change.path not in named]
        risks = self._risks(others) if run.preset == "economical" else None
        grouping = list_groups(self.review, list_changes(self.review)) if others else Grouping()
        others, grouped = without_groups(others, grouping, self._criteria_of)
        sifted, run.left_out = sift(others, risks)
        run.left_out += left_out + grouped
        self.subjects = {subject.path: subject for subject in (*pointed_at, *with_titles(sifted, grouping))}

        for criterion in self.criteria:
            self._add(criterion, [path for path in self.subjects if globs.matches(path, criterion.globs)])
        covered = {path for matched in run.criteria for path in matched.files}
        unmatched = [path for path in self.subjects if path not in covered]
        general = [] if self.request.criteria else [path for path in unmatched if path in named]
        self._add(BUILT_IN, general)
        run.left_out += [
            LeftOut(path, "no_criterion", len(self.subjects[path].edits)) for path in unmatched if path not in general
        ]
        _require_few(sum(1 if matched.partitioner else len(matched.files) for matched in run.criteria))

    def _criteria_of(self, path: str) -> tuple[str, ...]:
        return tuple(criterion.name for criterion in self.criteria if globs.matches(path, criterion.globs))

    def _add(self, criterion: Criterion, paths: Sequence[str]) -> None:
        if paths:
            partitioner = Work() if partitions.needs_agent(criterion.partition) else None
            self.run.criteria.append(Matched(criterion, tuple(paths), partitioner))

    def _risks(self, changes: Sequence[FileChange]) -> dict[str, list[Match]]:
        risks = defaultdict(list)
        for finding in findings_in(self.review, changes, ()):
            risks[finding.path].append(Match(finding.claim, finding.span, finding.side))
        return risks

    async def _partition(self, matched: Matched) -> list[Share]:
        if matched.partitioner is None:
            return partitions.file_by_file(matched.files)
        question = Question(
            prompts.partition(matched.criterion, matched.files),
            "tasks",
            partial(partitions.read_partition, paths=matched.files),
            [self.subjects[path] for path in matched.files],
            self.panel.config.partitioner_model,
        )
        if self.request.dry_run:
            known = self.panel.recall(question, matched.partitioner) if self.run.agent else None
            if not known:
                message = _("The tasks of {criterion} are not counted: an agent will choose them.")
                self.panel.notice(message.format(criterion=matched.criterion.name))
            return known or []
        shares = await self.panel.ask(question, matched.partitioner, self._changed)
        self._changed()
        # The run is incomplete without its partition, but no file goes unseen for that.
        return shares or partitions.file_by_file(matched.files)

    def _plan(self, matched: Matched, shares: Sequence[Share]) -> list[tuple[Task, Question[Report]]]:
        criterion, tasks = matched.criterion, self.run.tasks
        in_reach = {path: self.subjects[path] for path in matched.files}
        read = partial(read_report, criterion=criterion.name, subjects=in_reach, root=self.review.repository.root)
        deep = self.run.preset == "deep"
        model, effort = self.request.model or criterion.model, criterion.effort or ("high" if deep else None)
        tools = self.panel.grant(criterion)
        planned = []
        for share in shares:
            for portion in portions([in_reach[path] for path in share.files]):
                files = tuple(dict.fromkeys(subject.path for subject in portion))
                task = Task(
                    number=len(tasks) + 1, criterion=criterion.name, files=files, focus=share.focus, reason=share.reason
                )
                prompt = prompts.review(criterion, self.rubric.guidance, share.focus, portion, whole=deep)
                tasks.append(task)
                planned.append((task, Question(prompt, "findings", read, portion, model, effort, tools)))
        return planned

    async def _review(self, task: Task, question: Question[Report], merger: Merger) -> None:
        if report := await self.panel.ask(question, task, lambda: self._changed(task)):
            task.reported, task.dropped = merger.add(report.found), report.dropped
            task.verdict, task.summary = report.verdict, report.summary
        self._changed(task)

    def _note_later_edits(self) -> None:
        now = self.review.sides.current(self.subjects)
        if edited := [path for path, subject in self.subjects.items() if text_of(now[path]) != subject.new]:
            self.panel.notice(_("Edited during the run, so check again: {files}.").format(files=", ".join(edited)))

    def _changed(self, *tasks: Task) -> None:
        self.save(*tasks)
        self.progress(self.run)


def chosen_changes(review: Review, hunks: Sequence[str], paths: Sequence[str]) -> list[FileChange]:
    if hunks:
        picked, _notes = pick(review, Selection(ids=hunks), "reject")  # so that the new side is the file
        return [structs.replace(one.change, hunks=tuple(one.named)) for one in picked]
    return [change for change in list_changes(review, paths) if change.hunks]


def _require_few(tasks: int) -> None:
    if tasks > MOST_TASKS:
        raise ReviewError(
            _("This check would take {count} tasks, and the limit is {limit}.").format(count=tasks, limit=MOST_TASKS),
            hint=_("Name a folder, choose fewer criteria, or use the preset economical."),
        )
