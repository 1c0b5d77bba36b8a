"""What the page's buttons do: the declared commands, and how the page points at code."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from msgspec import Struct, structs

from review_lsp.commands import all_commands
from review_lsp.commands.binding import Binding, Readers
from review_lsp.commands.context import Context, Job
from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.core.text import Span, digest
from review_lsp.review.remarks.comments import Target
from review_lsp.review.remarks.kept_texts import kept_text
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.parts import Lines
from review_lsp.review.verdicts.selection import Selection, WholeFile
from review_lsp.web.background import BackgroundJob
from review_lsp.web.requests import PageRequest

Action = Callable[[PageRequest], Result]


class Subject(Struct):
    """What a button is on."""

    id: str = ""
    path: str | None = None
    answers: dict[str, int] = {}  # to the questions that the command has asked so far


class Question(Exception):
    """A request cannot wait for the person. So the page asks them, and sends the command again with their answer."""

    def __init__(self, text: str, options: Sequence[str]) -> None:
        self.text = text
        self.options = options


def question_key(question: str, options: Sequence[str]) -> str:
    return digest(repr((question, list(options))).encode())


class PageContext(Context):
    def __init__(self, request: PageRequest, job: Job | None = None) -> None:
        path = request.asked(Subject).path
        super().__init__(request.actor, request.review.repository.relative(path) if path else "")
        self.site = request.site
        self._request = request
        self._job = job or Job()

    def load_review(self) -> Review:
        return self._request.review

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        """An answer holds only for the very same words, so a question that has changed since is asked again."""
        answer = self._request.asked(Subject).answers.get(question_key(question, options))
        if answer not in range(len(options)):
            raise Question(question, options)
        return answer

    def job(self, name: str, title: str) -> AbstractContextManager[Job]:
        return nullcontext(self._job)

    def switch_to(self, review: Review) -> None:
        self.site.switch_to(review)


def read_selection(
    context: PageContext, *, hunk: str = "", drawn: str = "", side: Side = "new", line: int = 0, end_line: int = 0
) -> Selection:
    """`hunk` may be a group's id. Without it, the verdict is on lines."""
    if hunk:
        return Selection([hunk], file=context.path or None)
    path, span, side, text = read_target(context, drawn=drawn, side=side, line=line, end_line=end_line)
    if not (path and span):
        raise BadInput(_("No hunk is named."), hint=_("Reload the page."))
    return Selection(lines=[Lines(path, span, side, text)])


def read_whole_file(context: PageContext, *, path: str, hunks: tuple[str, ...] | None = None) -> Selection:
    """`hunks` are those that the page drew and did not mark as new."""
    return Selection(paths=[context.path], confirmed=hunks)


def read_target(
    context: PageContext, *, drawn: str = "", kept: str = "", side: Side = "new", line: int = 0, end_line: int = 0
) -> Target:
    """Lines count in the text that was `drawn`, or `kept` for a draft, whatever the file holds by now."""
    span = Span(line - 1, end_line or line) if line else None
    if kept and (text := kept_text(context.review, kept)) is not None:
        return Target(context.path, span, side, text)
    if not drawn:
        return Target(context.path or None, span, side)
    change = context.site.drawn.find(drawn)
    return Target(change.path, span, side, text_of(change.old if side == "old" else change.new))


READERS: Readers = {Selection: read_selection, WholeFile: read_whole_file, Target: read_target}
COMMANDS = {command.name: Binding(command, READERS) for command in all_commands()}


def run_command(name: str, request: PageRequest, job: Job | None = None) -> Result:
    binding = COMMANDS[name]
    values = structs.asdict(request.asked(binding.shape))
    return binding.run(PageContext(request, job), values) or Result("")


ACTIONS: dict[str, Action] = {name: partial(run_command, name) for name in COMMANDS}


def action(function: Action) -> Action:
    """Declare something that only the page does."""
    ACTIONS[function.__name__] = function
    return function


def _start(name: str, request: PageRequest) -> Result:
    """A request cannot wait for an agent, so the command runs beside it."""
    site = request.site
    if name in site.jobs and site.jobs[name].is_running:
        raise ReviewError(_("That is running already."), hint=_("Wait for it, or cancel it."))
    site.jobs[name] = BackgroundJob(partial(run_command, name, request), site.events.announce)
    return Result("")


ACTIONS |= {name: partial(_start, name) for name in ("check", "tour")}


@action
def cancel_job(request: PageRequest) -> Result:
    if job := request.site.jobs.get(request.asked(Subject).id):
        job.stop()
    return Result("")


@action
def open_worktree(request: PageRequest) -> Result:
    request.actor.require_person()
    request.site.switch_to(request.review.reopened())
    return Result("")
