"""`criteria test`: a criterion reviews code with known faults, and a judge compares."""

import asyncio
import posixpath
import threading
from collections.abc import Sequence
from functools import partial

from msgspec import Struct, field

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.versions import text_of
from review_lsp.core.checks import prompts
from review_lsp.core.checks.criteria import EXPECTED, HOMES, Criterion, is_fixture_answer, prose
from review_lsp.core.checks.judging import Judgement, read_judgement
from review_lsp.core.checks.reports import Found, read_report
from review_lsp.core.checks.subjects import Subject, portions
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import _
from review_lsp.core.paths import within
from review_lsp.core.secrets import mask
from review_lsp.review.checks.panel import Panel, Question
from review_lsp.review.checks.rubric import read_rubric
from review_lsp.review.checks.runs import Work
from review_lsp.review.listing.changes import whole_side
from review_lsp.review.state.review import Review


class Case(Struct):
    criterion: Criterion
    name: str
    subjects: list[Subject]
    expected: str
    reviewer: Work = field(default_factory=Work)
    judge: Work = field(default_factory=Work)
    found: tuple[Found, ...] = ()
    judgement: Judgement | None = None  # None if an agent failed

    @property
    def passed(self) -> bool:
        return self.judgement is not None and self.judgement.passed

    @property
    def error(self) -> str:
        return self.reviewer.error or self.judge.error

    @property
    def usage(self) -> Usage:
        return self.reviewer.usage + self.judge.usage


def try_criteria(
    review: Review,
    names: Sequence[str] = (),
    *,
    agent: str | None = None,
    use_cache: bool = True,
    cancel: threading.Event | None = None,
) -> tuple[list[Case], list[str]]:
    """The cases with their judgements, and notices. Criteria count as they are now, accepted or not."""
    rubric = read_rubric(review, accepted=False)
    with Panel(review, agent, cancel, use_cache=use_cache) as panel:
        cases = []
        for criterion in rubric.choose(names):
            if not (found := _cases(review, criterion)):
                panel.notice(_("{criterion} has no fixtures.").format(criterion=criterion.name))
            cases += found
        if strays := _strays(review, rubric.choose((), built_in=True)):
            panel.notice(_("No criterion has the name of these fixtures: {paths}.").format(paths=", ".join(strays)))
        if not cases:
            raise ReviewError(
                _("There are no fixtures to test with."),
                hint=_("Put a source file and expected.md in .review-lsp/tests/CRITERION/CASE/."),
            )

        async def try_all() -> None:
            await asyncio.gather(*(_try(case, rubric.guidance, panel) for case in cases))

        asyncio.run(try_all())
        return cases, panel.notices


async def _try(case: Case, guidance: str, panel: Panel) -> None:
    criterion, subjects = case.criterion, case.subjects
    read = partial(read_report, criterion=criterion.name, subjects={subject.path: subject for subject in subjects})
    prompt = prompts.review(criterion, guidance, "", subjects, whole=True)
    question = Question(prompt, "findings", read, subjects, criterion.model, criterion.effort, panel.grant(criterion))
    if report := await panel.ask(question, case.reviewer):
        case.found = report.found
        prompt = prompts.judge(criterion, subjects, case.expected, report.found)
        weigh = partial(read_judgement, findings=len(report.found))
        case.judgement = await panel.ask(
            Question(prompt, "expectations", weigh, subjects, panel.config.judge_model), case.judge
        )


def _cases(review: Review, criterion: Criterion) -> list[Case]:
    cases = []
    for home in HOMES:
        folder = f"{home}/tests/{criterion.name}/"
        by_case: dict[str, dict[str, bytes]] = {}
        for path, version in whole_side(review.trusted, [folder[:-1]]):
            name, slash, _rest = path.removeprefix(folder).partition("/")
            if slash:
                by_case.setdefault(name, {})[path] = text_of(version)
        cases += [_case(criterion, folder + name, files) for name, files in by_case.items()]
    return cases


def _strays(review: Review, criteria: Sequence[Criterion]) -> list[str]:
    """The cases under a mistyped or former name, which would otherwise never run."""
    known = {f"{home}/tests/{criterion.name}" for home in HOMES for criterion in criteria}
    paths = (path for path, _version in whole_side(review.trusted, [f"{home}/tests" for home in HOMES]))
    return [posixpath.dirname(path) for path in paths if is_fixture_answer(path) and not within(path, known)]


def _case(criterion: Criterion, folder: str, files: dict[str, bytes]) -> Case:
    answer = next((path for path in files if path.lower() == f"{folder}/{EXPECTED}".lower()), "")
    expected = prose(answer, files.pop(answer, b"")).strip()
    subjects = [Subject(path, b"", data, tuple(diff(b"", data)), "added") for path, data in files.items() if data]
    if not (expected and subjects) or len(portions(subjects)) > 1:
        raise ReviewError(
            _("{folder} needs a small source file and an expected.md.").format(folder=folder),
            hint=_("Say in expected.md what should be found, and what should not."),
        )
    return Case(criterion, folder.rpartition("/")[2], subjects, mask(expected))
