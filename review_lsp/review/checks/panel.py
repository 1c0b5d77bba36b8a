"""The agents of one check: a few at a time, each fresh and confined, and none where the answer is known."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar, cast

import msgspec
from msgspec import Struct, structs

from review_lsp.agents import confinement, discovery, reviewer
from review_lsp.agents.discovery import Agent
from review_lsp.agents.disposable import disposable_copy
from review_lsp.agents.failures import AgentFailed, Cancelled
from review_lsp.core.checks.criteria import Criterion, instructs_agents, is_fixture_answer
from review_lsp.core.checks.replies import essence
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.text import digest
from review_lsp.review.checks.runs import Work
from review_lsp.review.listing.changes import whole_side
from review_lsp.review.listing.masking import renamed_secret_files
from review_lsp.review.state.review import Review
from review_lsp.review.state.settings import user_config_file
from review_lsp.store import runs

T = TypeVar("T")

_MOST_FAILURES = 5  # in a row: the agent is logged out or over its limit, and each try can take minutes


class Question(Struct, Generic[T], frozen=True):
    prompt: str
    key: str | None  # of the JSON object that answers it; None for prose
    read: Callable[[str], T]
    about: Sequence[Subject] | None  # what the answer depends on, beyond the prompt; None if it cannot be cached
    model: str | None = None
    effort: str | None = None
    tools: tuple[str, ...] = ()


class _Known(Struct):
    reply: str
    notices: list[str]


class Panel(AbstractContextManager["Panel"]):
    def __init__(
        self, review: Review, agent: str | None, cancel: threading.Event | None, *, use_cache: bool = True
    ) -> None:
        self.config = review.config.check
        self.cancel = cancel or threading.Event()
        self.notices: list[str] = []
        self._review = self._shown = review
        self._name = agent or self.config.agent or review.config.agent
        self._use_cache = use_cache
        self._subjects: Sequence[Subject] = ()
        self._seats = asyncio.Semaphore(self.config.concurrency)
        self._copy: Path | ReviewError | None = None
        self._disposal = ExitStack()
        self._failures: list[ReviewError] = []
        self._trim_cache()

    def __exit__(self, *exception: object) -> None:
        self._discard_copy()
        self._trim_cache()

    @cached_property
    def agent(self) -> Agent:
        """The one that was named, or else the first installed that can be kept from writing."""
        configured = self._review.config.agents
        candidates = [discovery.choose(self._name, configured)] if self._name else discovery.installed(configured)
        if not candidates:
            raise ReviewError(
                _("No coding agent that speaks ACP is installed."),
                hint=_("Install one (docs/agents.md), or run the local rules alone with `review-lsp check --no-ai`."),
            )
        agent = next(filter(confinement.can_confine, candidates), candidates[0])
        confinement.require_safe(agent)
        return agent

    def show(self, review: Review, subjects: Sequence[Subject]) -> None:
        """From here on, agents work in a copy of this review's new side, with `subjects` as they were read."""
        self._discard_copy()
        self._shown, self._subjects = review, subjects

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def grant(self, criterion: Criterion) -> tuple[str, ...]:
        """The tools beyond reading that `criterion` asks for and the user allows."""
        allowed = {tool.lower(): tool for tool in (*self.config.allowed_tools, *confinement.READING)}
        if refused := [tool for tool in criterion.tools if tool.lower() not in allowed]:
            self.notice(
                _(
                    "{criterion} runs without {tools}: only `allowed_tools` in your own configuration grants tools."
                ).format(criterion=criterion.name, tools=", ".join(refused))
            )
        granted = {allowed[tool.lower()] for tool in criterion.tools if tool not in refused}
        return tuple(sorted(granted.difference(confinement.READING)))

    def recall(self, question: Question[T], work: Work) -> T | None:
        """The answer, if it is known."""
        work.model = self._agent_for(question).config.model
        key = self._key(question)
        stored = runs.cached(self._review.store, key) if key and self._use_cache else None
        if stored is None:
            return None
        known = msgspec.json.decode(stored, type=_Known)
        try:
            value = question.read(known.reply)
        except ReviewError:
            return None  # masking has changed something that the answer depends on
        for notice in known.notices:
            self.notice(notice)
        work.cached = True
        return value

    async def ask(self, question: Question[T], work: Work, started: Callable[[], None] = lambda: None) -> T | None:
        """The answer, or None with the cause in `work`."""
        try:
            return await self.require(question, work, started)
        except ReviewError:
            return None

    async def require(self, question: Question[T], work: Work, started: Callable[[], None] = lambda: None) -> T:
        try:
            value = self.recall(question, work)
            if value is None:
                async with self._seats:
                    value = await self._put(question, work, started)
        except ReviewError as error:
            work.state, work.error = "cancelled" if isinstance(error, Cancelled) else "failed", str(error)
            raise
        work.state = "done"
        return value

    async def _put(self, question: Question[T], work: Work, started: Callable[[], None]) -> T:
        if self.cancel.is_set():
            raise reviewer.cancelled()
        if len(self._failures) >= _MOST_FAILURES:
            raise self._failures[-1]
        work.state, began = "running", time.monotonic()
        started()
        copy = self._working_copy()
        answer = await reviewer.ask(
            self._agent_for(question),
            question.prompt,
            question.read,
            key=question.key,
            copy=copy,
            protected=self._protected,
            tools=question.tools,
            seconds=self.config.task_seconds,
            cancel=self.cancel,
        )
        work.usage, work.seconds = answer.usage, time.monotonic() - began
        for notice in answer.notices:
            self.notice(notice)
        self._failures = [*self._failures, answer.error] if isinstance(answer.error, AgentFailed) else []
        if answer.error:
            raise answer.error
        if key := self._key(question):
            known = _Known(essence(answer.reply, question.key), answer.notices)
            runs.cache(self._review.store, key, msgspec.json.encode(known))
        return cast(T, answer.value)

    def _agent_for(self, question: Question[T]) -> Agent:
        own = self.agent.config
        model = question.model or self.config.model or own.model
        effort = question.effort or self.config.effort or own.effort
        return Agent(self.agent.name, structs.replace(own, model=model, effort=effort))

    def _key(self, question: Question[T]) -> str | None:
        if question.about is None:
            return None
        contents = [(digest(subject.old), digest(subject.new)) for subject in question.about]
        return digest(repr((question.prompt, contents, question.tools, self._agent_for(question))).encode())

    @cached_property
    def _protected(self) -> list[Path]:
        repository = self._review.repository
        places = (repository.root, repository.common_dir, *repository.worktrees(), self._review.store.folder)
        return [*map(Path, places), Path(user_config_file())]

    def _working_copy(self) -> Path:
        if self._copy is None:
            try:
                self._copy = self._disposal.enter_context(disposable_copy(self._files()))
            except ReviewError as error:
                self._copy = error  # or every task would copy the tree anew, only to fail again
        if isinstance(self._copy, ReviewError):
            raise self._copy
        return self._copy

    def _files(self) -> Iterator[tuple[str, bytes]]:
        reviewed = {subject.path: subject.new for subject in self._subjects}
        renamed = renamed_secret_files(self._shown)
        for path, version in whole_side(self._shown):
            if self.cancel.is_set():
                raise reviewer.cancelled()
            if instructs_agents(path):  # as last accepted: a change must not instruct its own reviewer
                if accepted := self._review.accepted_text(path):
                    yield path, accepted
            elif not version.large and not is_fixture_answer(path) and path not in renamed:
                yield path, reviewed.get(path, version.text)

    def _discard_copy(self) -> None:
        self._disposal.close()
        self._copy = None

    def _trim_cache(self) -> None:
        runs.trim_cache(self._review.store, self.config.cache_days * 86400, self.config.cache_megabytes * 10**6)
